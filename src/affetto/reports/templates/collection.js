// The filters and the list, which tie the plane to the player.
const PAGE_ROWS = 15;
const tracks = JSON.parse(byId("tracks").textContent);
const filters = byId("filters");
const fields = filters.elements;
const player = createPlayer();
const plane = createPlane(byId("plane"), { onSelect: select, onPlay: play, onBox: filterByBox });
let shown = [], page = 0, selected = null;

const folded = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();
const collator = new Intl.Collator(undefined, { numeric: true });
for (const track of tracks) {
  track.name = nameOf(track);
  track.tempo = track.cues.tempo_bpm;
}
tracks.sort((a, b) => collator.compare(a.name, b.name));

// What the list can be ordered by, highest first, and how its last column shows that.
const LENGTH = { label: "Length", value: (track) => track.duration, shown: clock };
const ORDERS = [
  { label: "Valence", value: (track) => track.valence, shown: signed },
  { label: "Arousal", value: (track) => track.arousal, shown: signed },
  { label: "Tempo", value: (track) => track.tempo, shown: Math.round },
  LENGTH,
  ...Object.keys(tracks[0]?.gems ?? {}).map((name) => ({
    label: spaced(name).replace(/^./, (letter) => letter.toUpperCase()),
    value: (track) => track.gems[name],
    shown: percent,
  })),
];
fields.order.append(...ORDERS.map(({ label }, at) => new Option(label.toLowerCase(), at)));

function limits(name, widest) {
  const ends = [fields[`${name}_from`], fields[`${name}_to`]];
  return ends.map((end, at) => (end.value === "" ? (at ? widest : -widest) : Number(end.value)));
}

function filter() {
  const words = folded(fields.text.value).split(/\s+/).filter(Boolean);
  const quadrants = new FormData(filters).getAll("quadrant");
  const mode = fields.mode.value;
  const ranges = ["valence", "arousal", "tempo"].map((name) => [name, ...limits(name, Infinity)]);
  const textOf = (track) => (track.text ??= folded(`${track.name} ${pathOf(track)}`));
  shown = tracks.filter(
    (track) =>
      quadrants.includes(track.quadrant) &&
      (!mode || track.cues.mode === mode) &&
      ranges.every(([name, low, high]) => !(track[name] < low || track[name] > high)) &&
      words.every((word) => textOf(track).includes(word)),
  );
  const order = ORDERS[fields.order.value];
  if (order) shown.sort((a, b) => order.value(b) - order.value(a));
  const total = `${tracks.length.toLocaleString("en")} ${tracks.length === 1 ? "track" : "tracks"}`;
  byId("count").textContent = `${shown.length.toLocaleString("en")} of ${total}`;
  const box = [limits("valence", 1), limits("arousal", 1)];
  plane.show(shown, box.flat().some((end) => Math.abs(end) < 1) ? box : null);
  turnTo(0);
}

function filterByBox(box) {
  ["valence", "arousal"].forEach((name, at) => {
    [fields[`${name}_from`].value, fields[`${name}_to`].value] = box[at].map((end) => end.toFixed(2));
  });
  filter();
}

function turnTo(wanted) {
  const pages = Math.max(1, Math.ceil(shown.length / PAGE_ROWS));
  page = Math.max(0, Math.min(pages - 1, wanted));
  const extra = ORDERS[fields.order.value] ?? LENGTH;
  const rows = shown.slice(page * PAGE_ROWS, (page + 1) * PAGE_ROWS).map((track) => {
    const cells = [
      element("button", { title: pathOf(track) }, track.name),
      track.quadrant,
      signed(track.valence),
      signed(track.arousal),
      extra.shown(extra.value(track)),
    ];
    const properties = { track, className: track.quadrant, onclick: () => play(track) };
    return element("tr", properties, ...cells.map((cell) => element("td", {}, cell)));
  });
  byId("rows").replaceChildren(...rows);
  byId("extra").textContent = extra.label;
  byId("page").textContent = shown.length ? `Page ${page + 1} of ${pages}` : "No tracks";
  // A button that is truly disabled would drop the keyboard's focus.
  byId("previous").ariaDisabled = page === 0;
  byId("next").ariaDisabled = page === pages - 1;
  markSelected();
}

function markSelected() {
  for (const row of byId("rows").children) row.ariaCurrent = row.track === selected;
}

function select(track) {
  selected = track;
  player.show(track);
  plane.select(track);
  const itsPage = Math.floor(shown.indexOf(track) / PAGE_ROWS);
  if (itsPage >= 0 && itsPage !== page) turnTo(itsPage);
  markSelected();
}

function play(track) {
  select(track);
  player.play();
  byId("track").scrollIntoView({ block: "nearest" });
}

filters.addEventListener("input", filter);
filters.addEventListener("submit", (event) => event.preventDefault());
// The fields are cleared only after the event.
filters.addEventListener("reset", () => setTimeout(filter));
byId("previous").addEventListener("click", () => turnTo(page - 1));
byId("next").addEventListener("click", () => turnTo(page + 1));
filter();
if (shown.length) select(shown[0]);
