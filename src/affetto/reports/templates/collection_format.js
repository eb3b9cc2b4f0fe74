const byId = (id) => document.getElementById(id);

// Strings among `children` become text nodes, so a tag or a file's name is never read as HTML.
function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

// What rounds to −0 keeps its sign, and so its quadrant.
const negative = (value) => 1 / value < 0;
const signed = (value) => (negative(value) ? "−" : "+") + Math.abs(value).toFixed(2);
const percent = (share) => `${Math.round(100 * share)}%`;
const spaced = (name) => name.replaceAll("_", " ");
const nameOf = (track) => (track.artist ? `${track.artist} – ${track.title}` : track.title);

function clock(seconds) {
  const two = (number) => String(Math.floor(number)).padStart(2, "0");
  const minutes = Math.floor(seconds / 60);
  const lead = minutes < 60 ? minutes : `${Math.floor(minutes / 60)}:${two(minutes % 60)}`;
  return `${lead}:${two(seconds % 60)}`;
}

// The name of a file need not be valid UTF-8, which decodeURIComponent would refuse.
const pathOf = (track) => new URLSearchParams(`path=${track.link}`).get("path");

function quadrantOf(valence, arousal) {
  if (negative(arousal)) return negative(valence) ? "sad" : "calm";
  return negative(valence) ? "tense" : "happy";
}
