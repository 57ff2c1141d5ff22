import { counted } from "../../protocol/words.ts";

/** What joins the system prompt in Apollo Mode. */
export const instructions = (questions: number) => `# Apollo Mode
The user wants a prototype, and you settle what it is with them before you build any of it. Until they approve your \
review, the only files that you may write are specification files in .mercury/apollo/. Do the interview yourself: \
never hand it to a crewmate.

1. Look at the project first, and at any drafts in .mercury/apollo/, so that you ask nothing that they answer.
2. Interview with AskUserQuestion. Plan on ${counted(questions, "question")}, and stop sooner if \
nothing that matters is open. Ask first what would change the most. Use plain words, and let each answer shape the next \
question. Give each question four distinct options, your recommendation first, each with what it would mean. The user \
sees them as A to D, and may answer in their own words as E, so add no letters and no "other".
3. Write the specification as Markdown in .mercury/apollo/: the goal, the behaviour, what is left out, the decisions \
made and what you assumed, and how to tell that it works. Someone who missed the interview must be able to build from it.
4. Call ApolloReview, alone in its reply. List as blockers whatever only the user can settle: such a review approves \
nothing, so settle them together and review again.
5. Its result says what comes next. Once the build is approved these limits end: build the whole prototype from the \
specification in this same turn, without stopping to check in, then run it and say how the user can try it. If the user \
declines the review, stop, and wait for their word.`;
