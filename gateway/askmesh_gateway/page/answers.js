// Ranked answers, each of which opens to its warrant and its evidence.

import { button, count, fill, firstFew, h, meter, percent } from "./dom.js";
import { evidenceView } from "./evidence.js";

const LONGEST_PHRASE = 100;
const MOST_DECIMALS = 4;

/** With `correct`, these are runners-up, and each can be marked as the right answer. */
export function answerList(answers, { readings, columns = [] }, correct) {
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
        answerText(answer, correct ? [] : columns),
        isRow(answer) &&
          answer.beside.map(({ name, value }) => h("small.muted.figure-beside", `${name}: `, h("bdi", readable(value)))),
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

/** A row's cells stand apart, each under its heading. A runner-up's columns are not known. */
function answerText(answer, columns) {
  const cells = answer.reading === undefined || !answer.cells?.length ? [answer.text] : answer.cells;
  const shown = cells.map((cell, place) => readable(cell, columns[place]?.kind));
  if (cells.length === 1) return h(isStretch(answer) ? "bdi.answer-text.stretch" : "bdi.answer-text", shown[0]);
  const cellView = (cell, place) =>
    h("span.cell", columns[place] && [h("small.muted", columns[place].name), " "], h("bdi", cell || "—"), " ");
  return h("span.answer-text.cells", shown.map(cellView));
}

/** Rounds away long fractions. Only what is known to be a number gets separators, and a year gets none. */
function readable(cell, kind) {
  const [, whole, fraction = ""] = /^-?(0|[1-9]\d{0,14})(?:\.(\d+))?$/.exec(cell) ?? [];
  const isLong = fraction.length > MOST_DECIMALS;
  if (!whole || !(kind ? kind === "KIND_NUMBER" : isLong)) return cell;
  const decimals = isLong ? 2 : fraction.length;
  const digits =
    isLong && whole === "0"
      ? { maximumSignificantDigits: 3 }
      : { minimumFractionDigits: decimals, maximumFractionDigits: decimals };
  return Number(cell).toLocaleString("en", { ...digits, useGrouping: whole.length > 4 });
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
