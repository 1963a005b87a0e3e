/* exported thumbnail, savePicture */
// A head's weights as a thumbnail, and as a labelled picture to keep.

/** @param {HeadData} head */
function thumbnail(head) {
  const [alpha, scores] = [unpack(head.alpha), unpack(head.scores)];
  /** One path for each of 32 shades, so that a large head has few shapes. @type {Map<string, string>} */
  const shades = new Map();
  alpha.forEach((row, i) => row.forEach((weight, j) => {
    const shade = Math.round(32 * weight) / 32;
    const fill = scores[i][j] === -Infinity ? "#c4c4c4" : shade && `rgba(8, 60, 130, ${shade})`;
    if (fill) shades.set(fill, `${shades.get(fill) ?? ""}M${j} ${i}h1v1h-1z`);
  }));
  return shape("svg", { class: "thumbnail", viewBox: `0 0 ${alpha[0].length} ${alpha.length}`, preserveAspectRatio: "none" },
    ...[...shades].map(([fill, d]) => shape("path", { fill, d })));
}

/** @param {Translate} t @param {Kind} kind @param {HeadData} head @param {string} title @param {string[]} below */
function heatmap(t, kind, head, title, below) {
  const ruler = /** @type {CanvasRenderingContext2D} */ (make("canvas", {}).getContext("2d"));
  ruler.font = "13px sans-serif";
  /** With room for another reader's fonts. @param {string[]} texts */
  const widest = (texts) => Math.ceil(1.15 * Math.max(...texts.map((text) => ruler.measureText(text).width)));
  /** @param {string} words @param {number} x @param {number} y @param {Attributes} [more] */
  const text = (words, x, y, more) => shape("text", { x, y, ...more }, words.replace(/[\p{Cc}\ufffe\uffff]/gu, " "));
  const [alpha, scores] = [unpack(head.alpha), unpack(head.scores)];
  const names = kind.queries.map((_, j) => queryName(kind, j));
  const notes = [...below, kind.reads.length ? t("A query a → b reads a and predicts b.") : t("Each cell is a weight.")];
  const [w, h, left, top] = [40, 26, 24 + widest([...kind.keys, t("key i")]), 66 + Math.ceil(0.72 * widest(names))];
  const foot = top + h * kind.keys.length;
  const width = 24 + Math.max(left + w * names.length + Math.ceil(0.72 * widest(names)), widest([...notes, title]));
  const height = foot + 18 * notes.length + 20;
  const cells = alpha.flatMap((row, i) => row.flatMap((weight, j) => {
    const [x, y, isMasked] = [left + w * j, top + h * i, scores[i][j] === -Infinity];
    const fill = isMasked ? "#d6d6d6" : `rgb(${[[246, 8], [249, 60], [253, 130]].map(([a, b]) => Math.round(a + weight * (b - a)))})`;
    const ink = { "text-anchor": "middle", "font-size": isMasked ? 9 : 12, fill: weight > 0.55 ? "#fff" : "#1c2028" };
    return [shape("rect", { x, y, width: w - 1, height: h - 1, fill }), text(isMasked ? t("masked") : number(weight), x + w / 2, y + 17, ink)];
  }));
  return shape("svg", { width, height, viewBox: `0 0 ${width} ${height}`, "font-family": "sans-serif", "font-size": 13 },
    shape("rect", { width, height, fill: "#fff" }), text(title, 12, 24, { "font-weight": "bold" }),
    text(t("query j"), left, 46, { fill: "#a82c8c" }), text(t("key i"), left - 6, top - 6, { fill: "#007a54", "text-anchor": "end" }),
    ...names.map((name, j) => text(name, 0, 0, { transform: `translate(${left + w * j + w / 2} ${top - 6}) rotate(-45)` })),
    ...kind.keys.map((name, i) => text(name, left - 6, top + h * i + 17, { "text-anchor": "end" })),
    ...cells, ...notes.map((line, n) => text(line, 12, foot + 22 + 18 * n, { fill: "#606670" })));
}

/** @param {Data} data @param {Kind} kind @param {number} block @param {number} index @param {"svg" | "png"} format */
async function savePicture(data, kind, block, index, format) {
  const head = kind.blocks[block][index];
  const t = speaking(data.words);
  const attention = { cross: t("cross attention"), encoder: t("encoder attention"), decoder: t("decoder attention") }[kind.name];
  const place = { attention, block, head: index };
  const title = head.isOff ? t("{attention}, block {block}, head {head}, switched off", place) : t("{attention}, block {block}, head {head}", place);
  const below = [...data.caption.map(([name, text]) => t("{name}: {text}", { name, text })), ...data.notes]
    .flatMap((line) => line.match(/.{1,90}(?=\s|$)|.{1,60}/gsu) ?? []);
  const svg = new XMLSerializer().serializeToString(filled(heatmap(t, kind, head, title, below), { lang: data.language }, []));
  let href = `data:image/svg+xml;charset=utf-8,${encodeURIComponent(svg)}`;
  if (format === "png") {
    const image = make("img", { src: href });
    await image.decode();
    const canvas = make("canvas", { width: 2 * image.width, height: 2 * image.height });
    canvas.getContext("2d")?.drawImage(image, 0, 0, canvas.width, canvas.height);
    href = canvas.toDataURL();
  }
  make("a", { href, download: `${kind.name}-${block}-${index}.${format}` }).click();
}
