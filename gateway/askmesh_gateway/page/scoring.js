// Forms that judge given warrants: the 0 to 2 scale, and the qualifying test.

import { button, h } from "./dom.js";
import { argumentView, choice, taskForm } from "./task.js";

const SCALE = [
  {
    value: "0",
    title: "0 · Unrelated",
    note: "It has nothing to do with the claim and its premise.",
    "data-first": true,
  },
  {
    value: "1",
    title: "1 · Related",
    note: "It does not make their link clearer or stronger, or it only repeats the premise.",
  },
  { value: "2", title: "2 · Explains", note: "It makes their link easier to understand, or stronger." },
];

export function scoringForm(task, submit, skip) {
  const form = taskForm(
    submit,
    ({ points }) => ({ score: { warrant_id: task.warrant_id, points: Number(points) } }),
    argumentView(task.argument),
    h("div.draft", h("h2.label", "Warrant"), h("p.warrant", task.warrant)),
    choice("points", "How good is this warrant?", SCALE),
    h(
      "div.row",
      h("button.primary", "Save the score"),
      button("Skip", skip),
      h("span.note.keys", "Or press 0, 1 or 2, then Enter."),
    ),
  );
  form.addEventListener("keydown", (event) => {
    const radio =
      /^[012]$/.test(event.key) && !event.ctrlKey && !event.metaKey && form.elements.points[event.key];
    if (radio) {
      radio.checked = true;
      radio.focus();
    }
  });
  return form;
}

export function testForm(questions, submit) {
  const questionView = (question, index) =>
    h(
      "div.stack.test-question",
      argumentView(question),
      choice(
        `question${index}`,
        "Which warrant makes the premise support the claim?",
        question.choices.map((text) => ({ value: text, title: text })),
        "div.options.sentences",
      ),
    );
  return taskForm(
    submit,
    (values) => ({ test: { choices: Object.values(values) } }),
    h("h2", "First, a qualifying test"),
    h("p.muted", "Every answer must be right, and there is one attempt."),
    questions.map(questionView),
    h("div.row", h("button.primary", "Hand in the test")),
  );
}
