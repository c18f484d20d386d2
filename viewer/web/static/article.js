// The course's page: each step's figure comes to life as it nears the screen.

import { element, find, newestOnly, showControls } from "./dom.js";
import { Figure } from "./figure.js";
import { piece } from "./pack.js";

/** @import {Camera, Html, Pin, Variant} from "./types.js" */

/**
 * @typedef {{shots: number[], solution: number, camera: Camera, pins: Pin[]}} Recording
 * @typedef {Variant & {equations: Html, done: boolean, feedback: Html}} Moment
 */

/** @type {Record<string, number>} The piece of each step, by its section's id. */
const RECORDINGS = await piece();

/** @type {(box: HTMLElement, equations: Html) => void} Each is made smaller until it fits. */
function showEquations(box, equations) {
  box.innerHTML = equations;
  for (const line of box.querySelectorAll("math")) {
    const share = (box.clientWidth - 24) / line.getBoundingClientRect().width;
    if (share < 1) line.style.fontSize = `${Math.max(share, 0.5)}em`;
  }
}

class Step {
  /**
   * @param {HTMLElement} section
   * @param {Recording} recording
   */
  constructor(section, recording) {
    this.section = section;
    this.recording = recording;
    this.figure = new Figure(find(".surface", section), recording.camera, false);
    this.number = 0;
    /** @type {Moment | null} */
    this.moment = null;
    this.checkButton = section.querySelector(".check");
    this.checkButton?.addEventListener("click", () => this.check());
    find(".show", section).onclick = () => this.solve("Here is the answer.");
    find(".again", section).onclick = () => {
      find(".result", section).hidden = true;
      this.figure.move(recording.camera);
      this.go(0);
    };
    this.figure.pins = recording.pins.map((pin, number) => {
      const onclick = () => this.go(this.moment?.controls[number].go[0] ?? 0);
      return [pin, element("button", { className: "pin", onclick }, pin.letter)];
    });
    /** Shows a shot, with a word on the reader's answer. */
    this.go = newestOnly(
      async (/** @type {number} */ number, /** @type {string} */ verdict = "") => {
        this.number = number;
        this.figure.box.ariaBusy = "true";
        const moment = await piece(recording.shots[number]);
        return () => this.show(moment, verdict);
      },
    );
  }

  /** @type {(moment: Moment, verdict: string) => void} */
  show(moment, verdict) {
    const { section, number } = this;
    this.moment = moment;
    this.figure.show(moment);
    find(".panel", section).innerHTML = moment.panel.join("");
    showEquations(find(".equations", section), moment.equations);
    showControls(find(".controls", section), moment.controls, (next) => this.go(next));
    this.figure.pins.forEach(([, button], place) => {
      button.ariaPressed = String(moment.controls[place].chosen);
    });
    // A task counts as soon as it is done, and an answer only once it is checked.
    const result = find(".result", section);
    if (this.checkButton) {
      this.say(verdict, true);
      result.hidden = !verdict;
    } else if (verdict || (moment.done && number > 0)) result.hidden = false;
  }

  /** @type {(words: Html, right: boolean) => void} */
  say(words, right) {
    const feedback = find(".feedback", this.section);
    feedback.innerHTML = words;
    feedback.classList.toggle("right", right);
  }

  check() {
    if (this.moment?.done) this.solve("Right!");
    else this.say(this.moment?.feedback ?? "", false);
  }

  /** @param {string} verdict */
  solve(verdict) {
    this.go(this.recording.solution, verdict);
  }

  /** @param {boolean} near Whether it is on the screen, or soon may be. */
  approach(near) {
    if (!near) this.figure.hide();
    else if (this.moment) this.figure.show(this.moment);
    else this.go(this.number);
  }
}

for (const section of document.querySelectorAll("section")) {
  /** @type {Promise<Step> | null} */
  let step = null;
  /** @param {IntersectionObserverEntry[]} entries */
  const watch = async (entries) => {
    const near = entries[entries.length - 1].isIntersecting;
    if (near) step ??= piece(RECORDINGS[section.id]).then((found) => new Step(section, found));
    (await step)?.approach(near);
  };
  new IntersectionObserver(watch, { rootMargin: "50% 0px" }).observe(section);
}
