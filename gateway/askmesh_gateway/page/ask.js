// The question box, its examples, and the reply as a whole.

import { answerList } from "./answers.js";
import { call, failure } from "./api.js";
import { announce, button, byId, count, fill, h, notice, percent, withCommands, WORTH_SHOWING } from "./dom.js";
import { passageView } from "./evidence.js";
import { feedbackBar } from "./feedback.js";
import { workings } from "./workings.js";

const SHOWN_EXAMPLES = 6;
const NEAREST_READINGS = 3;
const REFUSAL_ADVICE = {
  REASON_UNKNOWN_NAME: "Check the spelling, or import the data that holds this name.",
  REASON_NO_SUCH_FACT: "Try other words for what you want to know.",
  REASON_AMBIGUOUS: "Ask again with the full name.",
  REASON_LOW_CONFIDENCE: "Try other words, or name the thing that you are asking about.",
  REASON_NOT_UNDERSTOOD: "Try other words for that, or leave it out.",
  REASON_OPINION: "Ask for a fact instead.",
};

let latest;

export function startAsking() {
  byId("ask-form").addEventListener("submit", (event) => {
    event.preventDefault();
    ask(byId("question").value);
  });
  addEventListener("keydown", (event) => {
    if (event.key === "/" && !byId("ask-screen").hidden && !event.target.matches("input, textarea")) {
      event.preventDefault();
      byId("question").focus();
      byId("question").select();
    }
  });
  showExamples();
}

async function showExamples() {
  // Examples are a courtesy: if the server is in trouble, asking will say so.
  const reply = await call("list_examples").catch(() => null);
  if (!reply) return;
  const chip = (question) =>
    h(
      "li",
      button(question, () => askExample(question), "button.chip"),
    );
  fill(
    byId("examples"),
    reply.questions.length
      ? [
          h("h2.label", "Questions generated from your data"),
          h("ul", reply.questions.slice(0, SHOWN_EXAMPLES).map(chip)),
        ]
      : h("p.muted", withCommands("Run `askmesh suggest` to see example questions about your data here.")),
  );
}

function askExample(question) {
  byId("question").value = question;
  scrollTo(0, 0);
  ask(question);
}

async function ask(question) {
  const place = byId("reply");
  const request = (latest = { question, source: byId("source").value });
  const retry = () => ask(question);
  byId("ask-screen").classList.remove("unasked");
  place.ariaBusy = "true";
  let shown;
  try {
    shown = replyView(question, await call("ask", request), retry);
  } catch (error) {
    shown = failure(error, retry);
  }
  // A slow reply must not replace a newer one.
  if (request !== latest) return;
  fill(place, shown).ariaBusy = null;
  const selected = [...place.querySelectorAll(".selected .answer-text")].map((answer) => answer.textContent);
  announce(selected.join(", ") || place.querySelector("h2").textContent);
}

function replyView(question, reply, retry) {
  const selected = reply.answers.filter((answer) => answer.selected);
  const others = reply.answers.filter((answer) => !answer.selected && answer.confidence >= WORTH_SHOWING);
  const failures = h(
    "ul",
    reply.unreachable.map((one) => h("li", h("b", one.source), ": ", withCommands(one.reason))),
  );
  if (reply.refusal?.reason === "REASON_UNREACHABLE") {
    return notice("error", "No source replied", failures, button("Try again", retry));
  }
  const feedback = feedbackBar(
    question,
    selected.map((answer) => answer.text),
  );
  return h(
    "div.reply",
    h(
      "div.stack",
      reply.unreachable.length && notice("partial", "This reply is partial", failures),
      h(
        "section.card",
        selected.length ? selection(selected, reply) : refusal(reply.refusal, reply.readings),
        feedback.element,
      ),
      others.length &&
        h(
          "section.card.others",
          h("h2.label", selected.length ? "Runners-up" : "Not likely enough"),
          answerList(others, reply, feedback.correct),
        ),
    ),
    workings(question, reply),
  );
}

function selection(selected, reply) {
  const { total, truncated } = reply.readings[selected[0].reading] ?? {};
  const cut = truncated || (reply.truncated && reply.answers.at(-1).selected);
  return h(
    "div.selected",
    h("h2.label", selected.length > 1 ? count(selected.length, reply.columns?.length > 1 ? "row" : "answer") : "Answer"),
    selected.length > 1 && h("p.muted.whole", `${percent(reply.confidence)} sure of the whole list.`),
    cut && h("p.muted", `The list was cut short${total ? `; the graph has ${count(total, "answer")}` : ""}.`),
    answerList(selected, reply),
  );
}

function refusal({ reason, message, nearest = [], words = [] }, readings) {
  const offered = reason === "REASON_NOT_UNDERSTOOD" ? readings.filter((one) => one.words) : [];
  return h(
    "div.refusal",
    h("h2", "I don’t know"),
    h("p", message),
    words.length && h("p.not-understood", "Not understood: ", h("b", h("bdi", words.join(", ")))),
    h("p.muted", REFUSAL_ADVICE[reason]),
    offered.length && [
      h("h3.label", "The nearest that I can answer"),
      h("ul.nearest-readings", offered.slice(0, NEAREST_READINGS).map((one) => h("li", one.words))),
    ],
    nearest.length && [h("h3.label", "Nearest passages"), h("ul.passages", nearest.map(passageView))],
  );
}
