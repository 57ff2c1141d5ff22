import { runCommand } from "../../agent/inputs/commands.ts";
import type { Session } from "../../agent/session.ts";
import type { Handlers } from "../../protocol/runner.ts";
import { refusing } from "./refusal.ts";

/** The methods behind /permissions and /config, for a session that a person attends. */
export function screenMethods(session: Session): Handlers {
  const { guard, settings } = session.agent;

  function heldNow() {
    settings.refresh();
    return settings.held.map(({ file, key, inForce = null, onDisk = null }) => ({
      file,
      key,
      in_force: inForce,
      on_disk: onDisk,
    }));
  }

  return {
    async "session/command"(invocation, { signal }) {
      const { output = "" } = await refusing("agent", () => runCommand(invocation, session.agent, signal));
      return { output };
    },
    async "session/update_permissions"({ updates }) {
      await guard.apply(updates);
      session.agent.followMode();
      return {};
    },
    "settings/held": () => ({ held: heldNow() }),
    "settings/accept_held"({ held }) {
      // A command may write the file again while the user reads the dialog.
      const accepted = JSON.stringify(held) === JSON.stringify(heldNow());
      if (accepted) settings.acceptHeld();
      session.agent.followMode();
      return { accepted };
    },
  };
}
