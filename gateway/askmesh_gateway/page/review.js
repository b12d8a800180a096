// The review screens: who is reviewing, what they should do next, and saving it.

import { call, failure, send } from "./api.js";
import { announce, button, byId, fill, h, meter, notice, withCommands } from "./dom.js";
import { reportView } from "./report.js";
import { scoringForm, testForm } from "./scoring.js";
import { writingForm } from "./writing.js";

const SCREENS = {
  write: {
    heading: "Write warrants",
    about: "A warrant is the unstated reasoning that makes a premise support a claim.",
    empty:
      "Add arguments with `askmesh review add FILE.csv`, or set `ASKMESH_LOG_FOR_REVIEW=true` to collect answers.",
    activity: "ACTIVITY_WRITE",
    form: writingForm,
    skipped: [],
  },
  score: {
    heading: "Score warrants",
    about: "Each was written by someone else or generated. You are not told which.",
    empty: "Warrants appear here once other people have written them, or answers have been logged.",
    activity: "ACTIVITY_SCORE",
    form: scoringForm,
    skipped: [],
  },
  report: {
    heading: "Report",
    about: "The mean score, and how well the scorers agree, for each way of writing a warrant.",
  },
};

let latest;

export async function showReview(name) {
  const screen = SCREENS[name];
  const again = () => showReview(name);
  const visit = (latest = {});
  const place = byId("review-screen");
  place.ariaBusy = "true";
  let shown;
  try {
    shown = screen.activity ? await taskView(screen, again) : reportView(await call("report"));
  } catch (error) {
    shown = [failure(error, again), screen.activity && whoBar(again)];
  }
  if (visit !== latest) return;
  const heading = h("h1", { tabindex: -1 }, screen.heading);
  fill(place, h("header", heading, h("p.muted", screen.about)), shown).ariaBusy = null;
  (place.querySelector("[data-first]") ?? heading).focus({ preventScroll: true });
  scrollTo(0, 0);
}

async function taskView(screen, again) {
  const reviewer = localStorage.getItem("reviewer");
  if (!reviewer) return nameForm(again);
  const task = await call("next_task", { reviewer, activity: screen.activity, skip: screen.skipped });

  async function submit(form, work) {
    if (!(await send(form, "submit_work", { reviewer, ...work }))) return;
    announce("Saved.");
    again();
  }

  function skip() {
    screen.skipped.push(task.warrant_id || task.argument.id);
    again();
  }

  if (task.test.length) return [whoBar(again), testForm(task.test, submit)];
  if (task.disqualified) {
    const advice =
      "Every answer had to be right. Whoever runs this review can allow another try with `askmesh review test`.";
    return [
      whoBar(again),
      notice("partial", "You did not pass the qualifying test", h("p", withCommands(advice))),
    ];
  }
  const progress = h(
    "span.progress",
    meter(task.done / (task.done + task.left || 1)),
    `${task.done} done, ${task.left} left`,
  );
  return [
    whoBar(again, progress),
    task.argument ? screen.form(task, submit, skip) : nothingLeft(screen, task, again),
  ];
}

function nothingLeft(screen, task, again) {
  function unskip() {
    screen.skipped = [];
    again();
  }
  if (task.left)
    return notice("empty", "Only what you skipped is left", button("Go through it again", unskip));
  return notice(
    "empty",
    task.done ? "All done. Thank you." : "Nothing to review yet",
    h("p", withCommands(screen.empty)),
  );
}

function whoBar(again, progress) {
  function forget() {
    localStorage.removeItem("reviewer");
    SCREENS.write.skipped = [];
    SCREENS.score.skipped = [];
    again();
  }
  const name = h("span", "Reviewing as ", h("b", localStorage.getItem("reviewer")));
  return h("div.row.who", name, button("Change", forget, "button.quiet"), progress);
}

function nameForm(again) {
  const name = h("input", {
    required: true,
    maxlength: 60,
    pattern: ".*\\S.*",
    autocomplete: "nickname",
    "data-first": true,
  });
  function onsubmit(event) {
    event.preventDefault();
    localStorage.setItem("reviewer", name.value.trim());
    again();
  }
  return h(
    "form.card.padded.stack",
    { onsubmit },
    h("label.field", "Your name", name),
    h(
      "p.note",
      "It is stored with your work, so that you get nothing twice and never score your own warrants.",
    ),
    h("div.row", h("button.primary", "Start")),
  );
}
