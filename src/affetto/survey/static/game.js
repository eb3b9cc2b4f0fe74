// The Emotify game (thesis 2.3).
import { bar, button, el, words } from "./dom.js";
import { answerForm, field } from "./forms.js";
import { player } from "./player.js";

const shown = (score) => (score == null ? "not yet known" : score.toFixed(2));

export function gamePage(page, context) {
  const audio = player(page, context.signal, { controls: true, autoplay: true });
  const [emotions, ...others] = page.questions;
  const boxes = page.buttons.map(([value]) =>
    el("input", { type: "checkbox", name: emotions.name, value }));
  const limit = () => {
    const full = boxes.filter((box) => box.checked).length >= emotions.most;
    for (const box of boxes) box.disabled = full && !box.checked;
  };
  const grid = el("div", { class: "emotions", onchange: limit },
    page.buttons.map(([name, explanation], n) =>
      el("label", { class: "option" }, boxes[n],
        el("span", {}, el("b", {}, words(name)), el("small", {}, explanation)))));
  const form = answerForm(page, context, audio,
    el("fieldset", { class: "question" },
      el("legend", {}, `${emotions.text} Choose one, two or three.`), grid),
    others.map(field),
    el("div", { class: "row" },
      el("button", { class: "primary" }, "Next"),
      button("Skip this song", () => context.send({ skip: true }))));
  limit();
  return [
    el("div", { class: "row card" },
      el("span", {}, el("b", { id: "countdown" }, page.countdown), " to go until your results"),
      el("span", {}, "Likeness to other players: ", el("b", { id: "score" }, shown(page.score)))),
    page.genres.length > 1 &&
      el("div", { class: "options", role: "group", "aria-label": "Genre" },
        page.genres.map((genre) =>
          button(genre, () => genre !== page.genre && context.send({ skip: true, genre }), {
            "aria-pressed": String(genre === page.genre),
          }))),
    audio,
    form,
  ];
}

const chart = (rows) =>
  el("table", { class: "chart" },
    rows.map(([name, bars, figure]) =>
      el("tr", {},
        el("th", { scope: "row" }, words(name)),
        el("td", {}, el("div", {}, bars)),
        el("td", {}, figure))));

function histogram(counts) {
  const kinds = ["like", "neither", "dislike"];
  const parts = Object.entries(counts).map(([name, own]) => [name, kinds.map((k) => own[k] ?? 0)]);
  const most = Math.max(1, ...parts.map(([, own]) => own[0] + own[1] + own[2]));
  return [
    el("p", { class: "row" },
      ["liked", "neither", "disliked"].map((text, n) =>
        el("span", {}, el("span", { class: `key ${kinds[n]}` }), text))),
    chart(parts.map(([name, own]) =>
      [name, own.map((count, n) => bar(count / most, kinds[n])), own.join(" / ")])),
  ];
}

const song = ({ title, audio, emotions, others, score }, n) =>
  el("details", {},
    el("summary", {}, el("b", {}, title || `Song ${n + 1}`), `: ${emotions.map(words).join(", ")}`),
    el("audio", { src: audio, controls: true, preload: "none" }),
    others
      ? [
          el("p", {}, `What other players felt. Your likeness to them: ${shown(score)}.`),
          chart(Object.entries(others).map(([name, share]) => {
            const mine = emotions.includes(name);
            const figure = `${Math.round(100 * share)}%${mine ? ", and you" : ""}`;
            return [name, bar(share, mine ? "like" : "neither"), figure];
          })),
        ]
      : el("p", {}, "There is no comparison for this song yet."));

function friend({ invited_you, songs, score, shared }) {
  const who = invited_you ? "The friend who invited you" : "A friend whom you invited";
  const detail = shared == null
    ? "too few songs in common to compare yet"
    : `you shared an emotion on ${shared} of ${songs} songs; likeness ${shown(score)}`;
  return el("li", {}, `${who}: ${detail}.`);
}

export function results({ score, histogram: counts, playlist, friends, invitation }) {
  if (!playlist.length) return null;
  const link = `${location.origin}${location.pathname}?invite=${invitation}`;
  return [
    el("p", { class: "card" }, "Likeness to other players, from -1 to 1: ", el("b", {}, shown(score))),
    el("h2", {}, "What you felt"),
    histogram(counts),
    el("h2", {}, "Your playlist"),
    playlist.map(song),
    el("h2", {}, "Friends"),
    el("ul", { id: "friends" }, friends.map(friend)),
    el("label", { class: "question" },
      "A friend who opens this link hears your songs. You both see how alike your answers are.",
      el("input", { id: "invitation", readonly: true, value: link, onfocus: (e) => e.target.select() })),
  ];
}
