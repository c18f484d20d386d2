// The data that `viewer/web` writes. Lists of points, vectors and colours are flat, three numbers
// for each. Lengths count in 1 / UNIT, colours from 0 to 255, and all `Html` is escaped already.

/**
 * @typedef {string} Html
 * @typedef {number[]} Vector
 *
 * @typedef {object} Mesh
 * @property {number[]} vertices
 * @property {number[]} faceSteps Each corner's vertex, less that of the face before.
 * @property {boolean} smooth
 *
 * @typedef {{points: number[], colour: number[]}} Placed One colour, or one for each point.
 * @typedef {Placed & {kind: "dots", radius: number}} Dots
 * @typedef {Placed & {kind: "lines", radius: number, edgeSteps: number[]}} Lines
 * @typedef {Placed & {kind: "solid", faces: number[]}} Solid
 * @typedef {Placed & {kind: "arrows", radius: number, vectors: number[], normals: number[],
 *   outline: number[] | null}} Arrows
 * @typedef {Dots | Lines | Solid | Arrows} Mark
 *
 * @typedef {object} Tint What a neighbourhood paints over the surface.
 * @property {Float32Array} colours For each vertex: a colour from 0 to 1, and how much it covers.
 * @property {Float32Array} places For each: its log map and its distance, over the disc's radius.
 * @property {number} grid 0 for no lines, 1 for the disc's rim, and 2 for its polar grid too.
 *
 * @typedef {object} Picture
 * @property {Mesh} mesh
 * @property {number[]} colours Of each vertex, or one for all.
 * @property {number[] | null} margins With these, colours meet in a line instead of blending.
 * @property {number[] | null} faceColours In place of `colours`.
 * @property {Mark[]} marks
 * @property {Html} caption
 *
 * @typedef {{marks: Mark[], tint?: Tint, legend?: Html}} Overlay What the selection adds.
 *
 * @typedef {object} Control A button leads to one shot, and a slider to one for each stop.
 * @property {string} label
 * @property {string} tip
 * @property {number[]} go
 * @property {boolean} [chosen]
 * @property {number} [at] A slider's stop.
 * @property {string} [shown] A slider's value.
 *
 * @typedef {object} Shot All that is on screen at one time.
 * @property {Picture[]} pictures One, or two side by side.
 * @property {Html} legend
 * @property {number[]} rotation A matrix by rows, about the `middle`.
 * @property {Vector} middle
 * @property {number} radius
 * @property {{girth: number, reach: number}} [fit] For filling the room more closely.
 *
 * @typedef {Shot & {controls: Control[], panel: Html[]}} Variant
 *
 * @typedef {object} Camera A turntable, as in the window.
 * @property {Vector} target
 * @property {number} yaw
 * @property {number} pitch
 * @property {number} zoom
 * @property {number[]} up The rotation that turns the mesh's up axis into y.
 *
 * @typedef {{letter: string, point: Vector, normal: Vector}} Pin A place to choose as an answer.
 * @typedef {{low: number, high: number, logarithmic: boolean, stops: number[]}} Scale
 *
 * @typedef {object} Samples
 * @property {number[]} positions
 * @property {number[]} frames e₁, e₂ and the normal, in thousandths.
 * @property {number[]} vertex The file's vertex at each.
 * @property {number[]} parent Its point in the coarse level.
 *
 * @typedef {object} Level A graph, whose edges are listed point by point.
 * @property {number[]} sample The sample that each point is.
 * @property {number} radius
 * @property {number[]} counts Of each point's edges.
 * @property {number[]} neighbourSteps Each edge's neighbour, less that of the edge before.
 * @property {number[]} x With `y`, each edge's log map in thousandths.
 * @property {number[]} y
 * @property {number[]} angle Of transport, in tenths of a degree.
 * @property {number[]} liftCounts How many points each vertex is interpolated from.
 * @property {number[]} liftSteps Each of those, less the one before.
 * @property {number[]} liftWeights
 *
 * @typedef {{marks: Mark[], facts: Html, legend?: Html, neighbour?: number | null}} Place
 *
 * @typedef {object} View A view of the geometry, or of one head.
 * @property {Shot} shot Without what depends on the selection.
 * @property {Level} level
 * @property {Place[]} places For each point of the level.
 * @property {Scale | null} scale
 * @property {Html} [heading] Of its flat plot.
 * @property {{step: number, angles: number[]} | null} [far] Of transport to the first samples.
 * @property {Mark[][]} [centres] The marks where a head looks from.
 * @property {number[]} [uniform] Each edge's weight under uniform attention, in ten-thousandths.
 * @property {number[]} [excess] What the head's own weight has over that.
 *
 * @typedef {{low: number, high: number, ticks: [number, string][], tip: string}} DistanceAxis
 */

export {};
