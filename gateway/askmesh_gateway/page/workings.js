// How a reply came about: the ranker's attention, its readings of the question, and the timings.

import { h, meter, percent, WORTH_SHOWING } from "./dom.js";

const SHOWN_READINGS = 3;

export function workings(question, reply) {
  const readings = reply.readings
    .filter((one) => one.words && one.probability >= WORTH_SHOWING)
    .slice(0, SHOWN_READINGS);
  return h(
    "aside.workings.stack",
    { "aria-label": "How the reply came about" },
    reply.attention.length && h("section", h("h2.label", "Attention"), heatMap(question, reply.attention)),
    readings.length && h("section", h("h2.label", "Read as"), h("ol.readings", readings.map(readingView))),
    h("section", h("h2.label", "Timings"), timings(reply.timings)),
  );
}

function heatMap(question, attention) {
  const points = Array.from(question);
  // Full heat takes at least twice an even share, so that even attention does not light up every word.
  const most = Math.max(...attention.map((word) => word.weight), Math.min(2 / attention.length, 1));
  function cell({ span, weight }) {
    // Squared, since the weights of a short question lie close together.
    const heat = (weight / most) ** 2;
    const word = points.slice(span.start, span.end).join("");
    return h(heat > 0.6 ? "li.hot" : "li", { "--heat": heat }, h("bdi", word), h("small", percent(weight)));
  }
  return [
    h("ol.heat-map", attention.filter((word) => word.span?.end).map(cell)),
    h("p.note", "The weight that BAMnet gave each word, having seen the graph."),
    usesView(points, attention),
  ];
}

/** Neighbouring words that led to the same part of the query are one phrase. */
function usesView(points, attention) {
  const uses = [];
  attention.forEach(({ span, part }, place) => {
    if (!part || !span?.end) return;
    if (part === attention[place - 1]?.part && uses.length) uses.at(-1).end = span.end;
    else uses.push({ ...span, part });
  });
  const useView = ({ start, end, part }) => [h("dt", h("bdi", points.slice(start, end).join(""))), h("dd", h("bdi", part))];
  return uses.length && h("dl.uses", { "aria-label": "Which words led to which part of the query" }, uses.map(useView));
}

function readingView({ words, probability, unused }) {
  return h(
    "li",
    h("span", words, unused.length && h("small.muted", "Not used: ", unused.join(", "))),
    h("span.figure", percent(probability)),
  );
}

function timings(stages) {
  const longest = Math.max(...stages.map((one) => one.milliseconds)) || 1;
  const row = ({ milliseconds }, label, selector) =>
    h(
      selector,
      h("th", { scope: "row" }, label),
      h("td", meter(milliseconds / longest)),
      h("td.figure", `${milliseconds.toFixed(milliseconds < 10 ? 1 : 0)} ms`),
    );
  // A service reports its own stages, such as "rank.search", before the call to it is timed.
  const withParts = (whole) => [
    row(whole, whole.stage, whole.stage === "total" ? "tr.total" : "tr"),
    stages
      .filter((part) => part.stage.startsWith(`${whole.stage}.`))
      .map((part) => row(part, part.stage.slice(whole.stage.length + 1), "tr.part")),
  ];
  return h("table.timings", h("tbody", stages.filter((one) => !one.stage.includes(".")).map(withParts)));
}
