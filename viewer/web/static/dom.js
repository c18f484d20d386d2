// Elements, and the controls that lead from one shot to another.

/** @import {Control} from "./types.js" */

/**
 * Its children, if they are strings, stay text.
 * @template {keyof HTMLElementTagNameMap} Name
 * @param {Name} name
 * @param {Partial<HTMLElementTagNameMap[Name]>} properties
 * @param {(Node | string)[]} children
 */
export function element(name, properties = {}, ...children) {
  const made = document.createElement(name);
  Object.assign(made, properties);
  /** @type {HTMLElement} */ (made).append(...children);
  return made;
}

/** @type {(selector: string, within?: ParentNode) => HTMLElement} One that the page has. */
export const find = (selector, within = document) =>
  /** @type {HTMLElement} */ (within.querySelector(selector));

/** @type {(name: string, value: string) => HTMLElement} */
export const fact = (name, value) =>
  element("p", { className: "fact" }, element("span", {}, name), element("span", {}, value));

/** @type {(name: string) => number[]} One of the theme's colours, from 0 to 255. */
export function themed(name) {
  const code = getComputedStyle(document.body).getPropertyValue(`--${name}`);
  return [1, 3, 5].map((place) => Number.parseInt(code.slice(place, place + 2), 16));
}

/**
 * Elements that are there already stay, so that a drag or the keyboard's focus goes on.
 * @param {HTMLElement} box
 * @param {Control[]} controls
 * @param {(shot: number) => void} go
 */
export function showControls(box, controls, go) {
  const kinds = controls.map((control) => control.go.length).join();
  if (box.dataset.kinds !== kinds) {
    box.dataset.kinds = kinds;
    box.replaceChildren(...controls.map(newControl));
  }
  controls.forEach((control, number) => {
    const made = /** @type {HTMLElement} */ (box.children[number]);
    const slider = made.querySelector("input");
    made.title = control.tip;
    if (slider) {
      find("span", made).textContent = control.label;
      find("output", made).textContent = control.shown ?? "";
      slider.value = String(control.at);
      slider.oninput = () => go(control.go[slider.valueAsNumber]);
    } else {
      made.textContent = control.label;
      made.ariaPressed = control.chosen ? "true" : null;
      made.onclick = () => go(control.go[0]);
    }
  });
}

/** @param {Control} control */
function newControl({ at, go }) {
  if (at === undefined) return element("button");
  const slider = element("input", { type: "range", max: String(go.length - 1) });
  return element("label", { className: "slider" }, element("span"), element("output"), slider);
}

/**
 * Wraps a function that waits for data, so that only its newest call goes on to show anything.
 * @template {unknown[]} Arguments
 * @param {(...given: Arguments) => Promise<() => void>} prepare Returns what shows its result.
 * @returns {(...given: Arguments) => Promise<void>}
 */
export function newestOnly(prepare) {
  let calls = 0;
  return async (...given) => {
    const call = ++calls;
    const show = await prepare(...given);
    if (call === calls) show();
  };
}
