/* exported unpack, number, queryName, speaking */
// What data.rs writes, and how to read it.

/**
 * @typedef {{rows: (number | null)[][]}} Exact As the book's live figures get a matrix. Null stands for −∞.
 * @typedef {[columns: number, step: number, base64: string] | Exact} Packed
 * @typedef {object} HeadData
 * @property {Packed} dots
 * @property {Packed} scores
 * @property {Packed} alpha
 * @property {Packed} v The first few rows.
 * @property {Packed} c The same rows.
 * @property {number} width All of a value's rows.
 * @property {number} divisor
 * @property {boolean} hasBias
 * @property {boolean} isOff
 * @typedef {object} Kind
 * @property {"cross" | "encoder" | "decoder"} name
 * @property {"cross" | "encoder" | "decoder" | "gpt" | "bert"} about
 * @property {string[]} keys
 * @property {number} allKeys With those that were left out.
 * @property {string[]} queries In the decoder, the token that each predicts.
 * @property {string[]} reads In the decoder, the token that each reads.
 * @property {HeadData[][]} blocks
 * @typedef {object} Data
 * @property {string} language
 * @property {Record<string, string>} words Each English message, and what stands for it. An English page has none.
 * @property {string[][]} caption
 * @property {string[]} notes
 * @property {[kind: number, block: number, head: number]} first
 * @property {Kind[]} kinds
 * @property {[string, number][][]} likeliest
 * @typedef {(english: string, values?: Record<string, string | number>) => string} Translate
 */

/** The views are handed the result, since explorers in two languages can share a page. @param {Data["words"]} words @returns {Translate} */
function speaking(words) {
  return (english, values) => (words[english] ?? english).replace(/\{(\w+)\}/g, (place, name) => String(values?.[name] ?? place));
}

/** @param {Packed} packed */
function unpack(packed) {
  if ("rows" in packed) return packed.rows.map((row) => row.map((x) => x ?? -Infinity));
  const [columns, step, text] = packed;
  const bytes = new DataView(Uint8Array.from(atob(text), (c) => c.charCodeAt(0)).buffer);
  return Array.from({ length: bytes.byteLength / 2 / columns }, (_, i) =>
    Array.from({ length: columns }, (_, j) => {
      const n = bytes.getInt16(2 * (i * columns + j), true);
      return n === -32768 ? -Infinity : n * step;
    }));
}

/** @param {number} x */
function number(x, digits = 2) {
  return x.toFixed(digits).replace(/^-(?=[0.]*$)/, "").replace("-", "−");
}

/** @param {Kind} kind @param {number} j */
function queryName(kind, j) {
  return kind.reads.length ? `${kind.reads[j]} → ${kind.queries[j]}` : kind.queries[j];
}
