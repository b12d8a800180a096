// Ranked answers, each of which opens to its warrant and its evidence.

import { button, count, fill, firstFew, h, meter, percent } from "./dom.js";
import { evidenceView } from "./evidence.js";

const LONGEST_PHRASE = 100;

/** With `correct`, these are runners-up, and each can be marked as the right answer. */
export function answerList(answers, readings, correct) {
  function draw(answer, place) {
    const body = h("div.answer-body.stack");
    // Runners-up with the same text differ only in how the question was read.
    const reading = correct && readings[answer.reading]?.words;
    // A list may have a thousand answers, so evidence is drawn only when it is opened.
    const drawBody = () =>
      body.hasChildNodes() ||
      fill(
        body,
        answer.beside?.length && !isRow(answer) && besideView(answer.beside),
        answer.coverage && coverageView(answer),
        answer.warrant && warrantView(answer),
        evidenceView(answer),
        correct && correctionButtons(answer, answers, correct),
      );
    const open = !correct && place === 0;
    if (open) drawBody();
    const summary = h(
      "summary",
      h(
        "span.answer-name",
        h(isStretch(answer) ? "bdi.answer-text.stretch" : "bdi.answer-text", answer.text),
        isRow(answer) && answer.beside.map(({ name, value }) => h("small.muted.figure-beside", `${name}: `, h("bdi", value))),
        reading && h("small.muted", reading),
      ),
      h(
        "span.confidence",
        { title: "The probability that this is right" },
        meter(answer.confidence),
        h("span.figure", percent(answer.confidence)),
      ),
    );
    return h("li", h("details", { open, ontoggle: drawBody }, summary, body));
  }
  return firstFew(h("ol.answers"), answers, correct ? 4 : 8, draw, correct ? "candidate" : "answer");
}

/** Steps or sentences from a text, which keep their lines. */
const isStretch = ({ text }) => text.includes("\n") || text.length > LONGEST_PHRASE;

/** Beside a row of the data are short values, such as the figure that ranks it, which show without opening it. */
const isRow = ({ reading, beside }) => reading !== undefined && beside?.every(({ value }) => !isStretch({ text: value }));

function coverageView({ coverage: { rows, sample }, evidence }) {
  const note = sample && evidence.length ? " Those shown are a sample." : "";
  return h("p.muted.coverage", `Computed from ${count(rows, "row")}.${note}`);
}

function besideView(pairs) {
  return h(
    "dl.beside",
    pairs.map(({ name, value }) => [h("dt.muted", name), h("dd", h("bdi", value))]),
  );
}

function correctionButtons(answer, answers, correct) {
  const isSibling = (other) => answer.reading !== undefined && other.reading === answer.reading;
  const list = answers.filter(isSibling).map((other) => other.text);
  return h(
    "div.row",
    button("This is the right answer", () => correct([answer.text])),
    list.length > 1 && button(`All ${list.length} of this reading are right`, () => correct(list)),
  );
}

function warrantView({ warrant, warrant_parts: parts }) {
  return h(
    "div",
    h("h3.label", "Why it follows", h("span.tag", "generated")),
    parts
      ? keywordSentence(parts.claim_keyword, parts.step, parts.evidence_keyword)
      : h("p.warrant", warrant),
    parts && parts.claim !== parts.claim_keyword && h("p.muted.claim", "Claim: ", parts.claim),
  );
}

export function keywordSentence(opening, step, closing) {
  return h(
    "p.warrant",
    opening && [h("bdi.from-claim", { title: "From the claim" }, opening), " "],
    step,
    closing && [" ", h("bdi.from-evidence", { title: "From the evidence" }, closing)],
  );
}
