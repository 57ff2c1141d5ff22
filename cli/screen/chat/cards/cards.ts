import type { Answer, Ask } from "../../../../lib/protocol/asks.ts";
import type { Place } from "../../../../lib/workspace/place.ts";
import type { Screen } from "../../terminal.ts";
import type { Card, Words } from "./card.ts";
import { ChoiceCard, type Offer } from "./choice-card.ts";
import { permissionOffer, reviewOffer } from "./offers.ts";
import { QuestionCard } from "./question-card.ts";

/** The asks that wait for the user, oldest first. */
export class Cards {
  #waiting: Card[] = [];

  constructor(
    private readonly screen: Screen,
    private readonly place: Place,
    private readonly words: Words,
    private readonly redraw: () => void,
  ) {}

  get current(): Card | undefined {
    return this.#waiting[0];
  }

  get count(): number {
    return this.#waiting.length;
  }

  /** `asker` names the crewmate that asks, if one does. */
  put(ask: Ask, asker: string | undefined, signal: AbortSignal): Promise<Answer> {
    if (ask.tool_name === "AskUserQuestion") {
      return this.#show((done) => new QuestionCard(ask, this.words, done, this.redraw), signal);
    }
    const isReview = ask.tool_name === "ApolloReview";
    return this.offer(isReview ? reviewOffer(ask, this.place) : permissionOffer(ask, asker, this.place), signal);
  }

  offer<Reply>(offer: Offer<Reply>, signal: AbortSignal): Promise<Reply> {
    return this.#show((done) => new ChoiceCard(offer, this.words, done), signal);
  }

  /** Shows a card until it is answered, or the signal says that its ask no longer waits. */
  #show<Reply>(make: (done: (reply: Reply) => void) => Card, signal: AbortSignal): Promise<Reply> {
    if (this.count === 0) this.screen.ring();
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
