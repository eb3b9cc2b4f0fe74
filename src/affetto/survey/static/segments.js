// Boundaries on a waveform, and a rating for each segment between them (thesis 5.4.1).
import { button, clamp, el, notify, svg } from "./dom.js";
import { play, player } from "./player.js";

const SHORTEST_S = 0.5;
const MOST = 300;
const rounded = (seconds) => Math.round(100 * seconds) / 100;

export function segmentsPage(page, context) {
  const length = page.duration_s;
  const audio = player(page, context.signal);
  const segments = context.draft ?? [{ end_s: length }];
  const startOf = (n) => (n ? segments[n - 1].end_s : 0);
  const place = (seconds) => `${(100 * seconds) / length}%`;

  const outline = page.peaks.map((peak, n) => `M${n + 0.5} ${-peak}V${peak}`).join("");
  const cursor = el("div", { class: "cursor" });
  const marks = el("div");
  const wave = el("div", {
    class: "wave",
    tabindex: 0,
    role: "slider",
    "aria-label": "Position in seconds",
    "aria-valuemin": 0,
    "aria-valuemax": length,
    onclick: (event) => seek(timeAt(event)),
    ondblclick: (event) => split(timeAt(event)),
    onkeydown: (event) => {
      const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
      if (step) seek(audio.currentTime + step * (event.shiftKey ? 5 : 0.5));
      else if (event.key === " ") audio.paused ? play(audio) : audio.pause();
      else return;
      event.preventDefault();
    },
  },
  svg("svg", { viewBox: `0 -1.1 ${page.peaks.length} 2.2`, preserveAspectRatio: "none" },
    svg("path", { d: outline })),
  marks, cursor);
  const list = el("ol", { class: "segments" });

  function timeAt(event) {
    const { left, width } = wave.getBoundingClientRect();
    return (length * (event.clientX - left)) / width;
  }

  function seek(seconds) {
    audio.currentTime = clamp(seconds, 0, length);
    follow();
  }

  function follow() {
    cursor.style.left = place(audio.currentTime);
    wave.setAttribute("aria-valuenow", audio.currentTime.toFixed(1));
  }

  function split(seconds) {
    const n = segments.findIndex(({ end_s }) => seconds <= end_s - SHORTEST_S);
    if (n < 0 || seconds < startOf(n) + SHORTEST_S)
      return notify("That is too close to another boundary, or to an end.");
    if (segments.length >= MOST) return notify(`A piece can have at most ${MOST} segments.`);
    notify("");
    segments.splice(n, 1, { ...segments[n], end_s: rounded(seconds) }, { end_s: segments[n].end_s });
    draw();
  }

  function shift(n, seconds) {
    const [low, high] = [startOf(n) + SHORTEST_S, segments[n + 1].end_s - SHORTEST_S];
    segments[n].end_s = rounded(clamp(seconds, low, high));
  }

  function mark(n) {
    const handle = el("div", {
      class: "mark",
      onclick: (event) => event.stopPropagation(),
      onpointerdown: (event) => handle.setPointerCapture(event.pointerId),
      onpointermove: (event) => {
        if (!handle.hasPointerCapture(event.pointerId)) return;
        shift(n, timeAt(event));
        handle.style.left = place(segments[n].end_s);
      },
      onlostpointercapture: draw,
    });
    handle.style.left = place(segments[n].end_s);
    return handle;
  }

  function drawMarks() {
    context.keep(segments);
    const regions = segments.map(({ end_s, transition }, n) => {
      const region = el("div", { class: transition ? "region transition" : "region" }, n + 1);
      region.style.left = place(startOf(n));
      region.style.width = place(end_s - startOf(n));
      return region;
    });
    marks.replaceChildren(...regions, ...segments.slice(1).map((_, n) => mark(n)));
  }

  function rating(segment, name, low, high) {
    const text = (point) => `${point}${{ 1: ` ${low}`, 10: ` ${high}` }[point] ?? ""}`;
    const points = Array.from({ length: 10 }, (_, n) =>
      el("option", { value: n + 1, selected: segment[name] === n + 1 }, text(n + 1)));
    const onchange = ({ target }) => {
      segment[name] = Number(target.value) || null;
      context.keep(segments);
    };
    return el("label", {}, `${name} `,
      el("select", { name, required: true, disabled: Boolean(segment.transition), onchange },
        el("option", { value: "" }, "-"), points));
  }

  function row(segment, n) {
    const onchange = ({ target }) => {
      segment.transition = target.checked;
      for (const select of item.querySelectorAll("select")) select.disabled = target.checked;
      drawMarks();
    };
    const retime = ({ target }) => {
      if (target.value) shift(n - 1, target.valueAsNumber);
      target.value = startOf(n);
      drawMarks();
    };
    const merge = () => {
      segments[n - 1].end_s = segments.splice(n, 1)[0].end_s;
      draw();
      wave.focus();
    };
    const item = el("li", { class: "row card" },
      button(`Play ${n + 1}`, () => (seek(startOf(n)), play(audio))),
      el("label", {}, "from ",
        el("input", {
          type: "number",
          step: "any",
          value: startOf(n),
          disabled: !n,
          onchange: retime,
          // Enter confirms the time, and must not send the whole piece.
          onkeydown: (event) => event.key === "Enter" && (event.preventDefault(), retime(event)),
        }),
        " s"),
      rating(segment, "valence", "negative", "positive"),
      rating(segment, "arousal", "calm", "excited"),
      el("label", {},
        el("input", { type: "checkbox", checked: Boolean(segment.transition), onchange }),
        " transition"),
      n > 0 && button("Remove this boundary", merge, { class: "link" }));
    return item;
  }

  function draw() {
    drawMarks();
    list.replaceChildren(...segments.map(row));
  }

  const here = () => split(audio.currentTime);
  const onsubmit = (event) => {
    event.preventDefault();
    context.send({ segments, listened_s: audio.listened() });
  };
  audio.addEventListener("timeupdate", follow);
  document.addEventListener("keydown", (event) => {
    if (event.key.toLowerCase() === "b" && !event.ctrlKey && !event.metaKey) here();
  }, { signal: context.signal });
  draw();
  follow();
  return [
    el("p", {}, "Click the waveform, or use the arrow keys on it, to move. Drag a boundary to shift it."),
    wave,
    audio,
    el("p", {}, button("Add a boundary here (B)", here)),
    el("form", { onsubmit }, list, el("button", { class: "primary" }, "Next")),
  ];
}
