// An answer's evidence: its facts drawn as paths, and its passages with the answer marked.

import { count, firstFew, h } from "./dom.js";

const QUOTE_MARGIN = 160;

export function evidenceView(answer) {
  const chains = answer.evidence.filter((one) => one.facts.length).map((one) => one.facts);
  const passages = answer.evidence.map((one) => one.passage).filter(Boolean);
  const sources = [...new Set(chains.flat().map((fact) => fact.source))].filter(Boolean);
  const drawChain = (facts) =>
    h(
      "li.chain",
      paths(facts).map((path) => pathView(path, [answer.text, ...(answer.cells ?? [])])),
    );
  return [
    chains.length &&
      h(
        "div",
        h("h3.label", "Facts"),
        firstFew(h("ul.chains"), chains, 3, drawChain, "path"),
        sources.length && h("p.origin", "From ", sources.join(", ")),
      ),
    passages.length &&
      h(
        "div",
        h("h3.label", count(passages.length, "passage")),
        firstFew(h("ul.passages"), passages, 2, passageView, "passage"),
      ),
    !answer.evidence.length && h("p.muted", "No fact or passage is cited for this answer."),
  ];
}

const isSame = (one, other) => one?.id === other?.id && one?.name === other?.name;
const touches = (fact, node) => isSame(fact?.subject, node) || isSame(fact?.object, node);

/** Joins facts into paths, as [node, edge, node, …]. A fact that branches off starts a new one. */
function paths(cited) {
  // A fact is cited twice when it both picks a node out and leads on to the answer.
  const facts = [...new Map(cited.map((fact) => [JSON.stringify(fact), fact])).values()];
  const found = [];
  facts.forEach((fact, index) => {
    if (!found.length || !touches(fact, found.at(-1).at(-1))) {
      const next = facts[index + 1];
      found.push([
        next && touches(next, fact.subject) && !touches(next, fact.object) ? fact.object : fact.subject,
      ]);
    }
    const isForward = isSame(fact.subject, found.at(-1).at(-1));
    found.at(-1).push({ relation: fact.relation, isForward }, isForward ? fact.object : fact.subject);
  });
  return found;
}

function pathView(path, asked) {
  function node(term) {
    if (!term?.name)
      return h("span.node.unnamed", {
        title: term?.id ?? "",
        role: "img",
        "aria-label": "an unnamed record",
      });
    return h(asked.includes(term.name) ? "bdi.node.found" : "bdi.node", { title: term.id }, term.name);
  }
  const edge = ({ relation, isForward }) =>
    h(
      isForward ? "span.edge.forward" : "span.edge.backward",
      h("bdi", relation?.name || relation?.id),
      !isForward && h("span.unseen", " of"),
    );
  // An edge and the node after it wrap together.
  const hops = path.flatMap((part, index) =>
    index % 2 ? [h("span.hop", edge(part), node(path[index + 1]))] : [],
  );
  return h("div.path", node(path[0]), hops);
}

export function passageView({ snippet = {}, answer = { start: 0, end: 0 }, page, line }) {
  // Offsets count code points, where a JavaScript string counts UTF-16 units.
  const points = Array.from(snippet.text ?? "");
  const cut = (start, end) => points.slice(Math.max(start, 0), end).join("");
  let before = cut(answer.start - QUOTE_MARGIN, answer.start);
  let after = cut(answer.end, answer.end + QUOTE_MARGIN);
  if (answer.start > QUOTE_MARGIN) before = before.replace(/^(\S*\s)?/, "…");
  if (answer.end + QUOTE_MARGIN < points.length) after = after.replace(/(\s\S*)?$/, "…");
  const marked = cut(answer.start, answer.end);
  const within = page ? `, page ${page}` : line ? `, line ${line}` : "";
  return h(
    "li",
    h("blockquote", before, marked && h("mark", marked), after),
    h("p.origin", origin(snippet), within),
  );
}

function origin({ title, url = "" }) {
  const address = /^https?:\/\//i.test(url) && URL.canParse(url) && new URL(url);
  const place = address ? address.hostname : url.split(/[/\\]/).at(-1);
  const words = [title && [h("bdi", title), place && " · "], h("bdi", place)];
  return address
    ? h("a", { href: address.href, target: "_blank", rel: "noopener noreferrer" }, words)
    : h("span", { title: url }, words);
}
