"""Every page and every deck of the book, as a reader meets them."""

import json
import re
import subprocess
import zipfile
from html.parser import HTMLParser
from urllib.parse import unquote, urlsplit

import pytest
from playwright.sync_api import expect
from served_book import CARGO, PHONE, ROOT, SCREENS, live_figure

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
                if path.name != "print.html" and "slides" not in path.name:
                    for name in re.findall('<live-figure data-figure="(.*?)"', path.read_text()):
                        live_figure(page, name)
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
                if cell["cell_type"] == "code" and "remove-cell" not in cell["metadata"].get("tags", []):
                    for lines in [cell["source"], *(output.get("text", []) for output in cell["outputs"])]:
                        assert "".join(lines).strip() in shown, notebook
            download = site.folder / site.lesson(notebook.name[:2], ".ipynb", language)
            assert download.read_bytes() == notebook.read_bytes()


@pytest.mark.parametrize("language", ["en", "zh"])
def test_a_lesson_does_not_speak_to_jupyters_user(site, browser, language):
    jupyter = r"Shift\+Enter|:dep|[Tt]his notebook|new cell|这个笔记本|新建一个单元格"
    with site.page(browser, java_script_enabled=False) as page:
        for number in range(26):
            page.goto(site.address + site.lesson(f"{number:02}", language=language))
            shown = page.locator("main").inner_text()
            assert not re.findall(jupyter, shown), page.url
        page.goto(site.address + site.lesson("05", language=language))
        expect(page.locator("code", has_text="plot::diagram::multi_head")).to_be_hidden()
        expect(page.locator(".picture img").first).to_be_visible()
        page.goto(site.address + site.lesson("10", language=language))
        files = page.locator(".file code").all_text_contents()
        assert len(files) == 6 and all("fn " in file for file in files)


@pytest.mark.parametrize("screen", SCREENS)
def test_run_the_cells_leads_to_the_steps_and_to_the_course(site, browser, screen):
    with site.page(browser, **screen) as page:
        page.goto(site.address + site.lesson("04"))
        expect(page.locator(".hljs-keyword").first).to_be_attached()
        page.get_by_role("main").get_by_role("link", name="Run the cells yourself").click()
        expect(page.locator("main pre")).to_contain_text("cargo lab")
        with page.expect_download() as saved:
            page.get_by_role("link", name="transformer-steps.zip").click()
        with zipfile.ZipFile(saved.value.path()) as course:
            assert b"lab = " in course.read("transformer-steps/.cargo/config.toml")
            assert "transformer-steps/notebooks/zh/04-self-attention.ipynb" in course.namelist()


@pytest.mark.parametrize(("locale", "edition"), [("zh-CN", "zh"), ("zh-TW", "zh"), ("en-GB", "en"), ("fr", "en")])
def test_the_front_door_opens_the_browsers_language(site, browser, locale, edition):
    with site.page(browser, locale=locale) as page:
        page.goto(site.address)
        expect(page).to_have_url(f"{site.address}{edition}/index.html")


@pytest.mark.parametrize("screen", SCREENS)
@pytest.mark.parametrize(("lesson", "part"), [("04", ".verdict"), ("15", ".caption"), ("12", "text=Start again")])
def test_after_a_click_in_a_figure_the_arrows_stay_with_it(site, browser, lesson, part, screen):
    with site.page(browser, **screen) as page:
        page.goto(site.address + site.lesson(lesson))
        page.evaluate("document.addEventListener('keydown', () => (sessionStorage.heard = 'yes'))")
        figure = page.locator("attention-explorer") if lesson == "15" else live_figure(page)
        figure.locator(part).first.click()
        page.keyboard.press("ArrowRight")
        assert page.evaluate("sessionStorage.heard") is None
        page.locator("main h1").click()
        page.keyboard.press("ArrowRight")
        expect(page.locator("main h1")).to_contain_text(f"{int(lesson) + 1:02} ·")


def test_on_a_phone_what_is_wide_says_so_and_a_swipe_scrolls_it(site, browser):
    all_marked = """() => [...document.querySelectorAll("main *")]
      .filter((box) => box.scrollWidth > box.clientWidth + 2 && getComputedStyle(box).overflowX === "auto")
      .every((box) => getComputedStyle(box, "::before").content.includes("Scroll sideways"))"""
    with site.page(browser, **PHONE) as page:
        for lesson in ["00", "10", "21", "05"]:
            page.goto(site.address + site.lesson(lesson))
            page.evaluate("document.querySelectorAll('details:not(.exercise)').forEach((fold) => (fold.open = true))")
            expect(page.locator("[data-more]").first).to_be_attached()
            page.wait_for_function(all_marked)
        # Its labels are 12 units high.
        assert page.locator("main p img").first.evaluate("map => 12 * map.width / map.naturalWidth") > 11
        picture = page.locator(".picture").last
        picture.evaluate("box => (box.scrollIntoView({block: 'center'}), (box.scrollLeft = 200))")
        finger, y = page.context.new_cdp_session(page), picture.bounding_box()["y"] + 100
        for kind, points in [("touchStart", [40]), ("touchMove", [120]), ("touchMove", [300]), ("touchEnd", [])]:
            finger.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": [{"x": x, "y": y} for x in points]})
        page.wait_for_function("box => box.scrollLeft < 200", arg=picture.element_handle())
        expect(page.locator("#mdbook-sidebar-toggle")).to_have_attribute("aria-expanded", "false")


def test_the_first_tab_skips_to_the_text(site, browser):
    with site.page(browser) as page:
        page.goto(site.address + site.lesson("02"))
        for key in ["Tab", "Enter", "Tab", "Tab"]:
            page.keyboard.press(key)
        expect(page.get_by_role("link", name="Slides")).to_be_focused()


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


def test_a_folder_of_other_files_is_refused_and_kept(site, tmp_path):
    (tmp_path / "en").mkdir()
    (tmp_path / "en/essay.txt").write_text("mine")
    done = subprocess.run([*CARGO, "--", tmp_path], capture_output=True, text=True, check=False)
    assert done.returncode == 1 and "other files than a book" in done.stderr
    assert [path.name for path in tmp_path.rglob("*")] == ["en", "essay.txt"]
