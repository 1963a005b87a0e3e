/* exported EDITION, t */
// The build puts each edition's language and messages here.

/** @type {Pick<Data, "language" | "words">} */
const EDITION = /* edition */ { language: "en", words: {} };
const t = speaking(EDITION.words);
