// Opens the pieces of data that `viewer/web/pack.py` has put into the page.

/** @type {{first: number, pieces: string[]}} */
const PACK = JSON.parse(document.getElementById("pack")?.textContent ?? "");
const MOST_OPEN = 200;

/** @type {Map<number, Promise<any>>} From the longest unused. */
const opened = new Map();

/**
 * @param {number} number
 * @returns {Promise<any>} The piece, with those that it shares in their places.
 */
export function piece(number = PACK.first) {
  const found = opened.get(number) ?? inflate(PACK.pieces[number]).then(withShared);
  opened.delete(number);
  opened.set(number, found);
  if (opened.size > MOST_OPEN) opened.delete([...opened.keys()][0]);
  return found;
}

/** @param {string} text */
function inflate(text) {
  const binary = atob(text);
  const bytes = new Uint8Array(binary.length).map((_, place) => binary.charCodeAt(place));
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"));
  return new Response(stream).json();
}

/** @param {any} root */
async function withShared(root) {
  /** @type {Promise<void>[]} */
  const waiting = [];
  /** @param {any} holder */
  const visit = (holder) => {
    for (const [key, value] of Object.entries(holder)) {
      if (value === null || typeof value !== "object" || typeof value[0] === "number") continue;
      if ("letters" in value) holder[key] = numbersOf(value.letters);
      else if ("piece" in value) {
        const put = async () => {
          holder[key] = await piece(value.piece);
        };
        waiting.push(put());
      } else visit(value);
    }
  };
  const top = { root };
  visit(top);
  await Promise.all(waiting);
  return top.root;
}

/** @param {string} letters They stand for 0, −1, 1, −2 and so on, from "#". */
function numbersOf(letters) {
  const numbers = new Array(letters.length);
  for (let place = 0; place < letters.length; place++) {
    const code = letters.charCodeAt(place) - 35;
    numbers[place] = code & 1 ? -(code + 1) / 2 : code / 2;
  }
  return numbers;
}

/**
 * Undoes the differences that were taken between rows.
 * @param {number[]} steps
 * @param {number} columns
 */
export function summed(steps, columns = 1) {
  const sums = Int32Array.from(steps);
  for (let place = columns; place < sums.length; place++) sums[place] += sums[place - columns];
  return sums;
}

/**
 * The function, which now works each object out only once.
 * @template {object} Key
 * @template Value
 * @param {(key: Key) => Value} make
 * @returns {(key: Key) => Value}
 */
export function remembering(make) {
  const known = new WeakMap();
  return (key) => {
    if (!known.has(key)) known.set(key, make(key));
    return known.get(key);
  };
}
