"""The book's exercises, in Chromium."""

import json
import statistics
import time

import pytest
from homework import NAMES, SET_ONE, SOLUTIONS, checked, graded, known_mistakes, names_of, near_misses, script, write
from playwright.sync_api import expect
from served_book import PHONE
from test_book_pages import OVERFLOW

KEY = "transformer-steps:answer:"
# As the first release with exercises stored it.
FORMAT_1 = '{"format":1,"code":"def project(w, x): return w @ x","passed":"def project(w, x): return w @ x"}'
WORDS = {
    "en": {"check": "Check", "rows": "tokens as rows", "right": "Right", "all": "10 of 10 points", "save": "Save"},
    "zh": {"check": "检查", "rows": "词元", "right": "正确", "all": "10 分，满分 10 分", "save": "保存"},
}


def opened(page, name):
    fold = page.locator(f"[data-exercise={name}]")
    if fold.get_attribute("open") is None:
        fold.locator("summary").click()
    expect(fold.locator(".cm-content")).to_be_visible()
    return fold


def typed(page, name, code):
    fold = opened(page, name)
    fold.locator(".cm-content").click()
    page.keyboard.press("Control+a")
    page.keyboard.insert_text(code)
    return fold


def verdict(page, name, code):
    fold = typed(page, name, code)
    fold.locator("button.main").click()
    expect(fold.locator(".result :is(.passed, .failed, .problem)")).to_be_visible(timeout=120_000)
    return fold.locator(".result")


def saved(page, path, label="Save"):
    with page.expect_download() as download:
        page.get_by_role("button", name=label).click()
    assert download.value.suggested_filename == "answers.py"
    download.value.save_as(path)
    return path


def load(page, content, told):
    with page.expect_file_chooser() as chooser:
        page.get_by_role("button", name="Load answers.py").click()
    chooser.value.set_files({"name": "answers.py", "mimeType": "text/plain", "buffer": content})
    expect(page.locator(".told")).to_contain_text(told, timeout=120_000)


def stored(page):
    return {
        key.removeprefix(KEY): json.loads(value)["code"]
        for key, value in page.evaluate("({...localStorage})").items()
        if key.startswith(KEY)
    }


@pytest.mark.parametrize(("language", "device"), [("en", {}), ("zh", PHONE | {"color_scheme": "dark"})], ids=WORDS)
def test_from_lesson_03_to_a_mark(site, browser, tmp_path, screenshots, language, device):
    words = WORDS[language]
    with site.page(browser, **device) as page:
        site.sent.clear()
        page.goto(site.address + site.lesson("03", language=language))
        expect(page.locator(".points")).to_be_visible()
        assert [path for path in site.sent if "/homework/" in path] == [f"/some-folder/homework/homework-{language}.js"]
        started = time.monotonic()
        expect(opened(page, "context").locator(".meter")).to_contain_text("Python")
        expect(page.locator(".homework-bar .meter")).to_be_hidden(timeout=120_000)
        megabytes = sum(size for path, size in site.sent.items() if "/homework/" in path) / 1e6
        print(f"Python is ready after {megabytes:.1f} MB and {time.monotonic() - started:.1f} s")
        assert f"{megabytes:.0f} MB" in (site.folder / language / "homework/index.html").read_text()

        expect(verdict(page, "context", "def context(v, alpha):\n    return alpha @ v")).to_contain_text(words["rows"])
        page.screenshot(path=screenshots / f"mistake-{language}.png")
        page.locator(".points a").click()
        expect(opened(page, "context").locator(".cm-content")).to_contain_text("return alpha @ v")
        verdict(page, "project", "def project(w, x):\n    return w @ x.T")
        opened(page, "softmax").locator("button").nth(1).click()
        assert not device or page.evaluate(OVERFLOW) <= 0
        page.locator("main").screenshot(path=screenshots / f"example-{language}.png")
        for name, line in SET_ONE.items():
            expect(verdict(page, name, line)).to_contain_text(words["right"])
        page.reload()
        expect(page.locator(".points")).to_contain_text(words["all"])
        page.screenshot(path=screenshots / f"points-{language}.png")
        assert graded(saved(page, tmp_path / "answers.py", words["save"]), tmp_path) == "10"


