// Draws pictures with WebGL 2. A browser allows few contexts, so all figures share this one.

import { SHADERS } from "./shaders.js";
import { arrowsOf, capsulesOf, cornersOf, paintOf, solidOf, tintOf } from "./shapes.js";

/** @import {Lens} from "./lens.js" */
/** @import {Mark, Overlay, Picture} from "./types.js" */

/** How many of the buffers that were used last stay on the graphics card. */
const MOST_BUFFERS = 60;

export class Painter {
  /** @param {WebGL2RenderingContext} gl */
  constructor(gl) {
    this.gl = gl;
    this.surface = this.compile(SHADERS.surface);
    this.plain = this.compile(SHADERS.plain);
    this.capsule = this.compile(SHADERS.capsule);
    /** @type {Map<object, {buffer: WebGLBuffer, length: number}>} */
    this.buffers = new Map();
    gl.enable(gl.DEPTH_TEST);
  }

  /** @param {{vertex: string, fragment: string}} sources */
  compile({ vertex, fragment }) {
    const { gl } = this;
    const program = gl.createProgram();
    for (const source of [vertex, fragment]) {
      const kind = source === vertex ? gl.VERTEX_SHADER : gl.FRAGMENT_SHADER;
      const shader = /** @type {WebGLShader} */ (gl.createShader(kind));
      gl.shaderSource(shader, source);
      gl.compileShader(shader);
      gl.attachShader(program, shader);
    }
    gl.linkProgram(program);
    return program;
  }

  /**
   * Paints the picture, and copies it onto a figure's own canvas.
   * @param {Picture} picture
   * @param {Overlay} overlay
   * @param {Lens} lens
   * @param {HTMLCanvasElement} target
   */
  paint(picture, { marks, tint }, lens, target) {
    const { gl } = this;
    const { mesh } = picture;
    const { width, height } = target;
    if (gl.canvas.width !== width || gl.canvas.height !== height) {
      Object.assign(gl.canvas, { width, height });
    }
    gl.viewport(0, 0, width, height);
    gl.clear(gl.COLOR_BUFFER_BIT | gl.DEPTH_BUFFER_BIT);
    this.use(this.surface, lens);
    gl.uniform1f(gl.getUniformLocation(this.surface, "grid"), tint?.grid ?? 0);
    const corners = this.feed(mesh, () => cornersOf(mesh), 0, [3, 3]);
    this.feed(picture, () => paintOf(picture), 2, [3, 3, 3, 3]);
    if (tint) this.feed(tint, () => tintOf(mesh, tint), 6, [4, 3]);
    else gl.vertexAttrib4f(6, 0, 0, 0, 0);
    gl.drawArrays(gl.TRIANGLES, 0, corners);
    for (const mark of [...picture.marks, ...marks]) if (mark.points.length) this.mark(mark, lens);
    const context = target.getContext("2d");
    context?.clearRect(0, 0, width, height);
    context?.drawImage(gl.canvas, 0, 0);
  }

  /** @type {(mark: Mark, lens: Lens) => void} */
  mark(mark, lens) {
    const { gl } = this;
    // A compact shape is seen from closer by, so its marks are thinner.
    const thickness = Math.sqrt(lens.radius / 0.7);
    if (mark.kind === "dots" || mark.kind === "lines") {
      this.use(this.capsule, lens, 1);
      const count = this.feed(mark, () => capsulesOf(mark, thickness), 0, [3, 3, 3, 1]);
      gl.drawArraysInstanced(gl.TRIANGLE_STRIP, 0, 4, count);
    } else {
      this.use(this.plain, lens);
      const rows = () => (mark.kind === "solid" ? solidOf(mark) : arrowsOf(mark, thickness));
      gl.drawArrays(gl.TRIANGLES, 0, this.feed(mark, rows, 0, [3, 3, 3]));
    }
  }

  /**
   * @param {WebGLProgram} program
   * @param {Lens} lens
   * @param {number} divisor 1 if its inputs are for each instance, and 0 if for each vertex.
   */
  use(program, lens, divisor = 0) {
    const { gl } = this;
    gl.useProgram(program);
    gl.uniformMatrix3fv(gl.getUniformLocation(program, "axes"), false, lens.axes);
    gl.uniform3fv(gl.getUniformLocation(program, "eye"), lens.eye);
    gl.uniform4fv(gl.getUniformLocation(program, "lens"), lens.frustum);
    for (let location = 0; location < 8; location++) {
      gl.disableVertexAttribArray(location);
      gl.vertexAttribDivisor(location, divisor);
    }
  }

  /**
   * Has the inputs from `location` on read some rows, which are made once for each `key`.
   * @param {object} key
   * @param {() => Float32Array} rows
   * @param {number} location
   * @param {number[]} sizes Of the inputs.
   * @returns {number} How many rows there are.
   */
  feed(key, rows, location, sizes) {
    const { gl, buffers } = this;
    const known = buffers.get(key) ?? { buffer: gl.createBuffer(), length: 0 };
    gl.bindBuffer(gl.ARRAY_BUFFER, known.buffer);
    if (!buffers.delete(key)) {
      const numbers = rows();
      gl.bufferData(gl.ARRAY_BUFFER, numbers, gl.STATIC_DRAW);
      known.length = numbers.length;
    }
    buffers.set(key, known);
    if (buffers.size > MOST_BUFFERS) {
      const [[oldest, { buffer }]] = buffers;
      gl.deleteBuffer(buffer);
      buffers.delete(oldest);
    }
    const width = sizes.reduce((sum, size) => sum + size);
    let offset = 0;
    sizes.forEach((size, number) => {
      gl.enableVertexAttribArray(location + number);
      gl.vertexAttribPointer(location + number, size, gl.FLOAT, false, 4 * width, 4 * offset);
      offset += size;
    });
    return known.length / width;
  }
}

/** @type {Painter | null} */
let sharedPainter = null;

/** Null if the browser has no WebGL 2. A phone may take a context away, so it is then made anew. */
export function painter() {
  if (!sharedPainter || sharedPainter.gl.isContextLost()) {
    const gl = document.createElement("canvas").getContext("webgl2");
    sharedPainter = gl && new Painter(gl);
  }
  return sharedPainter;
}
