"""Every page and every deck of the book, as a reader meets them."""

import itertools
import json
import re
import subprocess
from html.parser import HTMLParser
from urllib.parse import unquote, urlsplit

import pytest
from playwright.sync_api import expect
from served_book import CARGO, PHONE, ROOT, live_figure

# mdBook hides what overflows the body and scrolls what overflows its content, so both are measured.
OVERFLOW = """() => Math.max(...[document.documentElement, ...document.querySelectorAll("#mdbook-content, section")]
  .map((box) => box.scrollWidth)) - 390"""


class Parsed(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.ids, self.links, self.loads = set(), [], []
        self.feed(path.read_text())

    def handle_starttag(self, tag, attributes):
        attributes = dict(attributes)
        self.ids.add(attributes.get("id"))
        (self.links if tag == "a" else self.loads).extend(filter(None, map(attributes.get, ["href", "src"])))


def pages(site):
    return sorted(path for path in site.folder.rglob("*.html"))


def test_no_link_is_broken_and_nothing_loads_from_another_host(site):
    parsed = {path: Parsed(path) for path in pages(site)}
    assert len(parsed) > 2 * 26 + len(list((ROOT / "docs").glob("*.md")))
    for path, page in parsed.items():
        assert not [address for address in page.loads if re.match("(https?:)?/", address)], path
        for address in (urlsplit(address) for address in page.links + page.loads):
            if not address.scheme:
                target = (path.parent / unquote(address.path)).resolve() if address.path else path
                assert target.is_file() and target.is_relative_to(site.folder), (path, address)
                assert not address.fragment or unquote(address.fragment) in parsed[target].ids, (path, address)


def test_no_page_logs_an_error_or_overflows_a_phone(site, browser):
    with site.page(browser, **PHONE) as page:
        for path in pages(site):
            if path.parent != site.folder:
                page.goto(site.address + str(path.relative_to(site.folder)))
                if "<live-figure" in path.read_text() and path.name != "print.html":
                    live_figure(page)
                page.evaluate(
                    "document.querySelectorAll('details:not(.exercise)').forEach((fold) => (fold.open = true))"
                )
                assert page.evaluate(OVERFLOW) <= 0, path


def test_a_lesson_reads_whole_without_scripts(site, browser):
    with site.page(browser, java_script_enabled=False, color_scheme="dark") as page:
        page.goto(site.address + site.lesson("02"))
        expect(page.locator("math mfrac").first).to_be_visible()
        expect(page.locator(".picture img")).to_have_count(4)
        expect(page.locator(".printed").first).to_contain_text("[[0.965, 0.018],")
        assert page.locator(".file code").text_content() == (ROOT / "src/steps/alpha.rs").read_text().rstrip()
        assert "$" not in page.locator("main").inner_text()
        assert page.locator("html").evaluate("root => getComputedStyle(root).colorScheme") == "dark"
        answer = page.get_by_text("Two good matches share the weight.")
        expect(answer).to_be_hidden()
        page.get_by_text("Answer", exact=True).last.click()
        expect(answer).to_be_visible()
        page.locator("a.mobile-nav-chapters.next").click()
        expect(page.locator("main h1")).to_contain_text("03 · Context vectors")
        page.locator("#mdbook-sidebar-toggle").click()
        page.frame_locator("iframe").get_by_text("05 · Multi-head").click()
        expect(page.locator("main h1")).to_contain_text("05 · Multi-head")


@pytest.mark.parametrize(("language", "folder"), [("en", "notebooks"), ("zh", "notebooks/zh")])
def test_every_cell_and_result_is_on_its_page(site, browser, language, folder):
    with site.page(browser, java_script_enabled=False) as page:
        for notebook in sorted((ROOT / folder).glob("*.ipynb")):
            page.goto(site.address + site.lesson(notebook.name[:2], language=language))
            shown = page.locator("main").text_content()
            for cell in json.loads(notebook.read_text())["cells"]:
                if cell["cell_type"] == "code":
                    for lines in [cell["source"], *(output.get("text", []) for output in cell["outputs"])]:
                        assert "".join(lines).strip() in shown, notebook
            download = site.folder / site.lesson(notebook.name[:2], ".ipynb", language)
            assert download.read_bytes() == notebook.read_bytes()


def test_search_finds_a_lesson_and_code_is_coloured(site, browser):
    with site.page(browser) as page:
        page.goto(site.address)
        page.locator("#mdbook-search-toggle").click()
        page.locator("#mdbook-searchbar").press_sequentially("rotary positions")
        page.locator("#mdbook-searchresults a", has_text="What changed since").first.click()
        expect(page.locator("main h1")).to_contain_text("20 ·")
        expect(page.locator(".hljs-keyword").first).to_be_attached()


@pytest.mark.parametrize("path", ["02", "en/playground.html"])
def test_the_text_comes_first_and_the_picture_stands_if_the_webassembly_does_not(site, browser, path):
    with site.page(browser, may_fail="live.wasm") as page:
        held = []
        page.context.route("**/live.wasm", lambda route: held.append(route))
        page.goto(site.address + (path if "/" in path else site.lesson(path)))
        expect(page.locator("main h1")).to_be_visible()
        page.locator("live-figure").evaluate("figure => figure.scrollIntoView()")
        while not held:
            page.wait_for_timeout(50)
        held[0].abort()
        expect(page.locator("live-figure")).to_contain_text("could not load")
        expect(page.locator(".picture img").last).to_be_visible()


def test_every_slide_fits_a_projector(site, browser):
    too_full = """slides => slides.filter((slide) => !slide.querySelector("live-figure, attention-explorer")
      && (slide.scrollHeight > slide.clientHeight + 1 || slide.scrollWidth > slide.clientWidth + 1))
      .map((slide) => slide.parentElement.id)"""
    with site.page(browser, viewport={"width": 1280, "height": 720}) as page:
        for language, number in itertools.product(["zh", "en"], range(26)):
            page.goto(site.address + site.lesson(f"{number:02}", "-slides.html", language))
            page.evaluate("document.fonts.ready")
            assert page.locator("section").count() >= 10
            assert page.locator(".body").evaluate_all(too_full) == [], page.url
        for key in ["ArrowRight", "PageDown", "Space", "ArrowLeft"]:
            page.keyboard.press(key)
        page.get_by_label("Next slide").click()
        expect(page.locator("nav output")).to_contain_text("4 /")
        expect(page.locator("section").nth(3)).to_be_in_viewport(ratio=0.99)


def test_a_folder_of_other_files_is_refused_and_kept(site, tmp_path):
    (tmp_path / "en").mkdir()
    (tmp_path / "en/essay.txt").write_text("mine")
    done = subprocess.run([*CARGO, "--", tmp_path], capture_output=True, text=True, check=False)
    assert done.returncode == 1 and "other files than a book" in done.stderr
    assert [path.name for path in tmp_path.rglob("*")] == ["en", "essay.txt"]
