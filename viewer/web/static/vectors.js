// Vectors of three numbers, and matrices of nine, by rows.

/** @import {Vector} from "./types.js" */

/** As in `viewer/web/shots.py`. */
export const UNIT = 5000;
export const DEGREE = Math.PI / 180;

/** @type {(list: ArrayLike<number>, row: number, divisor?: number) => Vector} */
export const rowOf = (list, row, divisor = 1) => [
  list[3 * row] / divisor,
  list[3 * row + 1] / divisor,
  list[3 * row + 2] / divisor,
];

/** @type {(a: Vector, b: Vector, factor?: number) => Vector} */
export const plus = (a, b, factor = 1) => [
  a[0] + factor * b[0],
  a[1] + factor * b[1],
  a[2] + factor * b[2],
];

/** @type {(a: Vector, factor: number) => Vector} */
export const times = (a, factor) => [a[0] * factor, a[1] * factor, a[2] * factor];

/** @type {(a: Vector, b: Vector) => number} */
export const dot = (a, b) => a[0] * b[0] + a[1] * b[1] + a[2] * b[2];

/** @type {(a: Vector, b: Vector) => Vector} */
export const cross = (a, b) => [
  a[1] * b[2] - a[2] * b[1],
  a[2] * b[0] - a[0] * b[2],
  a[0] * b[1] - a[1] * b[0],
];

/** @type {(a: Vector) => Vector} */
export const unit = (a) => times(a, 1 / (Math.hypot(...a) || 1));

/** @type {(matrix: number[], a: Vector) => Vector} */
export const applied = (matrix, a) => [0, 1, 2].map((row) => dot(rowOf(matrix, row), a));

/** @type {(matrix: number[], a: Vector) => Vector} The same for the inverse of a rotation. */
export const unapplied = (matrix, a) =>
  plus(plus(times(rowOf(matrix, 0), a[0]), rowOf(matrix, 1), a[1]), rowOf(matrix, 2), a[2]);

/** @type {(value: number, low: number, high: number) => number} */
export const clamp = (value, low, high) => Math.min(Math.max(value, low), high);
