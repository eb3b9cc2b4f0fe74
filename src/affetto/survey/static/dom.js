// Strings become text nodes here, and nothing anywhere is parsed as HTML.

function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (value === true) element.setAttribute(name, "");
    else if (value !== false && value != null) element.setAttribute(name, value);
  }
  element.append(...nodes(children));
  return element;
}

export const nodes = (children) => children.flat(Infinity).filter((c) => c || c === 0);

export const el = (tag, attributes = {}, ...children) =>
  fill(document.createElement(tag), attributes, children);

export const svg = (tag, attributes = {}, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

export const button = (text, onclick, attributes = {}) =>
  el("button", { type: "button", onclick, ...attributes }, text);

export const paragraphs = (texts) => texts.map((text) => el("p", {}, text));

export const words = (name) => name[0].toUpperCase() + name.slice(1).replaceAll("_", " ");

export const clamp = (value, low, high) => Math.min(high, Math.max(low, value));

export function bar(share, kind = "") {
  const filled = el("span", { class: `bar ${kind}` });
  filled.style.width = `${100 * clamp(share, 0, 1)}%`;
  return filled;
}

export function notify(text) {
  document.querySelector("#notice").textContent = text;
}

export function show(name, title, ...children) {
  const main = document.querySelector("main");
  const heading = el("h1", { tabindex: -1 }, title);
  main.replaceChildren(heading, ...nodes(children));
  main.dataset.page = name;
  heading.focus({ preventScroll: true });
  scrollTo(0, 0);
}
