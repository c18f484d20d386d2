// The page of one mesh: its tabs, the selection, the panel, and the address that names them.

import { dotsAt, frameOf, neighboursOf } from "./disc.js";
import { element, fact, find, newestOnly, showControls, themed } from "./dom.js";
import { Figure } from "./figure.js";
import { piece } from "./pack.js";
import { discPlot, distancePlot } from "./plots.js";
import { applied, DEGREE, plus, rowOf, UNIT } from "./vectors.js";
import { DRAWINGS } from "./views.js";

/** @import {Neighbour} from "./disc.js" */
/** @import {Camera, DistanceAxis, Html, Samples, Variant, View} from "./types.js" */

/**
 * Numbers that stand for pieces are opened when they are needed.
 * @type {{view: string, sample: number, camera: Camera, samples: Samples, vector: number,
 *   answers: number, maps: number[], tests: number[], views: Record<string, number>,
 *   attention?: {layer: number, head: number, distancePlot: DistanceAxis,
 *     layers: {name: string, coarse: boolean, global: boolean, heads: number[]}[]}}}
 */
const PAGE = await piece();
const ANSWER = "segmentation";
const LAYERS = PAGE.attention?.layers ?? [];
const TABS = [...find("nav").querySelectorAll("button")];

const state = {
  view: PAGE.view,
  sample: PAGE.sample,
  layer: PAGE.attention?.layer ?? 0,
  head: PAGE.attention?.head ?? 0,
  map: 0,
  test: 0,
  /** @type {number | null} The row that was clicked in the flat plot. */
  neighbour: null,
};
const figure = new Figure(find("#figure"), PAGE.camera, true);

/** @param {Partial<typeof state>} change */
function update(change) {
  Object.assign(state, { neighbour: null }, change);
  writeAddress();
  refresh();
}

function writeAddress() {
  const { view, sample, layer, head } = state;
  const { yaw, pitch, zoom, target } = figure.camera;
  const camera = [yaw, pitch, zoom, ...target].map((part) => Number(part.toFixed(3)));
  const named = {
    view,
    sample,
    ...(view === "attention" && { layer, head }),
    ...(figure.camera !== PAGE.camera && { camera }),
  };
  const address = Object.entries(named).map((entry) => entry.join("="));
  // A notebook's frame has no address of its own.
  if (location.protocol !== "about:") history.replaceState(null, "", `#${address.join("&")}`);
}

/** What the address names but the page does not have is passed over. */
function followAddress() {
  const named = new URLSearchParams(location.hash.slice(1));
  /** @type {(name: "sample" | "layer" | "head", count: number) => void} */
  const take = (name, count) => {
    const text = named.get(name) ?? "";
    if (/^\d+$/.test(text) && Number(text) < count) state[name] = Number(text);
    if (state[name] >= count) state[name] = 0;
  };
  state.view =
    TABS.find((tab) => tab.dataset.view === named.get("view"))?.dataset.view ?? state.view;
  take("sample", PAGE.samples.vertex.length);
  take("layer", LAYERS.length);
  take("head", LAYERS[state.layer]?.heads.length ?? 0);
  const [yaw, pitch, zoom, ...target] = (named.get("camera") ?? "").split(",").map(Number);
  if (target.length === 3 && zoom > 0 && [yaw, pitch, zoom, ...target].every(Number.isFinite)) {
    figure.move({ yaw, pitch, zoom, target });
  }
  // The address is written anew, so that it says what is shown.
  update({ test: 0 });
}

const refresh = newestOnly(async () => {
  find("#figure").ariaBusy = "true";
  const { view, layer, head, map, test } = state;
  const number = view === "attention" ? LAYERS[layer].heads[head] : PAGE.views[view];
  /** @type {[Html[][], Variant, any]} */
  const [answers, tested, shown] = await Promise.all([
    piece(PAGE.answers),
    piece(PAGE.tests[test]),
    piece(view === ANSWER ? PAGE.maps[map] : number),
  ]);
  return () => {
    for (const tab of TABS) {
      tab.ariaPressed = String(tab.dataset.view === view);
      if (tab.dataset.view === view) find("#why").textContent = tab.dataset.why ?? "";
    }
    const reset = {
      label: "Reset  (0)",
      tip: "Back to the frames and the pose as loaded.",
      go: [0],
    };
    const tests = [...tested.controls, ...(test ? [reset] : [])];
    showControls(find("#tests"), tests, (next) => update({ view: ANSWER, test: next }));
    find("#outcome").innerHTML = tested.panel.join("");
    find("#symmetry").hidden = view !== ANSWER;
    find("#selection").hidden = test > 0;
    find("#vertex").textContent = `Vertex ${PAGE.samples.vertex[state.sample]}`;
    const [summary, rest] = answers[state.sample];
    find("#answer").innerHTML = view === ANSWER ? summary + rest : summary;
    for (const id of ["#heads", "#flat", "#chosen", "#facts"]) find(id).replaceChildren();
    figure.ondraw = () => {};
    if (view === ANSWER) showAnswer(test ? tested : shown);
    else showView(shown);
  };
});

const selected = () => dotsAt(PAGE.samples, [state.sample], themed("marker"), 0.008, 0.009);

/** @param {Variant} shot */
function showAnswer(shot) {
  showControls(find("#controls"), state.test ? [] : shot.controls, (map) => update({ map }));
  figure.show(shot, { marks: state.test ? [] : [selected()] });
}

