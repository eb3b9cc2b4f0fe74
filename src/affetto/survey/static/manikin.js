// Figures in the manner of the Self-Assessment Manikin, drawn for any point from 0 to 1.
import { svg } from "./dom.js";

function burst(size) {
  const points = Array.from({ length: 16 }, (_, n) => {
    const radius = n % 2 ? 1.5 + 0.35 * size : 1.5 + size;
    const angle = (n * Math.PI) / 8;
    return `${20 + radius * Math.cos(angle)},${42 + radius * Math.sin(angle)}`;
  });
  return svg("polygon", { points: points.join(" "), class: "burst" });
}

export function manikin(dimension, level) {
  const smile = dimension === "valence" ? 2 * level - 1 : 0;
  const awake = dimension === "arousal" ? level : 0.5;
  const lips = 21 - 2 * smile;
  const hands = 52 - 26 * Math.max(0, dimension === "arousal" ? 2 * level - 1 : 0);
  return svg("svg", { viewBox: "0 0 40 60", class: "manikin", "aria-hidden": "true" },
    svg("rect", { x: 9, y: 29, width: 22, height: 28, rx: 5 }),
    svg("circle", { cx: 20, cy: 15, r: 13.5 }),
    svg("path", { d: `M9 35 L2 ${hands} M31 35 L38 ${hands}` }),
    svg("path", { d: `M13 ${lips} Q20 ${lips + 9 * smile} 27 ${lips}` }),
    [15, 25].map((cx) => svg("ellipse", { cx, cy: 12, rx: 1.8, ry: 0.1 + 2.8 * awake })),
    dimension === "arousal" && burst(12 * level),
  );
}
