// The flat plots of a neighbourhood, as SVG: by the log map, or by distance for a global head.

import { shareOf } from "./disc.js";

/** @import {DistanceAxis} from "./types.js" */
/** @typedef {{x: number, y: number, colour: number[], size: number}} Spot */

/** @type {(name: string, attributes: object, ...children: (Node | string)[]) => SVGElement} */
function shape(name, attributes, ...children) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", name);
  for (const [key, value] of Object.entries(attributes)) made.setAttribute(key, value);
  made.append(...children);
  return made;
}

/** @type {(name: string) => string} */
const ink = (name) => `var(--${name})`;

/** @type {(points: number[], colour: string, width?: number) => SVGElement} */
const stroke = (points, colour, width = 1) =>
  shape("polyline", { points: points.join(" "), stroke: ink(colour), "stroke-width": width });

/** @type {(x: number, y: number, text: string, colour: string, anchor?: string) => SVGElement} */
const label = (x, y, text, colour, anchor = "middle") =>
  shape("text", { x, y: y + 4, fill: ink(colour), "text-anchor": anchor, "font-size": 13 }, text);

/**
 * The spots, of which the one nearest to a click is chosen.
 * @param {SVGElement} plot
 * @param {Spot[]} spots In the plot's own coordinates.
 * @param {number | null} chosen
 * @param {(row: number) => void} choose
 */
function withSpots(plot, spots, chosen, choose) {
  for (const { x, y, colour, size } of [...spots].sort((a, b) => a.size - b.size)) {
    const rim = { stroke: ink("far-vector"), "stroke-width": 0.6 };
    plot.append(shape("circle", { cx: x, cy: y, r: size, fill: `rgb(${colour})`, ...rim }));
  }
  if (chosen !== null && spots[chosen]) {
    const { x, y } = spots[chosen];
    plot.append(shape("circle", { cx: x, cy: y, r: 9, stroke: ink("path"), "stroke-width": 2 }));
  }
  plot.onclick = (event) => {
    const toPlot = /** @type {SVGSVGElement} */ (plot)
      .getScreenCTM()
      ?.inverse();
    const { x, y } = new DOMPoint(event.x, event.y).matrixTransform(toPlot);
    const gaps = spots.map((spot) => Math.hypot(spot.x - x, spot.y - y));
    if (gaps.length) choose(gaps.indexOf(Math.min(...gaps)));
  };
}

/**
 * @param {Spot[]} spots In the unit disc.
 * @param {{turn: number, vector: number | null}} angles Of e₁ on screen, and of v from e₁.
 * @param {number | null} chosen
 * @param {(row: number) => void} choose
 */
export function discPlot(spots, { turn, vector }, chosen, choose) {
  const pixels = 120;
  /** @type {(angle: number, length: number) => number[]} */
  const at = (angle, length) => [length * Math.cos(angle + turn), -length * Math.sin(angle + turn)];
  const plot = shape("svg", { viewBox: "-168 -140 336 280", class: "plot" });
  plot.append(shape("circle", { r: pixels, fill: ink("well"), stroke: ink("muted") }));
  for (const share of [1 / 3, 2 / 3]) {
    plot.append(shape("circle", { r: share * pixels, stroke: ink("rule") }));
  }
  for (const angle of [0, 1, 2, 3].map((spoke) => (spoke * Math.PI) / 4)) {
    plot.append(stroke([...at(angle, pixels), ...at(angle, -pixels)], "rule"));
  }
  const crowding = Math.min(1, pixels / 11 / Math.sqrt(spots.length));
  const placed = spots.map((spot) => {
    const [x, y] = at(Math.atan2(spot.y, spot.x), pixels * Math.hypot(spot.x, spot.y));
    return { ...spot, x, y, size: spot.size * crowding };
  });
  withSpots(plot, placed, chosen, choose);
  /** @type {(angle: number, length: number, colour: string, name: string) => void} */
  const arrow = (angle, length, colour, name) => {
    const [neck, barb] = [length - 11, 4.6 / length];
    const head = [...at(angle, length), ...at(angle + barb, neck), ...at(angle - barb, neck)];
    const [x, y] = at(angle, length + 11);
    plot.append(stroke([0, 0, ...at(angle, neck)], colour, 2.2), label(x, y, name, colour));
    plot.append(shape("polygon", { points: head.join(" "), fill: ink(colour) }));
  };
  arrow(0, pixels, "first-axis", "e₁");
  arrow(Math.PI / 2, pixels, "second-axis", "e₂");
  if (vector !== null) arrow(vector, 0.75 * pixels, "vector", "v");
  return plot;
}

/**
 * @param {Spot[]} spots With the distance as x, and the weight over uniform as y.
 * @param {DistanceAxis & {radius: number}} axes
 * @param {number | null} chosen
 * @param {(row: number) => void} choose
 */
export function distancePlot(spots, { low, high, ticks, radius }, chosen, choose) {
  const scale = { low, high, logarithmic: true, stops: [] };
  const height = (/** @type {number} */ ratio) => 250 - 240 * shareOf(scale, ratio);
  const plot = shape("svg", { viewBox: "0 0 336 280", class: "plot" });
  plot.append(shape("rect", { x: 46, width: 290, height: 260, rx: 5, fill: ink("control") }));
  for (const [ratio, text] of ticks) {
    plot.append(stroke([46, height(ratio), 336, height(ratio)], ratio === 1 ? "muted" : "hovered"));
    plot.append(label(41, height(ratio), text, "muted", "end"));
  }
  plot.append(label(54, 271, "0", "muted"), label(191, 271, "distance", "muted"));
  plot.append(label(336, 271, radius.toFixed(2), "muted", "end"));
  const placed = spots.map((one) => ({ ...one, x: 54 + (274 * one.x) / radius, y: height(one.y) }));
  withSpots(plot, placed, chosen, choose);
  return plot;
}
