// One point's neighbourhood, read from the graph's edges, and how it is drawn on the surface.

import { themed } from "./dom.js";
import { remembering, summed } from "./pack.js";
import { clamp, DEGREE, dot, plus, rowOf, times, UNIT } from "./vectors.js";

/** @import {Arrows, Dots, Level, Mesh, Samples, Scale, Tint, Vector} from "./types.js" */

/**
 * @typedef {object} Neighbour
 * @property {number} edge
 * @property {number} point
 * @property {number} sample
 * @property {number} x With `y`, its log map.
 * @property {number} y
 * @property {number} angle Of transport, in radians.
 */

const indexOf = remembering((/** @type {Level} */ level) => ({
  ends: summed(level.counts),
  neighbours: summed(level.neighbourSteps),
  lifted: summed(level.liftSteps),
}));

/** @type {(level: Level, point: number) => Neighbour[]} */
export function neighboursOf(level, point) {
  const { ends, neighbours } = indexOf(level);
  return Array.from({ length: level.counts[point] }, (_, row) => {
    const edge = ends[point] - level.counts[point] + row;
    const [x, y] = [level.x[edge] / 1000, level.y[edge] / 1000];
    const angle = (level.angle[edge] / 10) * DEGREE;
    return { edge, point: neighbours[edge], sample: level.sample[neighbours[edge]], x, y, angle };
  });
}

/** @type {(scale: Scale, value: number) => number} How far along the colour bar it lies. */
export function shareOf({ low, high, logarithmic }, value) {
  const within = clamp(value, low, high);
  return logarithmic
    ? Math.log(within / low) / Math.log(high / low)
    : (within - low) / (high - low);
}

/** @type {(scale: Scale, value: number) => number[]} */
export function colourOf(scale, value) {
  const last = scale.stops.length / 3 - 1;
  const place = shareOf(scale, value) * last;
  const stop = Math.min(Math.floor(place), last - 1);
  const [before, after] = [rowOf(scale.stops, stop), rowOf(scale.stops, stop + 1)];
  return plus(before, plus(after, before, -1), place - stop);
}

/** @type {(samples: Samples, sample: number) => Vector[]} Its e₁, e₂ and normal. */
export const frameOf = (samples, sample) =>
  [0, 1, 2].map((axis) => rowOf(samples.frames, 3 * sample + axis, 1000));

/** @type {(samples: Samples, sample: number, height: number) => Vector} */
const above = (samples, sample, height) =>
  plus(rowOf(samples.positions, sample), frameOf(samples, sample)[2], height * UNIT);

/** @type {(samples: Samples, at: number[], colour: number[], radius: number, height?: number) => Dots} */
export function dotsAt(samples, at, colour, radius, height = 0) {
  const points = at.flatMap((sample) => above(samples, sample, height));
  return { kind: "dots", points, colour, radius };
}

/**
 * @param {Samples} samples
 * @param {[number, number][]} at Each arrow's sample, and its angle from e₁ there.
 * @param {string} colour
 * @param {number} length
 * @returns {Arrows}
 */
export function arrowsAt(samples, at, colour, length) {
  const vectors = at.flatMap(([sample, angle]) => {
    const [first, second] = frameOf(samples, sample);
    return times(plus(times(first, Math.cos(angle)), second, Math.sin(angle)), length * UNIT);
  });
  return {
    kind: "arrows",
    points: at.flatMap(([sample]) => above(samples, sample, 0.003)),
    vectors,
    normals: at.flatMap(([sample]) => frameOf(samples, sample)[2]),
    colour: themed(colour),
    outline: null,
    radius: 0.06 * length,
  };
}

/**
 * Spreads the neighbours' values and log maps over the vertices between them.
 * @param {{mesh: Mesh, samples: Samples, level: Level, neighbours: Neighbour[]}} disc
 * @param {number} grid As in a `Tint`.
 * @param {(x: number, y: number, value: number) => number[]} colour
 * @param {(neighbour: Neighbour) => number} value
 * @returns {Tint}
 */
export function spread({ mesh, samples, level, neighbours }, grid, colour, value = () => 0) {
  const members = new Map(neighbours.map((one) => [one.point, one]));
  const [count, { lifted }] = [level.liftCounts.length, indexOf(level)];
  const [colours, places] = [new Float32Array(4 * count), new Float32Array(3 * count).fill(1.2)];
  for (let vertex = 0, entry = 0; vertex < count; vertex++) {
    let [x, y, distance, sum, total] = [0, 0, 0, 0, 0];
    for (const end = entry + level.liftCounts[vertex]; entry < end; entry++) {
      const one = members.get(lifted[entry]);
      if (!one) continue;
      // The step from the neighbour to the vertex, carried into the centre's frame.
      const step = plus(rowOf(mesh.vertices, vertex), rowOf(samples.positions, one.sample), -1);
      const [a, b] = frameOf(samples, one.sample).map((axis) => dot(step, axis) / UNIT);
      const [cos, sin] = [Math.cos(one.angle), Math.sin(one.angle)];
      const [across, up] = [one.x + cos * a - sin * b, one.y + sin * a + cos * b];
      const weight = level.liftWeights[entry] + 0.1;
      x += weight * across;
      y += weight * up;
      distance += weight * Math.hypot(across, up);
      sum += weight * value(one);
      total += weight;
    }
    if (!total) continue;
    colours.set([...times(colour(x, y, sum / total), 1 / 255), 1], 4 * vertex);
    places.set(times([x, y, distance], 1 / (total * level.radius)), 3 * vertex);
  }
  return { colours, places, grid };
}
