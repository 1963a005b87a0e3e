/* exported Search */
// Search in either language. It reads through the sections that mdBook stores, which are few. The glossary's terms come first.

/** @typedef {{id: string, title: string, body: string, breadcrumbs: string}} Section */

const TEASER = { before: 40, length: 160 };
const QUESTION = /^(?:what(?: is| are|'s) |什么是)|是什么(?=\??$)|\?$/gi;
const HAN = /\p{sc=Han}/u;

/** A Latin word matches at a word's start, with any ending. mdBook puts a space at each tag, so one may part two characters. @param {string[]} terms */
function anyOf(terms) {
  const pattern = (/** @type {string} */ term) => term.replace(/(?<=[a-z]{4})(?:ing|ed|ies|es|s|y|e)$/i, "").replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&")
    .replace(/^(?=[a-z])/i, "(?<![a-z])").replace(/(?<=\p{sc=Han})(?=\p{sc=Han})/gu, " ?");
  return new RegExp(`(${terms.map(pattern).join("|")})`, "giu");
}

/** What is left of a name without its case, spaces, hyphens, article, plural and American spelling. @param {string} name */
function plain(name) {
  return name.toLowerCase().replace(/^(?:the|an?) /, "").replace(/[\s‐–_-]/g, "").replace(/iz/g, "is").replace(/(?<=..[^s])s$/, "");
}

class Search {
  /** What the last search looked for. @type {string[]} */
  terms = [];

  /** @param {Record<string, Section>} sections @param {string[]} addresses */
  constructor(sections, addresses) {
    this.sections = Object.values(sections);
    /** @type {[names: string[], address: string][]} */
    const glossary = Reflect.get(window, "glossary");
    // A page's own address is that of its first section.
    this.glossary = glossary.map(([names, address]) =>
      ({ names, doc: sections[addresses.findIndex((other) => [other, other.split("#")[0]].some((form) => decodeURI(form) === address))] }));
  }

  /** @param {string} typed */
  search(typed) {
    // An input method may write Latin letters at full width.
    const query = typed.normalize("NFKC").replace(QUESTION, "") || typed;
    const taught = this.glossary.filter(({ names }) => names.some((name) => plain(name) === plain(query)));
    // The passage may call it by another name, which then finds the rest. One in the query's language is better.
    const names = taught[0]?.names ?? [];
    const own = taught.length ? [query, ...names.filter((name) => HAN.test(name) === HAN.test(query)), ...names].find((name) => anyOf([name]).test(taught[0].doc.body)) : query;
    const found = this.written(own ?? query);
    return [...new Set([...taught.map(({ doc }) => doc), ...found])].map((doc) => ({ ref: doc.id, doc }));
  }

  /** Each run of Chinese is a phrase. If no section has them all, their words are tried. @param {string} query */
  written(query) {
    const phrases = query.match(/\p{sc=Han}+|[^\s\p{sc=Han},。、;:?!“”《》]+/gu) ?? [];
    const found = this.having(phrases);
    if (found.length || !Intl.Segmenter) return found;
    const segmenter = new Intl.Segmenter("zh", { granularity: "word" });
    return this.having(phrases.flatMap((phrase) => (HAN.test(phrase) ? Array.from(segmenter.segment(phrase), ({ segment }) => segment) : phrase)));
  }

  /** The sections that have every term, best first. @param {string[]} terms */
  having(terms) {
    this.terms = [...new Set(terms)];
    const patterns = this.terms.map((term) => anyOf([term]));
    const scored = this.sections.map((doc) => {
      const [pageTitle] = doc.breadcrumbs.split(" » ");
      const scores = patterns.map((pattern) => {
        const [title, page, body] = [doc.title, pageTitle, doc.body].map((text) => text.match(pattern)?.length ?? 0);
        // A page's first section may have no text, but stands for all of it.
        if (title && doc.title === pageTitle) return 5;
        // Each repeat counts for less, as in BM25, and less still in a long section.
        return 2 * Math.sign(title) + Math.sign(page) + 3 * body / (body + 1 + doc.body.length / 1000);
      });
      return { doc, score: scores.every(Boolean) ? scores.reduce((sum, score) => sum + score, 0) : 0 };
    });
    return scored.filter(({ score }) => score).sort((a, b) => b.score - a.score).map(({ doc }) => doc);
  }

  /** The text around the first match, as HTML. @param {string} body */
  teaser(body) {
    const pattern = anyOf(this.terms);
    const start = Math.max(0, body.search(pattern) - TEASER.before);
    const text = (start ? "…" : "") + body.slice(start, start + TEASER.length) + (start + TEASER.length < body.length ? "…" : "");
    const teaser = document.createElement("span");
    teaser.append(...text.split(pattern).map((run, n) => (n % 2 ? Object.assign(document.createElement("em"), { textContent: run }) : run)));
    return teaser.innerHTML;
  }

  /** @param {number} count @param {string} query */
  heading(count, query) {
    return count ? t("Results for “{query}”: {count}", { count, query }) : t("No results for “{query}”.", { query });
  }
}
