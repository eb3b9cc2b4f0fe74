// The valence-arousal plane. It is a canvas, since 10,000 elements would be slow to redraw.
function createPlane(canvas, { onSelect, onPlay, onBox }) {
  const REACH = 1.1; // The plane's -1 to 1, and a margin for the labels.
  const DIRECTIONS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, 1], ArrowDown: [0, -1] };
  const style = getComputedStyle(canvas);
  const context = canvas.getContext("2d");
  const dots = document.createElement("canvas");
  let tracks = [], selected = null, box = null, drag = null, size = 0;

  const toX = (valence) => (size * (1 + valence / REACH)) / 2;
  const toY = (arousal) => (size * (1 - arousal / REACH)) / 2;

  function placeOf(event) {
    const scaled = (offset) => Math.max(-1, Math.min(1, ((2 * offset) / size - 1) * REACH));
    return { valence: scaled(event.offsetX), arousal: -scaled(event.offsetY) };
  }

  function clear(surface) {
    surface.width = surface.height = Math.max(1, Math.round(size * devicePixelRatio));
    const pen = surface.getContext("2d");
    pen.scale(devicePixelRatio, devicePixelRatio);
    return pen;
  }

  function drawDots() {
    size = canvas.clientWidth;
    const pen = clear(dots);
    pen.strokeStyle = "#b4bcc8";
    pen.stroke(new Path2D(`M${toX(-1)} ${toY(0)}H${toX(1)}M${toX(0)} ${toY(1)}V${toY(-1)}`));
    pen.font = "12px system-ui, sans-serif";
    pen.textAlign = "center";
    pen.textBaseline = "middle";
    const colours = {};
    for (const [x, y] of [[1, 1], [-1, 1], [-1, -1], [1, -1]]) {
      const name = quadrantOf(x, y);
      pen.fillStyle = colours[name] = style.getPropertyValue(`--${name}`);
      pen.fillText(name, toX(0.95 * x), toY(1.04 * y));
    }
    pen.fillStyle = "#4d5868";
    pen.fillText("arousal +1", toX(0), toY(1.04));
    pen.fillText("arousal −1", toX(0), toY(-1.04));
    pen.fillText("valence +1", toX(1) - 20, toY(0) + 11);
    pen.fillText("valence −1", toX(-1) + 20, toY(0) + 11);
    const radius = Math.max(1.8, Math.min(5, 90 / Math.sqrt(tracks.length)));
    pen.globalAlpha = tracks.length > 2000 ? 0.4 : 0.7;
    for (const track of tracks) {
      pen.fillStyle = colours[track.quadrant];
      pen.beginPath();
      pen.arc(toX(track.valence), toY(track.arousal), radius, 0, 2 * Math.PI);
      pen.fill();
    }
    draw();
  }

  function draw() {
    clear(canvas).drawImage(dots, 0, 0, size, size);
    context.strokeStyle = "#1c2430";
    if (box) {
      const [[left, right], [bottom, top]] = box;
      context.strokeRect(toX(left), toY(top), toX(right) - toX(left), toY(bottom) - toY(top));
    }
    if (selected) {
      context.lineWidth = 2.5;
      context.beginPath();
      context.arc(toX(selected.valence), toY(selected.arousal), 8, 0, 2 * Math.PI);
      context.stroke();
    }
  }

  // The track of least `cost`, which is given its offset from `place`.
  function best(place, cost) {
    let found = null, least = Infinity;
    for (const track of tracks) {
      const value = cost(track.valence - place.valence, track.arousal - place.arousal);
      if (value < least) [found, least] = [track, value];
    }
    return found;
  }

  const under = (event) =>
    best(placeOf(event), (x, y) => (Math.hypot(x, y) < 40 / size ? Math.hypot(x, y) : Infinity));

  canvas.addEventListener("pointerdown", (event) => {
    drag = { from: placeOf(event), moved: false };
    canvas.setPointerCapture(event.pointerId);
  });
  canvas.addEventListener("pointermove", (event) => {
    if (!drag) {
      const track = under(event);
      canvas.title = track ? nameOf(track) : "";
      return;
    }
    const to = placeOf(event);
    const ends = ["valence", "arousal"].map((axis) => [drag.from[axis], to[axis]].sort((a, b) => a - b));
    drag.moved ||= ends.some(([low, high]) => high - low > 0.05);
    if (drag.moved) {
      box = ends;
      draw();
    }
  });
  canvas.addEventListener("pointerup", (event) => {
    if (drag?.moved) onBox(box);
    else if (drag && under(event)) onPlay(under(event));
    drag = null;
  });
  canvas.addEventListener("pointercancel", () => (drag = null));
  canvas.addEventListener("keydown", (event) => {
    if (event.key === "Enter" && selected) onPlay(selected);
    if (!(event.key in DIRECTIONS)) return;
    event.preventDefault();
    const [right, up] = DIRECTIONS[event.key];
    const next = best(selected ?? { valence: 0, arousal: 0 }, (x, y) => {
      const ahead = x * right + y * up;
      return ahead > 0 ? ahead + 2 * Math.abs(x * up - y * right) : Infinity;
    });
    if (next) onSelect(next);
  });
  new ResizeObserver(drawDots).observe(canvas);

  return {
    show(shown, limits) {
      [tracks, box] = [shown, limits];
      drawDots();
    },
    select(track) {
      selected = track;
      draw();
    },
  };
}
