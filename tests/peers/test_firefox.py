"""The explorer and the book in Firefox, which Playwright cannot drive unless it is its own build."""

import json
import shutil
import socket
from pathlib import Path

import pytest
from conftest import steps
from homework import SET_ONE, graded
from marionette_driver import Wait
from marionette_driver.keys import Keys
from marionette_driver.marionette import Marionette


@pytest.fixture
def firefox(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as unused:
        port = unused.getsockname()[1]
    dark = {"layout.css.prefers-color-scheme.content-override": 0}
    downloads = {"browser.download.folderList": 2, "browser.download.dir": str(tmp_path)}
    path = shutil.which("firefox-esr") or shutil.which("firefox")
    # Every host but this one is asked for through a proxy that does not listen.
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        proxy = {"network.proxy.type": 1, "network.proxy.failover_direct": False}
        for scheme in ("http", "ssl"):
            proxy |= {f"network.proxy.{scheme}": "127.0.0.1", f"network.proxy.{scheme}_port": deaf.getsockname()[1]}
        prefs = dark | downloads | proxy
        driver = Marionette(bin=path, port=port, headless=True, prefs=prefs, gecko_log=str(tmp_path / "log"))
        driver.start_session()
        yield driver
        driver.cleanup()


def test_it_shows_keeps_and_saves_the_true_numbers(firefox, tmp_path, screenshots):
    for name in ("a.html", "a.json"):
        steps("explain", "玛丽明天会在公园打网球。", "--out", tmp_path / name)
    alpha = json.loads((tmp_path / "a.json").read_text())["cross"][0][1]

    def every(selector):
        return firefox.find_element("tag name", "attention-explorer").shadow_root.find_elements(
            "css selector", selector
        )

    firefox.navigate((tmp_path / "a.html").as_uri())
    every(".overview button")[1].click()
    every(".queries button")[3].click()
    firefox.refresh()
    assert [float(cell.text) for cell in every("tbody .weight")] == pytest.approx([row[3] for row in alpha], abs=6e-4)
    assert every("h2")[0].value_of_css_property("color") == "rgb(230, 232, 236)"
    (screenshots / "firefox.png").write_bytes(firefox.screenshot(format="binary"))
    for button, name, start in zip(every(".save"), ["svg", "png"], [b"<svg", b"\x89PNG"], strict=True):
        button.click()
        saved = tmp_path / f"cross-0-1.{name}"
        Wait(firefox, 60).until(lambda _, file=saved, start=start: file.exists() and file.read_bytes()[:4] == start)


def test_the_book_translates_in_its_playground(firefox, site, screenshots):
    firefox.navigate(f"{site.address}en/playground.html#text=她喝茶。")
    shown = "return document.querySelector('live-figure').shadowRoot?.querySelector('.translation').textContent"
    assert Wait(firefox, 120).until(lambda _: firefox.execute_script(shown)) == "She drinks tea."
    (screenshots / "firefox-playground.png").write_bytes(firefox.screenshot(format="binary"))


def test_the_slides_fit(firefox, site, screenshots):
    faults = (Path(__file__).parent / "slide_faults.js").read_text()
    frame = firefox.execute_script("return outerHeight - innerHeight")
    firefox.set_window_rect(width=1280, height=720 + frame)
    firefox.navigate(site.address + site.lesson("06", "-slides.html"))
    Wait(firefox, 60).until(lambda _: firefox.execute_script("return document.fonts.status") == "loaded")
    for slide in range(1, len(firefox.find_elements("css selector", "section")) + 1):
        firefox.execute_script(f"location.replace('#{slide}')")
        counter = firefox.find_element("css selector", "nav output")
        Wait(firefox, 60).until(lambda _, slide=slide, counter=counter: counter.text.startswith(f"{slide} /"))
        assert firefox.execute_script(f"return ({faults})()") == [], slide
        (screenshots / f"firefox-slide-{slide}.png").write_bytes(firefox.screenshot(format="binary", full=False))


def test_from_lesson_03_to_a_mark(firefox, site, tmp_path, screenshots):
    def shown(selector, text=""):
        def find(_):
            return next((each for each in firefox.find_elements("css selector", selector) if text in each.text), None)

        return Wait(firefox, 180).until(find, message=f"{selector}: {text}")

    def answer(name, line, verdict):
        fold = f"[data-exercise={name}]"
        if not shown(fold).get_property("open"):
            shown(f"{fold} summary").click()
        shown(f"{fold} .cm-content").click()
        keys = firefox.actions.sequence("key", "keyboard")
        keys.key_down(Keys.CONTROL).send_keys("a").key_up(Keys.CONTROL).send_keys(line).perform()
        shown(f"{fold} button", "Check").click()
        shown(f"{fold} .result", verdict)

    firefox.navigate(site.address + site.lesson("03"))
    answer("context", "def context(v, alpha): return alpha @ v", "tokens as rows")
    (screenshots / "firefox-homework.png").write_bytes(firefox.screenshot(format="binary", full=False))
    shown(".points a", "Set 1").click()
    answer("project", "def project(w, x): return [0 for _ in iter(int, 1) if False]", "too slow")
    for name, line in SET_ONE.items():
        answer(name, line, "Right")
    firefox.refresh()
    shown(".points", "10 of 10 points")
    shown("button", "Save answers.py").click()
    saved = tmp_path / "answers.py"
    Wait(firefox, 60).until(lambda _: saved.exists() and "def gpt_block" in saved.read_text())
    assert graded(saved, tmp_path) == "10"
