/* exported Unspaced */
// Search for Chinese, where no space ends a word. It reads through the sections that mdBook stores, which are few.

/** @typedef {{id: string, title: string, body: string, breadcrumbs: string}} Section */

const TEASER = { before: 24, length: 110 };

/** mdBook puts a space at each tag, so one may stand between two characters. @param {string[]} terms */
function anyOf(terms) {
  const literal = (/** @type {string} */ term) => term.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&").replace(/(?<=\p{sc=Han})(?=\p{sc=Han})/gu, " ?");
  return new RegExp(`(${terms.map(literal).join("|")})`, "giu");
}

class Unspaced {
  /** What the last search looked for. @type {string[]} */
  terms = [];

  /** @param {Record<string, Section>} sections */
  constructor(sections) {
    this.sections = Object.values(sections);
  }

  /** Each run of Chinese is a phrase. If no section has them all, their words are tried. @param {string} query */
  search(query) {
    const runs = query.match(/\p{sc=Han}+|[^\s\p{sc=Han}，。、；：？！“”（）《》]+/gu) ?? [];
    // An input method may write Latin letters at full width.
    const phrases = runs.map((run) => run.normalize("NFKC"));
    const found = this.having(phrases);
    if (found.length || !Intl.Segmenter) return found;
    const segmenter = new Intl.Segmenter("zh", { granularity: "word" });
    return this.having(phrases.flatMap((phrase) =>
      (/\p{sc=Han}/u.test(phrase) ? Array.from(segmenter.segment(phrase), ({ segment }) => segment) : phrase)));
  }

  /** The sections that have every term, best first. @param {string[]} terms */
  having(terms) {
    this.terms = [...new Set(terms)];
    const patterns = this.terms.map((term) => anyOf([term]));
    const scored = this.sections.map((doc) => {
      const scores = patterns.map((pattern) => {
        const [title, page, body] = [doc.title, doc.breadcrumbs, doc.body].map((text) => text.match(pattern)?.length ?? 0);
        // Each repeat counts for less, as in BM25, and less still in a long section.
        return 2 * Math.sign(title) + 0.5 * Math.sign(page) + 3 * body / (body + 1 + doc.body.length / 1000);
      });
      return { ref: doc.id, doc, score: scores.every(Boolean) ? scores.reduce((sum, score) => sum + score, 0) : 0 };
    });
    return scored.filter(({ score }) => score).sort((a, b) => b.score - a.score);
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
    return count ? t("{count} results for “{query}”:", { count, query }) : t("No results for “{query}”.", { query });
  }
}
