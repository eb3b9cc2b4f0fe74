import { el, notify } from "./dom.js";

// An audio element that stops with its page, and loads again if the server was away.
export function player(page, signal, attributes = { controls: true }) {
  const audio = el("audio", {
    src: page.audio,
    preload: "auto",
    controlslist: "nodownload noplaybackrate",
    ...attributes,
  });
  let earlier = 0;
  audio.listened = () => {
    const { played } = audio;
    let seconds = earlier;
    for (let n = 0; n < played.length; n++) seconds += played.end(n) - played.start(n);
    return seconds;
  };
  audio.addEventListener("error", () => {
    if (signal.aborted) return;
    const at = audio.currentTime;
    notify("The music cannot be loaded. Trying again.");
    audio.addEventListener("canplay", () => notify(""), { once: true });
    setTimeout(() => {
      if (signal.aborted) return;
      earlier = audio.listened();
      audio.load();
      audio.currentTime = at;
    }, 2000);
  });
  signal.addEventListener("abort", () => {
    audio.removeAttribute("src");
    audio.load();
  });
  return audio;
}

// A pause that overtakes a start is no fault.
export function play(audio) {
  audio.play().catch((error) => {
    if (error.name === "NotAllowedError") notify("Please press the button to start the music.");
  });
}
