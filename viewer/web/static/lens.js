// A camera in a figure: where things land on screen, and what lies under the pointer.

import { facesOf } from "./shapes.js";
import { applied, cross, DEGREE, dot, plus, rowOf, UNIT, unapplied } from "./vectors.js";

/** @import {Camera, Mesh, Shot, Vector} from "./types.js" */

const FIELD_OF_VIEW = 30 * DEGREE;

/** It works in the mesh's own coordinates, so a shot's rotation turns the lens the other way. */
export class Lens {
  /**
   * @param {Camera} camera
   * @param {Shot} shot
   * @param {number} width
   * @param {number} height
   */
  constructor(camera, { rotation, middle, radius, fit }, width, height) {
    const [yaw, pitch] = [camera.yaw * DEGREE, camera.pitch * DEGREE];
    const right = [Math.cos(yaw), 0, -Math.sin(yaw)];
    const back = [
      Math.sin(yaw) * Math.cos(pitch),
      Math.sin(pitch),
      Math.cos(yaw) * Math.cos(pitch),
    ];
    const upright = [right, cross(back, right), back].map((axis) => unapplied(camera.up, axis));
    const room = fit
      ? (0.495 * Math.min(height, (0.95 * width * radius) / fit.girth)) / fit.reach
      : 0.46 * Math.min(width, height);
    this.size = [width, height];
    this.radius = radius;
    this.focal = height / 2 / Math.tan(FIELD_OF_VIEW / 2);
    const distance = (radius * Math.hypot(this.focal / room, 1)) / camera.zoom;
    /** Right and up on screen, as the camera's target counts, for one pixel each. */
    this.pixel = upright.map((axis) => axis.map((part) => (part * distance) / this.focal));
    /** Right, up and towards the eye. */
    this.axes = upright.flatMap((axis) => unapplied(rotation, axis));
    this.eye = plus(middle, unapplied(rotation, plus(camera.target, upright[2], distance)));
    const planes = [Math.max(distance - 3 * radius, distance / 20), distance + 3 * radius];
    this.frustum = [(2 * this.focal) / width, (2 * this.focal) / height, ...planes];
  }

  /** @param {Vector} point */
  project(point) {
    const [x, y, z] = applied(this.axes, plus(point, this.eye, -1));
    return [this.size[0] / 2 - (this.focal * x) / z, this.size[1] / 2 + (this.focal * y) / z];
  }

  /** @type {(point: Vector, normal: Vector) => boolean} */
  faces(point, normal) {
    return dot(plus(this.eye, point, -1), normal) > 0;
  }

  /** @type {(mesh: Mesh, x: number, y: number) => Vector | null} The point under a pixel. */
  hit(mesh, x, y) {
    const ray = unapplied(this.axes, [x - this.size[0] / 2, this.size[1] / 2 - y, -this.focal]);
    const faces = facesOf(mesh);
    const corner = (/** @type {number} */ place) =>
      plus(rowOf(mesh.vertices, faces[place], UNIT), this.eye, -1);
    let nearest = Infinity;
    for (let face = 0; face < faces.length; face += 3) {
      const [a, b, c] = [corner(face), corner(face + 1), corner(face + 2)];
      const sides = [dot(ray, cross(a, b)), dot(ray, cross(b, c)), dot(ray, cross(c, a))];
      if (Math.min(...sides) < 0 && Math.max(...sides) > 0) continue;
      const along = dot(a, cross(b, c)) / (sides[0] + sides[1] + sides[2]);
      if (along > 0 && along < nearest) nearest = along;
    }
    return nearest < Infinity ? plus(this.eye, ray, nearest) : null;
  }
}