def test_the_book_names_every_mistake_as_the_command_does(site, browser, tmp_path):
    """The worker is asked as the page asks it, with the command's seed."""
    ask = """async ([answers, names]) => {
      const found = {};
      for (const name of names) {
        const started = performance.now();
        worker.postMessage({ task: "check", name, seed: 0, answers, language: "en" });
        const { fault } = await new Promise((end) => (worker.onmessage = ({ data }) => data.reply && end(data.reply)));
        found[name] = [fault ? fault.name : "right", fault?.detail ?? "", performance.now() - started];
      }
      return found;
    }"""
    with site.page(browser) as page:
        page.goto(f"{site.address}en/homework/index.html")
        page.evaluate("""new Promise((ready, fail) => {
          (window.worker = new Worker("../../homework/worker.js", { type: "module" })).onmessage =
            ({ data }) => (data.failure ? fail(data.failure) : data.isReady && ready()); })""")
        times = []
        for wrong in [{}, *known_mistakes(), *near_misses()]:
            functions = {name: code for name, (_, code) in wrong.items()}
            said = checked(write(tmp_path / "answers.py", script(functions)))
            editors = SOLUTIONS | functions | {"project": script(functions).split("def softmax")[0]}
            found = page.evaluate(ask, [editors, list(wrong) or NAMES])
            for name, (mistake, detail, milliseconds) in found.items():
                assert mistake == names_of(said)[name] and (mistake == "right") == (not wrong), (name, detail)
                assert len(said[name].split("\n")) == len(detail.split("\n")) + 2 or not wrong
                times.append(milliseconds)
        print(f"{len(times)} checks: median {statistics.median(times):.0f} ms, slowest {max(times):.0f} ms")


def test_a_loop_is_stopped_and_what_a_student_writes_stays_text(site, browser):
    with site.page(browser) as page:
        page.goto(f"{site.address}en/homework/set-1.html")
        expect(verdict(page, "alpha", "def alpha(k, q):\n    while True: pass")).to_contain_text("too slow")
        markup = "<img src=x onerror=alert(1)></script>"
        result = verdict(page, "alpha", f"def alpha(k, q):\n    print('{markup}'); raise KeyError('<b>')")
        expect(result).to_contain_text("alpha, line 2")
        assert result.text_content().count(markup) == 2 and result.locator("img, b").count() == 0
        expect(verdict(page, "alpha", "def alpha(k, q): return alpha(k, q)")).to_contain_text("stack overflow")
        expect(verdict(page, "alpha", SET_ONE["alpha"])).to_contain_text("Right")


def test_the_points_are_those_of_the_file_as_a_whole(site, browser, tmp_path):
    with site.page(browser) as page:
        page.goto(f"{site.address}en/homework/set-1.html")
        verdict(page, "project", "from numpy import exp\ndef project(w, x): np.max = 2; return w @ x")
        softmax = "def softmax(s): e = exp(s - np.max(s, 0)); return e / e.sum(0)"
        expect(verdict(page, "softmax", softmax)).to_contain_text("Right")
        pasted = f"def softmax(s): return s\n{SET_ONE['alpha']}"
        expect(verdict(page, "alpha", pasted)).to_contain_text("softmax is defined here and in your answer to softmax")
        typed(page, "alpha", SET_ONE["alpha"])
        typed(page, "project", SET_ONE["project"])
        file = saved(page, tmp_path / "answers.py")
        expect(page.locator(".told")).to_contain_text("softmax: raised an exception")
        expect(page.locator(".points")).to_contain_text("3 of 10")
        assert graded(file, tmp_path) == "3"


def test_a_stored_helper_may_have_the_name_of_a_later_sets_exercise(site, browser):
    code = "def lora(a, b): return a @ b\ndef project(w, x): return lora(w, x)\n"
    with site.page(browser) as page:
        page.goto(f"{site.address}en/homework/set-1.html")
        load(page, f"# %% project\n{code}".encode(), "Answers loaded: 2.")
        expect(page.locator(".points")).to_contain_text("1 of 10")
        page.evaluate("localStorage.clear()")
        page.reload()
        expect(verdict(page, "project", code)).to_contain_text("Right")


def test_the_keyboard_alone_and_an_input_method_will_do(site, browser):
    with site.page(browser) as page:
        page.goto(f"{site.address}zh/homework/set-1.html")
        expect(page.locator(".points")).to_be_visible()
        fold = page.locator("[data-exercise=project]")
        while not fold.locator("summary").evaluate("summary => summary === document.activeElement"):
            page.keyboard.press("Tab")
        page.keyboard.press("Enter")
        expect(fold.locator(".cm-content")).to_be_visible()
        for key in ["Tab", "Tab", "Control+End", "ArrowLeft", "Shift+Home"]:
            page.keyboard.press(key)
        page.keyboard.type("return np.dot(w")
        method = page.context.new_cdp_session(page)
        method.send("Input.insertText", {"text": "，"})
        page.keyboard.type("x)  # s/? ")
        method.send("Input.imeSetComposition", {"text": "chengfa", "selectionStart": 7, "selectionEnd": 7})
        method.send("Input.insertText", {"text": "乘法"})
        page.keyboard.press("Control+Enter")
        expect(fold.locator(".result")).to_contain_text("， 是全角字符", timeout=120_000)
        assert stored(page)["project"].endswith('"""\n    return np.dot(w，x)  # s/? 乘法\n')
        for key in ["Escape", "Tab", "Tab", "Enter"]:
            page.keyboard.press(key)
        expect(fold.locator(".hints li")).to_have_count(1)


