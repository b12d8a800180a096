// The review's results, by method and topic.

import { count, h, meter, notice, withCommands } from "./dom.js";

const HEADINGS = ["Topic", "Warrants", "Scores", "Mean", "Alpha"];

export function reportView({ rows, arguments: total, judgements, needed }) {
  if (!rows.length && !judgements) {
    return notice(
      "empty",
      "Nothing to report yet",
      h("p", "Figures appear once warrants have been written and scored."),
    );
  }
  const methods = [...new Set(rows.map((row) => row.method))];
  return [
    h(
      "p",
      `${count(total, "argument")}. A warrant was needed in ${needed} of ${count(judgements, "judgement")}.`,
    ),
    methods.map((method) =>
      methodTable(
        method,
        rows.filter((row) => row.method === method),
      ),
    ),
    h(
      "p.note",
      "Scores run from 0 to 2. Krippendorff’s alpha is 1 for full agreement and 0 for chance; it needs warrants " +
        "that two people scored, and scores that vary. ",
      withCommands("`askmesh review export` gives the work as CSV."),
    ),
  ];
}

function methodTable(method, rows) {
  const figure = (value) => value?.toFixed(2) ?? "–";
  const rowView = ({ topic, warrants, scores, mean, alpha }) =>
    h(
      topic ? "tr" : "tr.total",
      h("th", { scope: "row" }, topic || "All topics"),
      h("td", String(warrants)),
      h("td", String(scores)),
      h("td", mean !== undefined && meter(mean / 2), figure(mean)),
      h("td", figure(alpha)),
    );
  return h(
    "div.card.padded",
    h(
      "table.report",
      h("caption", method),
      h(
        "thead",
        h(
          "tr",
          HEADINGS.map((heading) => h("th.label", { scope: "col" }, heading)),
        ),
      ),
      h("tbody", rows.map(rowView)),
    ),
  );
}
