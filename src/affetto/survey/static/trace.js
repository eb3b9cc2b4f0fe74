// The continuous slider (1000 Songs 3.2). Samples carry the audio's time, not the wall clock's.
import { button, clamp, el, notify, words } from "./dom.js";
import { manikin } from "./manikin.js";
import { play, player } from "./player.js";

const SAMPLE_MS = 100;
const KEY_STEP = 0.05;

export function tracePage(page, context) {
  const audio = player(page, context.signal, {});
  let samples = [];
  let value = 0;
  let started = false;
  let wanted = false;
  let pointerInside = false;
  let byKeyboard = false; // The focus then stands in for the pointer.

  const ball = el("div", { class: "ball" });
  const rail = el("div", { class: "rail" }, ball);
  const state = el("p", { class: "state", role: "status" });
  const elapsed = el("progress", { value: 0, max: page.duration_s, "aria-label": "Time played" });
  const end = (text, level) => el("span", {}, manikin(page.dimension, level), text);
  const box = el("div", {
    class: "box",
    tabindex: 0,
    role: "slider",
    "aria-label": words(page.dimension),
    "aria-valuemin": -1,
    "aria-valuemax": 1,
    onpointerdown: (event) => {
      box.releasePointerCapture(event.pointerId); // Or a finger would never leave the box.
      point(event);
    },
    onpointermove: point,
    onpointerleave: () => {
      pointerInside = false;
      update();
    },
    onfocus: () => {
      byKeyboard = box.matches(":focus-visible");
      update();
    },
    onblur: () => {
      byKeyboard = false;
      update();
    },
  }, el("div", { class: "ends" }, end(page.ends[0], 0), end(page.ends[1], 1)), rail, state);
  const start = button("Start", toggle, { class: "primary" });
  const steady = button("It did not change: send it", () => send(true), { hidden: true });

  function point(event) {
    const { left, width } = rail.getBoundingClientRect();
    pointerInside = true;
    byKeyboard = false;
    if (started) move((2 * (event.clientX - left)) / width - 1);
    update();
  }

  function move(to) {
    value = Math.round(1000 * clamp(to, -1, 1)) / 1000;
    ball.style.left = `${50 * (value + 1)}%`;
    box.setAttribute("aria-valuenow", value);
  }

  function sample() {
    const time = Math.round(1000 * audio.currentTime) / 1000;
    if (!samples.length || time > samples.at(-1)[0]) samples.push([time, value]);
    elapsed.value = time;
  }

  function update() {
    const playing = wanted && (pointerInside || byKeyboard) && !document.hidden;
    if (playing && audio.paused && !audio.ended) {
      sample();
      play(audio);
    } else if (!playing && !audio.paused) audio.pause();
    const waiting = wanted ? "Move into this box to play" : started ? "Paused" : "Press Start";
    const text = playing ? "Playing" : waiting;
    if (state.textContent !== text) state.textContent = text;
    box.classList.toggle("playing", playing);
    start.textContent = wanted ? "Pause (P)" : started ? "Play (P)" : "Start";
  }

  function toggle() {
    if (!started) {
      samples = [];
      steady.hidden = true;
      notify("");
      audio.currentTime = 0;
      play(audio); // Phones allow sound later only if it first starts within a tap.
      audio.pause();
    }
    started = true;
    wanted = !wanted;
    box.focus({ preventScroll: true });
    update();
  }

  function rewind() {
    started = wanted = false;
    elapsed.value = 0;
    move(0);
    update();
  }

  function again() {
    rewind();
    toggle();
  }

  async function send(isSteady) {
    const recorded = page.name === "trace" ? { samples, steady: isSteady } : {};
    if (await context.send({ ...recorded, listened_s: audio.listened() })) return;
    steady.hidden = isSteady || samples.some(([, other]) => other !== samples[0][1]);
    start.focus();
  }

  function press(event) {
    if (event.ctrlKey || event.metaKey || event.altKey || box.closest("[inert]")) return;
    const key = event.key.toLowerCase();
    const step = { arrowleft: -1, arrowdown: -1, arrowright: 1, arrowup: 1 }[key];
    if (step && event.target === box) {
      byKeyboard = true;
      if (started) move(value + step * KEY_STEP * (event.shiftKey ? 4 : 1));
      update();
    } else if (key === "p" || (key === " " && event.target === box)) toggle();
    else if (key === "r") again();
    else return;
    event.preventDefault();
  }

  const { signal } = context;
  const timer = setInterval(() => audio.paused || audio.seeking || sample(), SAMPLE_MS);
  signal.addEventListener("abort", () => clearInterval(timer));
  document.addEventListener("keydown", press, { signal });
  document.addEventListener("visibilitychange", update, { signal });
  audio.addEventListener("canplay", update);
  audio.addEventListener("ended", () => {
    sample();
    rewind();
    send(false);
  });
  rewind();
  return [el("div", { class: "row" }, start, button("Begin again (R)", again), steady), box, elapsed, audio];
}
