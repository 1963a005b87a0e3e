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


def live_figure(page):
    figure = page.locator("live-figure")
    figure.evaluate("figure => figure.scrollIntoView()")
    expect(figure).to_have_attribute("ready", "", timeout=120_000)
    return settled(figure)


def numbers(cells):
    return [float(text.replace("−", "-") or 0) for text in cells.all_text_contents()]
