"""The book's search, in both editions."""

import re
from urllib.parse import quote

import pytest
from playwright.sync_api import expect
from served_book import ROOT, SCREENS

# For each query, the address of every result.
RESULTS = """queries => queries.map((query) => {
  const box = document.querySelector("#mdbook-searchbar");
  for (const value of ["x", query]) Object.assign(box, { value }).dispatchEvent(new InputEvent("input"));
  return [...document.querySelectorAll("#mdbook-searchresults a")].map((link) => link.pathname + decodeURI(link.hash));
})"""
PASSAGE = """id => {
  const blocks = [document.getElementById(id)];
  while (!blocks.at(-1).nextElementSibling.matches("h2, h3")) blocks.push(blocks.at(-1).nextElementSibling);
  return blocks.map((block) => block.textContent).join(" ").toLowerCase();
}"""


def glossary():
    """Each row's names, and the name of its page."""
    table = (ROOT / "docs/notation.md").read_text().split("## Glossary")[1].split("\n## ")[0]
    rows = re.findall(r"^\|(.*)\| \[.*\]\((?:.*/)?(.*?)\.\w+(?:#.*)?\) \|$", table, re.M)
    assert len(rows) == table.count("\n|") - 2 > 100
    return [(re.findall(r"[^|,、 ][^|,、]*(?<! )", names), page.replace("README", "about")) for names, page in rows]


def searching(page, address):
    page.goto(address + "?search=softmax")
    expect(page.locator("#mdbook-searchresults a").first).to_be_visible()


@pytest.mark.parametrize("language", ["en", "zh"])
def test_every_name_in_the_glossary_first_finds_a_passage_that_has_the_term(site, browser, language):
    rows, passages, lacking = glossary(), {}, []
    names = sorted({name for names, _ in rows for name in names})
    with site.page(browser) as page:
        searching(page, f"{site.address}{language}/index.html")
        results = dict(zip(names, page.evaluate(RESULTS, names), strict=True))
        for names, taught in rows:
            for name in names:
                # A word with several senses has a row for each.
                senses = [each for others, each in rows if name in others]
                found = results[name][senses.index(taught) if len(senses) > 1 else 0]
                assert f"/{taught}.html" in found, (name, found)
            passages[found] = [*passages.get(found, []), names]
        for address, terms in sorted(passages.items()):
            if "/notebooks/" in address:
                path, heading = address.split("#")
                if not page.url.endswith(path):
                    page.goto(site.host + path[1:])
                text = page.evaluate(PASSAGE, heading)
                lacking += [(address, names) for names in terms if not any(name.lower() in text for name in names)]
    assert lacking == []


@pytest.mark.parametrize("screen", SCREENS)
@pytest.mark.parametrize(
    ("language", "query", "heading"),
    [
        ("zh", "注意力机制", "00 ·"),
        ("en", "注意力机制", "00 ·"),
        ("zh", "Multi Head Attention", "05 ·"),
        ("en", "Positional Encodings", "10 ·"),
        ("en", "layer normalization", "10 ·"),
        ("en", "ＲｏＰＥ", "20 ·"),
        ("en", "What is softmax?", "02 ·"),
        ("zh", "什么是注意力？", "00 ·"),
        ("en", "zebra unicycle", None),
        ("en", "cheating decoders", "13 ·"),
    ],
)
def test_a_search_as_it_is_typed_opens_the_lesson(site, browser, language, query, heading, screen):
    with site.page(browser, **screen) as page:
        page.goto(f"{site.address}{language}/index.html")
        page.locator("#mdbook-search-toggle").click()
        page.keyboard.insert_text(query)
        if heading:
            page.locator("#mdbook-searchresults a").first.click()
            expect(page.locator("main h1")).to_contain_text(heading)
        else:
            expect(page.locator("#mdbook-searchresults-header")).to_contain_text("No results")


@pytest.mark.parametrize(
    ("query", "lesson"),
    [
        ("旋转位置编码", "20 ·"),
        ("注意力机制", "0[235] ·"),
        ("束搜索", "14 ·"),
        ("温度采样", "1[89] ·"),
        ("BLEU分数", "14 ·"),
        ("ｓｏｆｔｍａｘ　权重", "02 ·"),
    ],
)
def test_search_needs_no_spaces(site, browser, query, lesson):
    with site.page(browser) as page:
        page.goto(site.address + "zh/index.html")
        page.locator("#mdbook-search-toggle").click()
        # As an input method writes: with no key.
        page.keyboard.insert_text(query)
        results = page.locator("#mdbook-searchresults a")
        expect(results.first).to_be_visible()
        assert re.search(lesson, " ".join(results.all_text_contents()[:8]))


def test_a_search_for_markup_stays_text(site, browser):
    with site.page(browser) as page:
        page.goto(site.address + "zh/index.html?search=" + quote("<img src=x>(*"))
        expect(page.locator("#mdbook-searchresults-header")).to_have_text("没有找到“<img src=x>(*”。")
