// Turns a picture and its marks into the rows of numbers that the shaders read.

import { remembering, summed } from "./pack.js";
import { cross, plus, rowOf, times, UNIT, unit } from "./vectors.js";

/** @import {Arrows, Dots, Lines, Mesh, Picture, Solid, Tint, Vector} from "./types.js" */

export const facesOf = remembering((/** @type {Mesh} */ mesh) => summed(mesh.faceSteps, 3));

/** For each corner of each triangle: its position and its normal. */
export const cornersOf = remembering((/** @type {Mesh} */ mesh) =>
  shaded(mesh.vertices, facesOf(mesh), mesh.smooth),
);

/** @type {(vertices: number[], faces: ArrayLike<number>, smooth: boolean) => Float32Array} */
function shaded(vertices, faces, smooth) {
  const normals = new Float32Array(smooth ? vertices.length : 3 * faces.length);
  for (let face = 0; face < faces.length; face += 3) {
    const [a, b, c] = [0, 1, 2].map((corner) => rowOf(vertices, faces[face + corner]));
    const normal = cross(plus(b, a, -1), plus(c, a, -1));
    for (let corner = face; corner < face + 3; corner++) {
      const row = smooth ? faces[corner] : corner;
      normals.set(plus(rowOf(normals, row), normal), 3 * row);
    }
  }
  const rows = new Float32Array(6 * faces.length);
  for (let corner = 0; corner < faces.length; corner++) {
    rows.set(rowOf(vertices, faces[corner], UNIT), 6 * corner);
    rows.set(unit(rowOf(normals, smooth ? faces[corner] : corner)), 6 * corner + 3);
  }
  return rows;
}

/** @type {(colours: number[], row: number) => Vector} */
const colourAt = (colours, row) => rowOf(colours, colours.length > 3 ? row : 0, 255);

/**
 * For each corner: three colours, and a weight for each. The heaviest colour is drawn, so a border
 * runs where the weights cross. To blend, a corner gives its own colour three times.
 * @param {Picture} picture
 */
export function paintOf({ mesh, colours, margins, faceColours }) {
  const faces = facesOf(mesh);
  const rows = new Float32Array(12 * faces.length);
  for (let corner = 0; corner < faces.length; corner++) {
    const first = corner - (corner % 3);
    for (let other = 0; other < 3; other++) {
      const vertex = faces[margins ? first + other : corner];
      const colour = faceColours ? colourAt(faceColours, first / 3) : colourAt(colours, vertex);
      rows.set(colour, 12 * corner + 3 * other);
    }
    rows[12 * corner + 9 + (corner % 3)] = margins ? margins[faces[corner]] : 1;
  }
  return rows;
}

/** @type {(mesh: Mesh, tint: Tint) => Float32Array} */
export function tintOf(mesh, { colours, places }) {
  const faces = facesOf(mesh);
  const rows = new Float32Array(7 * faces.length);
  faces.forEach((vertex, corner) => {
    rows.set(colours.subarray(4 * vertex, 4 * vertex + 4), 7 * corner);
    rows.set(places.subarray(3 * vertex, 3 * vertex + 3), 7 * corner + 4);
  });
  return rows;
}

/** @type {(mark: Solid) => Float32Array} For each corner: a position, a normal and a colour. */
export function solidOf({ points, faces, colour }) {
  const corners = shaded(points, faces, false);
  const row = (/** @type {number} */ corner) => corners.subarray(6 * corner, 6 * corner + 6);
  return Float32Array.from(faces.flatMap((_, corner) => [...row(corner), ...colourAt(colour, 0)]));
}

/**
 * The same, with no normal, as arrows are not lit. An outline is a wider arrow just underneath.
 * @type {(mark: Arrows, thickness: number) => Float32Array}
 */
export function arrowsOf(mark, thickness) {
  const radius = thickness * mark.radius;
  /** @type {[number[], number][]} */
  const layers = [[mark.colour, 0]];
  if (mark.outline) layers.push([mark.outline, 0.4 * radius]);
  const rows = [];
  for (let row = 0; row < mark.points.length / 3; row++) {
    const vector = rowOf(mark.vectors, row, UNIT);
    const [length, ahead] = [Math.hypot(...vector), unit(vector)];
    const normal = unit(rowOf(mark.normals, row));
    const [left, neck] = [cross(normal, ahead), length - Math.min(6 * radius, 0.45 * length)];
    for (const [colour, margin] of layers) {
      const [shaft, barb] = [radius + margin, 2.8 * radius + 2 * margin];
      const along = [-margin, -margin, neck, neck, neck - margin, neck - margin];
      const across = [shaft, -shaft, -shaft, shaft, barb, -barb, 0];
      along.push(length + 2.4 * margin);
      const base = plus(rowOf(mark.points, row, UNIT), normal, -0.5 * margin);
      for (const corner of [0, 1, 2, 0, 2, 3, 4, 5, 6]) {
        const point = plus(plus(base, ahead, along[corner]), left, across[corner]);
        rows.push(...point, ...times(normal, 0), ...colourAt(colour, 0));
      }
    }
  }
  return Float32Array.from(rows);
}

/**
 * For each dot or piece of a line: its two ends, its colour and its radius.
 * @type {(mark: Dots | Lines, thickness: number) => Float32Array}
 */
export function capsulesOf(mark, thickness) {
  const ends = mark.kind === "lines" ? summed(mark.edgeSteps, 2) : null;
  const count = ends ? ends.length / 2 : mark.points.length / 3;
  const rows = new Float32Array(10 * count);
  for (let row = 0; row < count; row++) {
    const [start, end] = ends ? ends.subarray(2 * row, 2 * row + 2) : [row, row];
    const points = [...rowOf(mark.points, start, UNIT), ...rowOf(mark.points, end, UNIT)];
    rows.set([...points, ...colourAt(mark.colour, row), thickness * mark.radius], 10 * row);
  }
  return rows;
}