/** @param {View} view */
function showView(view) {
  const { samples, vector } = PAGE;
  const layer = state.view === "attention" ? LAYERS[state.layer] : null;
  const { level, shot } = view;
  const point = layer?.coarse ? samples.parent[state.sample] : state.sample;
  const [neighbours, place] = [neighboursOf(level, point), view.places[point]];
  const [mesh, isGlobal] = [shot.pictures[0].mesh, layer?.global ?? false];
  const disc = { view, mesh, samples, level, point, neighbours, vector, isGlobal };
  const { marks, tint, spots, showsVector } = DRAWINGS[state.view](disc);
  const chosen = state.neighbour === null ? null : neighbours[state.neighbour];
  if (chosen) {
    marks.push(dotsAt(samples, [chosen.sample], themed("flipped"), 0.008, 0.008));
    find("#chosen").append(...factsOf(chosen, view));
  }
  figure.show(shot, { marks: [...marks, ...place.marks, selected()], tint, legend: place.legend });
  showControls(find("#controls"), [], () => {});
  if (layer) find("#heads").append(...mapOfHeads());
  find("#facts").innerHTML = chosen && !layer ? "" : place.facts;

  const whose = level.sample[point] === state.sample ? "" : "its parent, ";
  const from = `Weights from ${whose}vertex ${samples.vertex[level.sample[point]]}`;
  const choose = (/** @type {number} */ neighbour) => update({ neighbour });
  // A disc lies as it does on the mesh, so it is drawn anew as the mesh is turned.
  figure.ondraw = () => {
    const [first, second] = frameOf(samples, level.sample[point]).map((axis) =>
      applied(figure.lens?.axes ?? [], axis),
    );
    const turn = Math.atan2(first[1] - second[0], first[0] + second[1]);
    const axes = PAGE.attention?.distancePlot;
    const plot =
      isGlobal && axes
        ? distancePlot(spots, { ...axes, radius: level.radius }, state.neighbour, choose)
        : discPlot(spots, { turn, vector: showsVector ? vector : null }, state.neighbour, choose);
    find("#flat").innerHTML = view.heading ?? "";
    if (layer) find("#flat").append(element("p", { className: "heading" }, from));
    find("#flat").append(plot);
  };
}

/** @type {(neighbour: Neighbour, view: View) => HTMLElement[]} */
function factsOf({ sample, edge, x, y, angle }, { excess, uniform }) {
  const rows = [
    element("p", { className: "heading" }, `Clicked: vertex ${PAGE.samples.vertex[sample]}`),
    fact("Log map u", `(${x.toFixed(3)}, ${y.toFixed(3)})`),
    fact("Network's angle θ", `${(angle / DEGREE).toFixed(1)}°`),
  ];
  if (!excess || !uniform) return rows;
  const [own, usual] = [uniform[edge] + excess[edge], uniform[edge]].map((x) =>
    (x / 1e4).toFixed(4),
  );
  return [...rows, fact("Weight α", `${own}  (uniform: ${usual})`)];
}

/** A column for each layer, and a row for each head. */
function mapOfHeads() {
  const most = Math.max(...LAYERS.map(({ heads }) => heads.length));
  const numbers = (/** @type {number} */ count) => [...Array(count).keys()];
  const rows = ["Layer", ...numbers(most).map((head) => `Head ${head}`)];
  const names = element("div", {}, ...rows.map((text) => element("span", {}, text)));
  const columns = LAYERS.map(({ name, heads, coarse, global }, layer) => {
    const label = LAYERS.length > 12 && layer % 2 ? "" : String(layer);
    const kind = global ? "global" : coarse ? "coarse" : "fine";
    const buttons = heads.map((_, head) => {
      const ariaPressed = String(layer === state.layer && head === state.head);
      const title = `Layer ${layer} (${name}, ${kind}), head ${head}`;
      const onclick = () => update({ layer, head });
      return element("button", { ariaPressed, title, ariaLabel: title, className: kind, onclick });
    });
    return element("div", {}, element("span", {}, label), ...buttons);
  });
  return [names, ...columns];
}

// Of samples that are about as near, one on the side that was clicked wins.
figure.onclick = (/** @type {number[]} */ point) => {
  const gaps = PAGE.samples.vertex.map((_, sample) => {
    const position = rowOf(PAGE.samples.positions, sample, UNIT);
    const seen = figure.lens?.faces(position, frameOf(PAGE.samples, sample)[2]);
    return Math.hypot(...plus(position, point, -1)) + (seen ? 0 : 0.02);
  });
  update({ sample: gaps.indexOf(Math.min(...gaps)), test: 0 });
};
// Browsers limit how often an address may change, so it waits for the camera to rest.
let resting = 0;
figure.onmove = () => {
  clearTimeout(resting);
  resting = setTimeout(writeAddress, 200);
};
for (const tab of TABS) tab.onclick = () => update({ view: tab.dataset.view, test: 0 });
// A test's button names its key, as in the window.
addEventListener("keydown", ({ key, ctrlKey, metaKey, altKey }) => {
  const named = (/** @type {Element} */ one) => one.textContent?.endsWith(`(${key.toUpperCase()})`);
  if (!(ctrlKey || metaKey || altKey))
    [...find("#tests").querySelectorAll("button")].find(named)?.click();
});
addEventListener("hashchange", followAddress);
followAddress();
