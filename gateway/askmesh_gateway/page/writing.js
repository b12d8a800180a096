// The form that asks whether a warrant is needed, and takes it by one of the three methods.

import { keywordSentence } from "./answers.js";
import { button, fill, h } from "./dom.js";
import { feedbackBar } from "./feedback.js";
import { argumentView, choice, taskForm } from "./task.js";

const SHORTEST = 60;
const LONGEST = 200;
const FREE = "WARRANT_METHOD_FREE_TEXT";
const OWN = "WARRANT_METHOD_OWN_KEYWORDS";
const PRESELECTED = "WARRANT_METHOD_PRESELECTED_KEYWORDS";
const NEEDED = [
  { value: "yes", title: "Yes", note: "Something unstated links them.", "data-first": true },
  { value: "no", title: "No", note: "The link is plain, or there is none." },
];

// The paper found that a writer's own keywords give the best warrants.
let lastMethod = OWN;

function methods(argument) {
  const isSelected = Boolean(argument.claim_keyword);
  const checked = lastMethod === PRESELECTED && !isSelected ? OWN : lastMethod;
  return [
    { value: OWN, title: "My own keywords", note: "Take a phrase from each, and join them." },
    {
      value: PRESELECTED,
      title: "Pre-selected keywords",
      note: isSelected ? "Join the two phrases given." : "None until “askmesh review keywords” is run.",
      disabled: !isSelected,
    },
    { value: FREE, title: "Free text", note: "Write a sentence of your own." },
  ].map((method) => ({ ...method, checked: method.value === checked }));
}

export function writingForm({ argument }, submit, skip) {
  const opening = h("input", { name: "claim_keyword", required: true, autocomplete: "off" });
  const closing = h("input", { name: "premise_keyword", required: true, autocomplete: "off" });
  const step = h("textarea", { name: "step", required: true, rows: 2 });
  const stepLabel = h("span");
  const draft = h("div.draft");
  const writing = h(
    "fieldset.stack",
    choice("method", "How do you want to write it?", methods(argument)),
    h("label.field", "Keyword from the claim", opening),
    h("label.field", stepLabel, step),
    h("label.field", "Keyword from the premise", closing),
    draft,
  );
  const shown = argumentView(argument);
  const form = taskForm(
    submit,
    ({ needed, ...warrant }) => ({
      judgement: { argument_id: argument.id, warrant_needed: needed === "yes", ...warrant },
    }),
    shown,
    choice("needed", "Does this argument need a warrant?", NEEDED),
    writing,
    h("div.row", h("button.primary", "Save"), button("Skip", skip)),
  );

  function update() {
    const method = (lastMethod = form.elements.method.value);
    // A disabled field is neither required nor sent.
    writing.hidden = writing.disabled = form.elements.needed.value !== "yes";
    for (const input of [opening, closing]) input.parentElement.hidden = input.disabled = method !== OWN;
    fill(stepLabel, method === FREE ? "The warrant" : "The unstated step between the keywords");
    const [first, last] = {
      [FREE]: ["", ""],
      [OWN]: [opening.value, closing.value],
      [PRESELECTED]: [argument.claim_keyword, argument.premise_keyword],
    }[method];
    const length = Array.from(`${first} ${step.value} ${last}`.trim().replace(/\s+/g, " ")).length;
    fill(
      draft,
      h("h2.label", "Your warrant"),
      keywordSentence(first, step.value || "…", last),
      h(
        length >= SHORTEST && length <= LONGEST ? "p.note.fits" : "p.note",
        `${length} characters; it needs ${SHORTEST} to ${LONGEST}`,
      ),
    );
  }

  for (const [selector, input] of [
    [".claim-text", opening],
    [".premise-text", closing],
  ]) {
    const text = shown.querySelector(selector);
    input.placeholder = "Type it, or select it above";
    text.addEventListener("pointerup", () => {
      const selection = getSelection().toString().trim();
      if (selection && text.textContent.includes(selection)) input.value = selection;
      update();
    });
  }
  form.addEventListener("input", update);
  update();
  if (!argument.question) return form;
  const answers = h("p.padded", "askmesh answered: ", h("b", argument.answers.join(", ")));
  return [form, h("div.card", answers, feedbackBar(argument.question, argument.answers).element)];
}
