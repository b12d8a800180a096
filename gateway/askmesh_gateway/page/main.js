// Shows the screen that the address names.

import { startAsking } from "./ask.js";
import { byId } from "./dom.js";
import { showReview } from "./review.js";

const links = [...document.querySelectorAll(".top nav a")];

function showScreen() {
  const current = links.find((link) => link.hash === location.hash) ?? links[0];
  const isAsking = current === links[0];
  for (const link of links) link.ariaCurrent = link === current ? "page" : null;
  document.title = `${current.textContent} · askmesh`;
  byId("ask-screen").hidden = !isAsking;
  byId("review-screen").hidden = isAsking;
  if (isAsking) byId("question").focus();
  else showReview(current.hash.slice(1));
}

addEventListener("hashchange", showScreen);
showScreen();
startAsking();
