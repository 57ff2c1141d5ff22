import { needOf } from "../../../../lib/doors/daemon/activity.ts";
import type { Answer, Ask } from "../../../../lib/protocol/asks.ts";
import { messageOf } from "../../../../lib/protocol/errors.ts";
import type { Place } from "../../../../lib/workspace/place.ts";
import type { Screen } from "../../terminal.ts";
import type { Card, Words } from "./card.ts";
import { ChoiceCard, type Offer } from "./choice-card.ts";
import { permissionOffer } from "./offers.ts";
import { QuestionCard } from "./question-card.ts";
import { apolloOffer, planOffer } from "./reviews.ts";

/** The asks that wait for the user, oldest first. */
export class Cards {
  #waiting: Card[] = [];

  constructor(
    private readonly screen: Screen,
    private readonly place: Place,
    private readonly words: Words,
    private readonly redraw: () => void,
    private readonly complain: (text: string) => void,
  ) {}

  get current(): Card | undefined {
    return this.#waiting[0];
  }

  get count(): number {
    return this.#waiting.length;
  }

  /** `asker` names the crewmate that asks, if one does. */
  put(ask: Ask, asker: string | undefined, signal: AbortSignal): Promise<Answer> {
    if (this.count === 0) this.screen.notify(needOf(ask));
    if (ask.tool_name === "AskUserQuestion") {
      return this.#show((done) => new QuestionCard(ask, this.words, done, this.redraw), signal);
    }
    if (ask.tool_name === "PlanReview") return this.#reviewPlan(ask, signal);
    const isReview = ask.tool_name === "ApolloReview";
    return this.offer(isReview ? apolloOffer(ask, this.place) : permissionOffer(ask, asker, this.place), signal);
  }

  offer<Reply>(offer: Offer<Reply>, signal: AbortSignal): Promise<Reply> {
    return this.#show((done) => new ChoiceCard(offer, this.words, done), signal);
  }

  /** The card comes back after each edit, with the plan as it then stands. */
  async #reviewPlan(ask: Ask, signal: AbortSignal): Promise<Answer> {
    for (let edited: string | undefined; !signal.aborted;) {
      const answer = await this.offer(planOffer(ask, edited), signal);
      if (answer !== "edit") return answer;
      try {
        const { editOutside } = await import("../composer/outside.ts");
        const saved = await this.screen.lend(() => editOutside(edited ?? String(ask.input.plan), this.place));
        edited = saved && saved !== ask.input.plan ? saved : undefined;
      } catch (error) {
        this.complain(messageOf(error));
      }
    }
    return { outcome: "deny" };
  }

  /** Shows a card until it is answered, or the signal says that its ask no longer waits. */
  #show<Reply>(make: (done: (reply: Reply) => void) => Card, signal: AbortSignal): Promise<Reply> {
    return new Promise((resolve) => {
      const remove = () => {
        card.withdraw();
        this.#waiting = this.#waiting.filter((other) => other !== card);
        this.redraw();
      };
      const card = make((answer) => {
        remove();
        resolve(answer);
      });
      signal.addEventListener("abort", remove, { once: true });
      this.#waiting.push(card);
      this.redraw();
    });
  }

  /** Takes the cards away unanswered, for the next screen to find. */
  clear(): void {
    for (const card of this.#waiting) card.withdraw();
    this.#waiting = [];
  }
}
