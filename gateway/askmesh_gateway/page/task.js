// What the forms for writing, scoring and qualifying have in common.

import { h } from "./dom.js";

export function argumentView({ topic, question, claim, premise }) {
  const entry = (term, text, selector) => text && h("div", h("dt.label", term), h(selector, text));
  return h(
    "dl.argument",
    topic !== claim && entry("Topic", topic, "dd.muted"),
    entry("Question", question, "dd"),
    entry("Claim", claim, "dd.claim-text"),
    entry("Premise", premise, "dd.premise-text"),
  );
}

/** Radio buttons. Each option has a value, a title, and perhaps a note and attributes of its own. */
export function choice(name, legend, options, selector = "div.options") {
  const option = ({ value, title, note, ...attributes }) =>
    h(
      "label.option",
      h("input", { type: "radio", name, value, required: true, ...attributes }),
      h("span", h("b", title), note && h("small", note)),
    );
  return h("fieldset", h("legend", legend), h(selector, options.map(option)));
}

/** `work` makes the request's fields from the form's values. */
export function taskForm(submit, work, ...parts) {
  function onsubmit(event) {
    event.preventDefault();
    submit(event.target, work(Object.fromEntries(new FormData(event.target))));
  }
  return h("form.card.padded.stack", { onsubmit }, parts);
}
