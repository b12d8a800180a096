// Every screen is built through h(), which takes strings as text and never as markup.

/** h("p.muted", {title: "…", onclick}, "text", node, [more]). Empty children are left out. */
export function h(selector, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag);
  element.classList.add(...classes);
  const attributes = children[0]?.constructor === Object ? children.shift() : {};
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (name.startsWith("--")) element.style.setProperty(name, value);
    else if (value !== false) element.setAttribute(name, value === true ? "" : value);
  }
  return fill(element, children);
}

export function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter(Boolean));
  return element;
}

export const byId = (id) => document.getElementById(id);

export const button = (label, onclick, selector = "button") =>
  h(selector, { type: "button", onclick }, label);

export const announce = (message) => fill(byId("announcer"), message);

export const count = (number, noun) => `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;

// Below this, a probability would be shown as 0%.
export const WORTH_SHOWING = 0.005;

// Rounding must not promise certainty.
export const percent = (share) => `${Math.round(Math.min(share, 0.99) * 100)}%`;

export const meter = (share) => h("span.meter", { "--share": share, "aria-hidden": "true" });

/** askmesh's messages put commands between backticks. */
export const withCommands = (message) =>
  message.split("`").map((part, index) => (index % 2 ? h("code", part) : part));

export const notice = (kind, heading, ...body) =>
  h(`div.notice.${kind}`, { role: kind === "error" && "alert" }, h("h2", heading), body);

/** The first `shown` items, and a button that draws the rest. */
export function firstFew(list, items, shown, draw, noun) {
  const more = button(`Show all ${count(items.length, noun)}`, showAll, "button.quiet");
  function showAll() {
    list.append(...items.slice(shown).map((item, index) => draw(item, shown + index)));
    const next = list.children[shown].querySelector("summary") ?? list.children[shown];
    if (next.tabIndex < 0) next.tabIndex = -1;
    next.focus();
    more.remove();
  }
  return [fill(list, items.slice(0, shown).map(draw)), items.length > shown && more];
}