def test_answers_outlive_another_tab_another_language_and_another_book(site, browser):
    with site.page(browser) as page:
        page.goto(f"{site.address}en/homework/set-1.html")
        later = json.dumps({"format": 2, "code": "from a later book"})
        page.evaluate("(items) => Object.assign(localStorage, items)", {f"{KEY}project": FORMAT_1})
        page.reload()
        expect(page.locator(".points")).to_contain_text("1 of 10")
        other = page.context.new_page()
        other.goto(site.address + site.lesson("02", language="zh"))
        opened(other, "softmax")
        typed(page, "softmax", "# one")
        expect(opened(other, "softmax").locator(".cm-content")).to_have_text("# one")
        typed(other, "alpha", "# two")
        typed(page, "context", "# three")
        other.close()
        page.reload()
        assert stored(page) == {
            "project": SET_ONE["project"],
            "softmax": "# one",
            "alpha": "# two",
            "context": "# three",
        }
        typed(page, "project", "# changed")
        expect(page.locator(".points")).to_contain_text("0 of 10")

        page.evaluate("([key, value]) => (localStorage[key] = value)", [f"{KEY}alpha", later])
        expect(typed(page, "alpha", "# older").get_by_role("alert")).to_contain_text("a newer book")
        assert page.evaluate("(key) => localStorage[key]", f"{KEY}alpha") == later


@pytest.mark.parametrize("is_barred", [True, False], ids=["barred", "full"])
def test_a_browser_that_will_not_store_says_so_and_can_still_save(site, browser, tmp_path, is_barred):
    refuse = "Storage.prototype.setItem = () => { throw new DOMException('', 'QuotaExceededError'); }; 0"
    with site.page(browser) as page:
        page.add_init_script(refuse if is_barred else "")
        page.goto(f"{site.address}en/homework/set-1.html")
        expect(page.locator(".homework-bar .problem")).to_contain_text("will not store" if is_barred else "")
        page.evaluate(refuse)
        expect(typed(page, "project", "# mine").get_by_role("alert")).to_contain_text("will not store")
        assert "teaches this.\n# mine\n" in saved(page, tmp_path / "answers.py").read_text()


def test_a_file_comes_back_as_it_was_saved_and_loading_asks_first(site, browser, tmp_path, screenshots):
    with site.page(browser) as page:
        page.goto(f"{site.address}en/homework/set-1.html")
        starters = saved(page, tmp_path / "starters.py").read_bytes()
        assert all(text.startswith("not started") for text in checked(tmp_path / "starters.py").values())
        mine = {
            "project": "import math\ndef project(w, x):\n    return f(w, x)\n\n\ndef f(a, b): return a @ b\n# 乘法\n",
            "softmax": 'def softmax(scores):\n    """Left open\n    return (\n',
            "alpha": 'def alpha(k, q):\n    """My notes."""\n    raise NotImplementedError\n',
        }
        for name, code in mine.items():
            typed(page, name, code)
        file = saved(page, tmp_path / "answers.py").read_text()
        load(page, starters, "only starters")
        load(page, b"\x89PNG", "no exercise")
        load(page, b"#" * 200_001, "limit of 200000")
        typed(page, "project", "# newer work")
        asked = []
        page.once("dialog", lambda dialog: (asked.append(dialog.message), dialog.dismiss()))
        load(page, file.encode(), "Nothing was loaded")
        assert stored(page)["project"] == "# newer work" and asked == ["This replaces your work on project. Go on?"]
        page.on("dialog", lambda dialog: dialog.accept())
        load(page, file.replace("\n", "\r\n").encode("gb18030"), "softmax: syntax error")
        assert stored(page) == mine

        page.goto(f"{site.address}en/homework/set-4.html")
        page.get_by_role("button", name="Translate").click()
        expect(page.locator(".finale")).to_contain_text("not right yet: softmax")
        load(page, script().encode(), "Checked: 30. All are right.")
        page.locator(".finale input").fill("她每天喝茶。")
        page.keyboard.press("Enter")
        expect(page.locator(".finale .passed")).to_have_text("She drinks tea every day.")
        page.locator("main").screenshot(path=screenshots / "finale.png")


def test_a_download_that_fails_can_be_tried_again(site, browser):
    with site.page(browser, may_fail="python_stdlib.zip") as page:
        page.context.route("**/python_stdlib.zip", lambda route: route.fulfill(status=503))
        page.goto(f"{site.address}en/homework/set-1.html")
        expect(verdict(page, "project", SET_ONE["project"])).to_contain_text("could not load")
        page.context.unroute("**/python_stdlib.zip")
        expect(verdict(page, "project", SET_ONE["project"])).to_contain_text("Right")
