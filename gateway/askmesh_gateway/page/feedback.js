// The buttons that mark a reply right or wrong, and the form that corrects it.

import { send } from "./api.js";
import { announce, button, fill, h, withCommands } from "./dom.js";

/** `answers` are the selected ones; with none, the reply was "I don't know". */
export function feedbackBar(question, answers) {
  const element = h("div.feedback.stack");
  const save = (verdict, corrections = []) =>
    send(element, "send_feedback", { question, answers, verdict, corrections });
  const show = (...parts) => fill(element, parts).querySelector("textarea, button").focus();

  const choices = () =>
    answers.length
      ? h("div.row", h("span", "Is this right?"), button("Right", markRight), button("Wrong", markWrong))
      : h(
          "div.row",
          h("span", "Do you know better?"),
          button("Give the answer", () => show(correctionForm())),
          button("There is no answer", markUnanswerable),
        );

  function thank(message) {
    announce(message);
    const saved = h(
      "span.saved",
      h("b", message),
      withCommands(" `askmesh train --feedback` learns from it."),
    );
    show(
      h(
        "div.row",
        saved,
        button("Change", () => show(choices()), "button.quiet"),
      ),
    );
  }

  async function markRight() {
    if (await save("VERDICT_RIGHT")) thank("Marked right.");
  }

  async function markWrong() {
    if (await save("VERDICT_WRONG"))
      show(h("p.saved", h("b", "Marked wrong."), " A correction would teach more."), correctionForm());
  }

  async function markUnanswerable() {
    if (await save("VERDICT_UNANSWERABLE")) thank("Marked as having no answer.");
  }

  async function correct(corrections) {
    if (await save("VERDICT_CORRECTED", corrections)) thank("Correction saved.");
    element.scrollIntoView({ block: "nearest" });
  }

  function correctionForm() {
    const text = h("textarea", { rows: 2, required: true });
    function onsubmit(event) {
      event.preventDefault();
      correct(text.value.split("\n"));
    }
    return h(
      "form.stack",
      { onsubmit },
      h("label.field", "The right answer, as your data writes it; for a list, one a line", text),
      h(
        "div.row",
        h("button.primary", "Save the correction"),
        button("There is no answer", markUnanswerable),
      ),
    );
  }

  return { element: fill(element, choices()), correct };
}
