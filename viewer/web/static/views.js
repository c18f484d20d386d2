// What each view draws at the selected point's neighbours: on the surface, and in its flat plot.

import { arrowsAt, colourOf, dotsAt, shareOf, spread } from "./disc.js";
import { themed } from "./dom.js";
import { DEGREE } from "./vectors.js";

/** @import {Neighbour} from "./disc.js" */
/** @import {Spot} from "./plots.js" */
/** @import {Level, Mesh, Overlay, Samples, Scale, View} from "./types.js" */

/**
 * @typedef {object} Disc
 * @property {View} view
 * @property {Mesh} mesh
 * @property {Samples} samples
 * @property {Level} level
 * @property {number} point
 * @property {Neighbour[]} neighbours
 * @property {number} vector The angle of v from e₁.
 * @property {boolean} isGlobal
 *
 * @typedef {Overlay & {spots: Spot[], showsVector?: boolean}} Drawing
 */

/** @type {(disc: Disc, look: (one: Neighbour) => {colour: number[], size: number}) => Spot[]} */
const flat = ({ neighbours, level }, look) =>
  neighbours.map((one) => ({ x: one.x / level.radius, y: one.y / level.radius, ...look(one) }));

/** @type {(disc: Disc, colours: number[][], radius: number) => import("./types.js").Dots} */
const members = ({ samples, neighbours }, colours, radius) =>
  dotsAt(
    samples,
    neighbours.map((one) => one.sample),
    colours.flat(),
    radius,
  );

/** @type {(disc: Disc) => Drawing} */
function transport(disc) {
  const { view, samples, neighbours, vector, point } = disc;
  const { angles, step } = /** @type {NonNullable<View["far"]>} */ (view.far);
  const count = angles.length / view.places.length;
  const near = new Map(neighbours.map((one) => [one.sample, vector - one.angle]));
  /** @type {[number, number][]} */
  const far = [];
  angles.slice(point * count, (point + 1) * count).forEach((steps, sample) => {
    if (steps >= 0 && !near.has(sample)) far.push([sample, vector + steps * step * DEGREE]);
  });
  const [ground, colour] = [themed("disc"), themed("neighbour")];
  return {
    marks: [
      arrowsAt(samples, [...near], "vector", 0.023),
      arrowsAt(samples, far, "far-vector", 0.026),
    ],
    tint: spread(disc, 1, () => ground),
    spots: flat(disc, () => ({ colour, size: 3.2 })),
    showsVector: true,
  };
}

/** @type {(disc: Disc) => Drawing} */
function logmap(disc) {
  const scale = /** @type {Scale} */ (disc.view.scale);
  /** @type {(x: number, y: number) => number[]} */
  const hue = (x, y) => colourOf(scale, (Math.atan2(y, x) / DEGREE + 360) % 360);
  const spots = flat(disc, ({ x, y }) => ({ colour: hue(x, y), size: 4.4 }));
  const darker = spots.map(({ colour }) => colour.map((part) => 0.8 * part));
  return { marks: [members(disc, darker, 0.004)], tint: spread(disc, 2, hue), spots };
}

/** @type {(disc: Disc) => Drawing} */
function attention(disc) {
  const { excess, uniform, centres } = /** @type {Required<View>} */ (disc.view);
  const scale = /** @type {Scale} */ (disc.view.scale);
  const ratio = (/** @type {Neighbour} */ { edge }) => 1 + excess[edge] / (uniform[edge] || 0.5);
  const tint = spread(
    disc,
    disc.isGlobal ? 0 : 2,
    (_x, _y, value) => colourOf(scale, value),
    ratio,
  );
  const spots = flat(disc, (one) => ({
    colour: colourOf(scale, ratio(one)),
    size: 2.8 + 4.4 * shareOf(scale, ratio(one)),
    ...(disc.isGlobal && { x: Math.hypot(one.x, one.y), y: ratio(one), size: 3.2 }),
  }));
  const colours = spots.map((spot) => spot.colour);
  const dots = disc.isGlobal ? [] : [members(disc, colours, 0.004)];
  return { marks: [...centres[disc.point], ...dots], tint, spots };
}

/** @type {Record<string, (disc: Disc) => Drawing>} */
export const DRAWINGS = {
  gauges: () => ({ marks: [], spots: [], showsVector: true }),
  transport,
  logmap,
  attention,
};
