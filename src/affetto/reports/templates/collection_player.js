// One track: its player, curves, segments and details.
function createPlayer() {
  const SILENT = -128, WIDTH = 1000;
  const audio = byId("player");
  let track = null;

  const toX = (seconds) => ((WIDTH * Math.min(seconds, track.duration)) / track.duration).toFixed(1);

  // A curve is one signed byte a point, in hundredths. Silence lifts the pen.
  function curvePath(packed) {
    const points = Int8Array.from(atob(packed), (byte) => byte.charCodeAt(0));
    return Array.from(points, (value, at) => {
      if (value === SILENT) return "";
      const pen = at === 0 || points[at - 1] === SILENT ? "M" : "L";
      return `${pen}${toX((at + 0.5) * track.step)} ${-value / 100}`;
    }).join("");
  }

  function segmentButton([start, end, valence, arousal, stable]) {
    const silent = valence === null;
    const quadrant = silent ? "silence" : quadrantOf(valence, arousal);
    const changing = !stable && !silent;
    const properties = {
      className: changing ? `${quadrant} changing` : quadrant,
      title: silent ? "" : `valence ${signed(valence)}, arousal ${signed(arousal)}`,
      onclick: () => play(start),
    };
    const label = changing ? "changing" : quadrant;
    return element("button", properties, `${clock(start)}–${clock(end)} ${label}`);
  }

  function describe(id, values, shown) {
    const terms = Object.entries(values).flatMap(([name, value]) => [
      element("dt", {}, spaced(name)),
      element("dd", {}, ...shown(value)),
    ]);
    byId(id).replaceChildren(...terms);
  }

  function follow() {
    const now = audio.currentTime;
    byId("playhead").setAttribute("d", `M${toX(now)} -2V2`);
    track.segments.forEach(([start, end], at) => {
      byId("segments").children[at].ariaCurrent = start <= now && now < end;
    });
  }

  function show(next) {
    if (next === track) return;
    track = next;
    byId("track").hidden = false;
    byId("title").textContent = nameOf(track);
    byId("file").textContent = pathOf(track);
    const estimates = ["valence", "arousal"].map(
      (axis, at) => `${axis} ${signed(track[axis])} (${track.intervals[at].map(signed).join(" to ")})`,
    );
    byId("summary").replaceChildren(element("b", {}, track.quadrant), `: ${estimates.join(", ")}`);
    byId("length").textContent = clock(track.duration);
    byId("valence-curve").setAttribute("d", curvePath(track.curves[0]));
    byId("arousal-curve").setAttribute("d", curvePath(track.curves[1]));
    const boundaries = track.segments.slice(1).map(([start]) => `M${toX(start)} -2V2`);
    byId("boundaries").setAttribute("d", boundaries.join(""));
    byId("segments").replaceChildren(...track.segments.map(segmentButton));
    describe("gems", track.gems, (share) => [element("meter", { value: share }), ` ${percent(share)}`]);
    describe("cues", track.cues, (value) => [String(value ?? "–")]);
    describe("drivers", track.drivers, (reasons) => [reasons.join("; ")]);
    byId("unplayable").hidden = true;
    audio.src = track.link;
    follow();
  }

  function play(seconds) {
    if (seconds !== undefined) audio.currentTime = seconds;
    // A file that cannot be played raises the `error` event too, and an interruption is no fault.
    audio.play().catch(() => {});
    follow();
  }

  audio.addEventListener("timeupdate", follow);
  audio.addEventListener("error", () => (byId("unplayable").hidden = false));
  byId("curve").addEventListener("click", (event) => {
    const { left, width } = byId("curve").getBoundingClientRect();
    play((track.duration * (event.clientX - left)) / width);
  });
  return { show, play };
}
