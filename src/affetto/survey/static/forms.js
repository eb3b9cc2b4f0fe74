import { el, words } from "./dom.js";
import { manikin } from "./manikin.js";
import { player } from "./player.js";

const option = (type, question, value, ...label) =>
  el("label", { class: "option" },
    el("input", {
      type,
      name: question.name,
      value,
      required: question.required && type === "radio",
    }),
    el("span", {}, label));

function scale(question) {
  const [low, high] = question.range;
  const { options } = question;
  const named = options.length > 2;
  const points = Array.from({ length: high - low + 1 }, (_, n) =>
    option("radio", question, low + n,
      question.manikin && manikin(question.manikin, n / (high - low)),
      named ? options[n] : String(low + n)));
  const ends = options.length === 2 && options.map((end) => el("span", {}, end));
  return [el("div", { class: "scale" }, points), ends && el("div", { class: "ends" }, ends)];
}

export function field(question) {
  const { name, kind, required, range } = question;
  const text = [question.text, !required && el("small", {}, " optional")];
  const typed = {
    number: () => el("input", { name, required, type: "number", min: range[0], max: range[1] }),
    line: () => el("input", { name, required, maxlength: 1000, autocomplete: "off" }),
    text: () => el("textarea", { name, required, maxlength: 1000, rows: 4 }),
  }[kind];
  if (typed) return el("label", { class: "question" }, el("span", {}, text), typed());
  const type = kind === "several" ? "checkbox" : "radio";
  const choices = () => question.options.map((value) => option(type, question, value, words(value)));
  const set = el("fieldset", { class: "question" },
    el("legend", {}, text),
    kind === "scale" ? scale(question) : el("div", { class: "options" }, choices()));
  if (!required && type === "radio") allowClearing(set);
  return set;
}

// A second click takes an optional answer back.
function allowClearing(set) {
  let chosen = null;
  set.addEventListener("click", ({ target }) => {
    if (target.type !== "radio") return;
    if (target === chosen) target.checked = false;
    chosen = target.checked ? target : null;
  });
}

function valuesOf(form, questions) {
  const data = new FormData(form);
  const read = ({ name, kind }) => {
    if (kind === "several") return data.getAll(name);
    const value = data.get(name);
    return value && (kind === "scale" || kind === "number") ? Number(value) : value;
  };
  return Object.fromEntries(questions.map((question) => [question.name, read(question)]));
}

function restore(form, values) {
  for (const input of form.querySelectorAll("input, textarea")) {
    const stored = [values[input.name] ?? []].flat().map(String);
    if (input.type === "radio" || input.type === "checkbox")
      input.checked = stored.includes(input.value);
    else input.value = stored[0] ?? "";
  }
}

// A form around `fields` that keeps a draft, and sends the page's questions.
export function answerForm(page, context, audio, ...fields) {
  const form = el("form", {
    oninput: () => context.keep(valuesOf(form, page.questions)),
    onsubmit: (event) => {
      event.preventDefault();
      context.send({ values: valuesOf(form, page.questions), listened_s: audio?.listened() ?? 0 });
    },
  }, fields);
  if (context.draft) restore(form, context.draft);
  return form;
}

export function formPage(page, context) {
  const audio = page.audio && player(page, context.signal);
  const action = { instructions: "Begin", pause: "Go on" }[page.name] ?? "Next";
  return [
    audio,
    page.name === "closing" && el("h2", {}, "Last questions"),
    answerForm(page, context, audio,
      page.questions.map(field),
      el("button", { class: "primary" }, action)),
  ];
}
