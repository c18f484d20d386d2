// A shot on screen: its pictures, captions and legend, which the reader can turn, zoom and click.

import { element } from "./dom.js";
import { Lens } from "./lens.js";
import { painter } from "./painter.js";
import { clamp, plus } from "./vectors.js";

/** @import {Camera, Overlay, Pin, Shot, Vector} from "./types.js" */

/** In pixels. A pointer that moves less has clicked. */
const CLICK_SLACK = 5;

export class Figure {
  /**
   * @param {HTMLElement} box
   * @param {Camera} camera
   * @param {boolean} takesWheel If not, the wheel scrolls the page, and zooms only with Ctrl.
   */
  constructor(box, camera, takesWheel) {
    this.box = box;
    this.home = camera;
    this.camera = camera;
    /** @type {Shot | null} */
    this.shot = null;
    /** @type {Overlay} */
    this.overlay = { marks: [] };
    /** @type {Lens | null} */
    this.lens = null;
    /** @type {[Pin, HTMLElement][]} */
    this.pins = [];
    /** @type {(point: Vector) => void} */
    this.onclick = () => {};
    this.ondraw = () => {};
    this.onmove = () => {};
    this.due = false;
    /** @type {Map<number, PointerEvent>} */
    this.pointers = new Map();
    this.travel = 0;
    this.panes = element("div", { className: "panes" });
    this.legend = element("div", { className: "legend" });
    box.append(this.panes, this.legend);
    this.listen(takesWheel);
  }

  /** @param {boolean} takesWheel */
  listen(takesWheel) {
    const { panes, pointers } = this;
    new ResizeObserver(() => this.redraw()).observe(panes);
    panes.onpointerdown = (event) => {
      if (!(event.target instanceof HTMLCanvasElement)) return;
      event.target.setPointerCapture(event.pointerId);
      pointers.set(event.pointerId, event);
      this.travel = pointers.size > 1 || event.button ? Infinity : 0;
    };
    panes.onpointermove = (event) => this.drag(event);
    panes.onpointercancel = (event) => pointers.delete(event.pointerId);
    panes.onpointerup = (event) => {
      if (!(pointers.delete(event.pointerId) && this.travel < CLICK_SLACK && this.shot)) return;
      const point = this.lens?.hit(this.shot.pictures[0].mesh, event.offsetX, event.offsetY);
      if (point) this.onclick(point);
    };
    panes.oncontextmenu = (event) => event.preventDefault();
    panes.ondblclick = () => this.move(this.home);
    panes.onwheel = (event) => {
      if (!(takesWheel || event.ctrlKey)) return;
      event.preventDefault();
      this.zoom(Math.exp(-clamp(event.deltaY * (event.ctrlKey ? 8 : 1), -120, 120) / 600));
    };
  }

  /** @param {PointerEvent} event */
  drag(event) {
    const { camera, pointers, lens } = this;
    const last = pointers.get(event.pointerId);
    if (!last || !lens) return;
    const [across, down] = [event.x - last.x, event.y - last.y];
    const other = [...pointers.values()].find((one) => one !== last);
    pointers.set(event.pointerId, event);
    this.travel += Math.hypot(across, down);
    if (this.travel < CLICK_SLACK) return;
    if (other || event.shiftKey || event.buttons > 1) {
      const [right, up] = lens.pixel;
      const share = 1 / pointers.size;
      this.move({ target: plus(plus(camera.target, right, -share * across), up, share * down) });
    } else {
      this.move({
        yaw: camera.yaw - 0.4 * across,
        pitch: clamp(camera.pitch + 0.4 * down, -89, 89),
      });
    }
    if (other) {
      const [before, now] = [last, event].map(({ x, y }) => Math.hypot(x - other.x, y - other.y));
      this.zoom(now / (before || now));
    }
  }

  /** @param {number} factor */
  zoom(factor) {
    this.move({ zoom: clamp(this.camera.zoom * factor, 0.3, 40) });
  }

  /** @param {Partial<Camera>} change */
  move(change) {
    this.camera = { ...this.camera, ...change };
    this.onmove();
    this.redraw();
  }

  /** @type {(shot: Shot, overlay?: Overlay) => void} */
  show(shot, overlay = { marks: [] }) {
    const { panes } = this;
    this.shot = shot;
    this.overlay = overlay;
    if (panes.children.length !== shot.pictures.length) {
      const pane = () => element("div", {}, element("p"), element("div", {}, element("canvas")));
      panes.replaceChildren(...shot.pictures.map(pane));
      panes.querySelector("canvas")?.after(...this.pins.map(([, button]) => button));
    }
    panes.querySelectorAll("p").forEach((caption, number) => {
      caption.innerHTML = shot.pictures[number].caption;
    });
    this.legend.innerHTML = overlay.legend ?? shot.legend;
    this.redraw();
  }

  /** Frees its pixels, while it is far from the screen. */
  hide() {
    this.shot = null;
    this.box.ariaBusy = "true";
    this.panes.replaceChildren();
  }

  redraw() {
    if (this.due) return;
    this.due = true;
    this.box.ariaBusy = "true";
    requestAnimationFrame(() => {
      this.due = false;
      if (this.shot) this.draw(this.shot);
      this.box.ariaBusy = this.shot ? "false" : "true";
    });
  }

  /** @param {Shot} shot */
  draw(shot) {
    const brush = painter();
    if (!brush) {
      this.legend.textContent = "This browser has no WebGL 2, so it cannot draw the surface.";
      return;
    }
    this.panes.querySelectorAll("canvas").forEach((canvas, number) => {
      const [width, height] = [canvas.clientWidth, canvas.clientHeight];
      if (!width || !height) return;
      const density = Math.min(devicePixelRatio, 2);
      canvas.width = Math.round(width * density);
      canvas.height = Math.round(height * density);
      this.lens = new Lens(this.camera, shot, width, height);
      brush.paint(shot.pictures[number], this.overlay, this.lens, canvas);
    });
    for (const [{ point, normal }, button] of this.pins) {
      const [x, y] = this.lens?.project(point) ?? [0, 0];
      button.classList.toggle("behind", !this.lens?.faces(point, normal));
      button.style.translate = `${x}px ${y}px`;
    }
    this.ondraw();
  }
}
