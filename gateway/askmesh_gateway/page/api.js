// Calls to the gateway, the token that they may need, and how their failures are shown.

import { button, byId, h, notice, withCommands } from "./dom.js";

const HEADINGS = {
  INVALID_ARGUMENT: "That cannot be used",
  FAILED_PRECONDITION: "There is nothing to answer from yet",
  UNAUTHENTICATED: "The token is missing",
  RESOURCE_EXHAUSTED: "The server is busy",
  UNAVAILABLE: "The server is not available",
  DEADLINE_EXCEEDED: "That took too long",
};

const failed = (code, message) => Object.assign(new Error(message), { code });

export async function call(method, request = {}) {
  const token = sessionStorage.getItem("token");
  const headers = { "content-type": "application/json", ...(token && { authorization: `Bearer ${token}` }) };
  const response = await fetch(`v1/${method}`, {
    method: "POST",
    headers,
    body: JSON.stringify(request),
  }).catch(() =>
    Promise.reject(failed("UNAVAILABLE", "It did not reply. Check that `askmesh serve` is running.")),
  );
  if (response.status === 401) {
    if (await askForToken(Boolean(token))) return call(method, request);
    throw failed("UNAUTHENTICATED", "This server answers only with its token. Try again to give it.");
  }
  // A proxy's error page is not JSON.
  const reply = await response.json().catch(() => null);
  if (response.ok && reply) return reply;
  throw failed(reply?.code, reply?.message ?? `The server replied with status ${response.status}.`);
}

function askForToken(wasRefused) {
  const dialog = byId("token-dialog");
  byId("token-refused").hidden = !wasRefused;
  dialog.returnValue = byId("token").value = "";
  if (!dialog.open) dialog.showModal();
  return new Promise((resolve) => {
    function onClose() {
      if (dialog.returnValue) sessionStorage.setItem("token", byId("token").value.trim());
      resolve(Boolean(dialog.returnValue));
    }
    dialog.addEventListener("close", onClose, { once: true });
  });
}

export function failure(error, retry) {
  return notice(
    "error",
    HEADINGS[error.code] ?? "Something went wrong",
    h("p", withCommands(error.message)),
    error.code !== "INVALID_ARGUMENT" && button("Try again", retry),
  );
}

/** Sends something from inside `place`. A failure is shown there, and what was typed stays. */
export async function send(place, method, request) {
  if (place.ariaBusy) return false;
  place.ariaBusy = "true";
  place.querySelector(":scope > .problem")?.remove();
  try {
    await call(method, request);
    return true;
  } catch (error) {
    place.append(h("p.problem", { role: "alert" }, "Not saved. ", withCommands(error.message)));
    return false;
  } finally {
    place.ariaBusy = null;
  }
}
