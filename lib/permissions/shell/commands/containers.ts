// Containers and clusters. What runs inside a container stays there, so only what it mounts is judged.
import { realPath } from "../../../workspace/real-path.ts";
import type { Call, Table } from "../call.ts";
import { judgeOptions } from "../file-tool.ts";
import { Options } from "../options.ts";
import { isUnknown, shown } from "../values.ts";
import { namesRule, publisher, verbTool } from "../verb-tool.ts";

function build(call: Call, rest: readonly string[]): void {
  if (rest.some((arg) => /^--push(=true)?$|type=registry|push=true/.test(arg))) call.hazard("publish", "build --push");
}

/** A container with every capability, or with the host's root folder, acts as the host's root. */
function run(call: Call, rest: readonly string[]): void {
  const escape = rest.find((arg) => /^--privileged(=true)?$|^(-v|--volume=)?\/:|\b(source|src)=\/(,|$)/.test(arg));
  if (escape) call.hazard("privilege", `run ${escape}`);
  else if (!call.site.remote) {
    for (const source of writableMounts(rest)) judgeMount(call, source);
  }
}

const MOUNT_OPTIONS = "-v --volume --mount";

/** Sockets, devices and download caches hold nothing that a container could lose. */
const HOLDS_NO_WORK = /\.sock$|^\/(dev|run|var\/run)\/|\/\.(cache|npm|m2|gradle|cargo\/registry)(\/|$)|\/go\/pkg\b/;

/** The host's paths that a container may write. A source that is a plain name is a volume. */
function writableMounts(rest: readonly string[]): string[] {
  return new Options(rest, { valued: MOUNT_OPTIONS }).values(MOUNT_OPTIONS)
    .filter((mount) => !/[:,](ro|readonly)(=true|=1)?(,|$)/.test(mount))
    .flatMap((mount) => /(?:^|,)(?:source|src)=([^,]+)/.exec(mount)?.[1] ?? /^(.[^:]*):/.exec(mount)?.[1] ?? [])
    .filter((source) => /^[./]/.test(source) && !HOLDS_NO_WORK.test(source));
}

/** The sandbox does not reach into a container, so this is the only moment to ask. */
function judgeMount(call: Call, source: string): void {
  const { findings, part } = call.site;
  const path = call.resolve(source);
  if (isUnknown(path)) return call.leavesUnknown("mounts");
  const target = realPath(shown(path), findings.place.platform);
  const reason = `The container can write to ${target}, which is outside the project. A mount with :ro needs no yes.`;
  findings.add({ kind: "hazard", hazard: "outside", reason, target, inferred: true, part });
}

function copy(call: Call, rest: readonly string[]): void {
  const [source = "", destination = ""] = new Options(rest, { valued: "-n -c --namespace --container" }).operands;
  if (!/^[^/]{2,}[^:]*:/.test(destination)) call.writes([destination]);
  else call.reads([source], "tree");
}

export const CONTAINERS: Table = {
  "docker podman nerdctl buildah docker-compose podman-compose finch": verbTool({
    valued: "-H -c -f -p --host --context --config --file --project-name --profile --env-file",
    publish: "push, image|manifest|compose|plugin push, compose publish, stack deploy|up|rm|down, "
      + "service create|update|rm|scale|rollback, buildx imagetools create",
    verbs: {
      "build|bake, buildx|image|compose|builder build|bake": build,
      "run|create|exec, container|compose run|create|exec": run,
      "cp, container|compose cp": copy,
      "save|export, image|container save|export": (call) => void judgeOptions(call, { writes: "-o --output" }),
      "up|down|start|stop|restart|kill|rm|rmi, compose|container up|down|start|stop|restart|kill|rm, * prune, volume rm":
        (call) => call.site.remote && call.hazard("publish", call.args.join(" ")),
      "compose|image|container|volume|network|system *": namesRule,
    },
  }),
  "skopeo crane regctl": verbTool({ publish: "copy|cp|push|sync|delete|tag|mutate|append, image copy" }),
  "ko": verbTool({ publish: "build|publish|apply|create|resolve|delete", rehearsal: "-L --local --push=false" }),
  "kubectl oc k3s microk8s": verbTool({
    valued: "-n --namespace --context --kubeconfig --cluster",
    publish: "apply|create|delete|replace|patch|edit|scale|autoscale|expose|run|set|label|annotate|taint, "
      + "drain|cordon|uncordon|new-app|start-build, rollout restart|undo|pause|resume, kubectl apply|create|delete",
    except: "apply view-last-applied",
    verbs: { "cp": copy, "rollout|config *": namesRule },
  }),
  "helm": verbTool({
    valued: "-n --namespace --kube-context",
    publish: "install|upgrade|uninstall|delete|rollback|push|cm-push, secrets install|upgrade",
  }),
  "helmfile": verbTool({ publish: "apply|sync|destroy|delete" }),
  "skaffold tilt devspace garden okteto kapp werf": verbTool({ publish: "run|deploy|delete|apply|up|converge" }),
  "argocd": verbTool({ publish: "app|appset sync|create|delete|rollback|set|patch" }),
  "flux": verbTool({
    publish: "bootstrap|install|uninstall|reconcile|create|delete|push|suspend|resume",
    rehearsal: "--export",
  }),
  "istioctl linkerd kops eksctl kn": verbTool({
    publish: "install|uninstall|upgrade|create|delete|update|scale, service create|update|delete",
  }),
  "nomad": verbTool({ publish: "run|stop, job run|stop|revert|scale" }),
  "surge": publisher(),
};
