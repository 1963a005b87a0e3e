"""The built book, served from a subfolder to a browser that can reach no other host."""

import contextlib
import functools
import http.server
import json
import os
import re
import subprocess
import threading
from pathlib import Path

import pytest
from playwright.sync_api import expect

# A page can be slow to answer while CI's other jobs share its cores.
expect.set_options(timeout=60_000)

ROOT = Path(__file__).parents[2]
CARGO = ["cargo", "run", "--quiet", "--locked", "--release", "--manifest-path", ROOT / "book/Cargo.toml"]
PHONE = {"viewport": {"width": 390, "height": 800}, "has_touch": True, "is_mobile": True}
SCREENS = [pytest.param(PHONE, id="390"), pytest.param({"viewport": {"width": 1280, "height": 720}}, id="1280")]
MARKUP = "<img src=x onerror=alert(1)>"
# Keeps each question that a page puts to its worker, and the answer.
LISTENER = """
window.exchanges = [];
const post = Worker.prototype.postMessage;
Worker.prototype.postMessage = function (question) {
  const asked = JSON.parse(JSON.stringify(question));
  this.addEventListener("message", ({ data }) => exchanges.push([asked, data]), { once: true });
  post.call(this, question);
};
"""


class Site:
    def __init__(self, folder, port, sent):
        self.folder, self.sent = folder, sent
        self.host = f"http://127.0.0.1:{port}/"
        self.address = f"{self.host}{folder.name}/"

    def lesson(self, number, ending=".html", language="en"):
        return f"{language}/notebooks/{next((ROOT / 'notebooks').glob(f'{number}-*.ipynb')).stem}{ending}"

    @contextlib.contextmanager
    def page(self, browser, may_fail=None, **options):
        """On leaving, fails if the page logged an error or asked another host for anything."""
        problems = []
        with contextlib.closing(browser.new_context(**options)) as context:
            context.route(re.compile(f"^(?!{re.escape(self.host)})http"), lambda route: route.abort())
            context.on("requestfailed", lambda asked: asked.url.startswith(self.host) or problems.append(asked.url))
            context.add_init_script(LISTENER + "window.print = () => {};")
            page = context.new_page()
            page.on("pageerror", lambda error: problems.append(f"{page.url}: {error}"))
            page.on("console", lambda line: line.type == "error" and problems.append(f"{line.location}: {line.text}"))
            yield page
        assert [problem for problem in problems if not (may_fail and may_fail in problem)] == []

    def natively(self, questions):
        command = [*CARGO, "--package", "live", "--example", "native", "--", self.folder / "live"]
        lines = "\n".join(map(json.dumps, questions))
        done = subprocess.run(command, input=lines, stdout=subprocess.PIPE, text=True, check=True)
        return [json.loads(line) for line in done.stdout.split("\n")[:-1]]


@pytest.fixture(scope="session")
def site(tmp_path_factory):
    folder, sent = tmp_path_factory.mktemp("served") / "some-folder", {}
    subprocess.run([*CARGO, "--", folder], check=True)

    class Handler(http.server.SimpleHTTPRequestHandler):
        def copyfile(self, source, output):
            sent[self.path] = os.fstat(source.fileno()).st_size
            with contextlib.suppress(ConnectionError):
                super().copyfile(source, output)

        def log_message(self, *_):
            pass

    with http.server.ThreadingHTTPServer(
        ("127.0.0.1", 0), functools.partial(Handler, directory=folder.parent)
    ) as server:
        threading.Thread(target=server.serve_forever).start()
        yield Site(folder, server.server_port, sent)
        server.shutdown()


def settled(figure):
    expect(figure).to_have_attribute("aria-busy", "false", timeout=120_000)
    return figure


def live_figure(page, name=None):
    figure = page.locator(f"live-figure[data-figure={name}]" if name else "live-figure").first
    figure.evaluate("figure => figure.scrollIntoView()")
    expect(figure).to_have_attribute("ready", "", timeout=120_000)
    return settled(figure)


def numbers(cells):
    return [float(text.replace("−", "-") or 0) for text in cells.all_text_contents()]


def largest_difference(ours, native):
    """Relative, for a number above 1. All else must be equal."""
    if isinstance(ours, dict):
        assert ours.keys() == native.keys()
        return max(largest_difference(ours[key], native[key]) for key in ours)
    if isinstance(ours, list):
        return max((largest_difference(*pair) for pair in zip(ours, native, strict=True)), default=0)
    if isinstance(native, float):
        return abs(ours - native) / max(1, abs(native))
    assert ours == native
    return 0


@pytest.fixture
def driven(site, browser):
    @contextlib.contextmanager
    def drive(path, name=None, compared=lambda question: True, **options):
        with site.page(browser, **options) as page:
            page.goto(site.address + (path if "/" in path else site.lesson(path)))
            yield page, live_figure(page, name)
            exchanges = {json.dumps(question): answer for question, answer in page.evaluate("exchanges")}
        questions = [question for question in map(json.loads, exchanges) if compared(question)]
        answers = [exchanges[json.dumps(question)] for question in questions]
        difference = largest_difference(answers, site.natively(questions))
        print(f"{path}: {len(answers)} answers within {difference:.1e} of the native library's")
        assert answers and difference < 1e-4

    return drive


def refuses_bad_text(figure, label):
    for text, message in [(" ", "Type a few words"), ("猫" * 100_000, "100000 characters"), ("!?", "no words")]:
        figure.get_by_label(label).fill(text)
        expect(figure.get_by_role("status")).to_contain_text(message)
    figure.get_by_label(label).fill("cat " * 21)
    expect(figure.get_by_role("status")).to_contain_text("21 tokens")
    figure.get_by_label(label).fill(f"zebra {MARKUP}")
    expect(settled(figure).get_by_role("status")).to_contain_text(" ")
    assert figure.locator("img").count() == 0
