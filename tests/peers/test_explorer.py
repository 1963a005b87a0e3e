"""The explorer page, in a real browser with no network."""

import json

from conftest import steps
from playwright.sync_api import expect

TEXT = "玛丽明天会在公园打网球。"


def opened(browser, path, **options):
    page = browser.new_context(offline=True, viewport={"width": 1000, "height": 800}, **options).new_page()
    page.problems = []
    page.on("pageerror", lambda error: page.problems.append(error))
    page.on("request", lambda request: request.url.startswith(("file:", "data:")) or page.problems.append(request))
    page.goto(path.as_uri())
    return page


def test_keyboard_and_pointer_show_the_true_numbers_twice_in_one_page(browser, tmp_path, screenshots):
    for name in ("a.html", "a.json"):
        steps("explain", TEXT, "--out", tmp_path / name)
    weights = json.loads((tmp_path / "a.json").read_text())
    (tmp_path / "twice.html").write_text((tmp_path / "a.html").read_text() * 2)
    page = opened(browser, tmp_path / "twice.html")
    first, second = page.locator("attention-explorer").all()

    def assert_shows(cells, alpha, j, tolerance):
        shown = map(float, cells.all_text_contents())
        assert all(abs(a - row[j]) < tolerance for a, row in zip(shown, alpha, strict=True))

    keys = ["Tab"] * 4 + ["ArrowDown", "ArrowRight", "Enter", "Tab", "ArrowDown", "ArrowDown", "Enter"]
    for key in keys:
        page.keyboard.press(key)
    expect(first.get_by_role("heading").last).to_have_text("The query “play”")
    assert_shows(first.locator("tbody td:nth-child(4)"), weights["cross"][1][1], 2, 6e-4)
    first.screenshot(path=screenshots / "explorer.png")

    second.locator("select[name=kind]").select_option("decoder")
    second.locator("select[name=head]").select_option("3")
    second.locator(".queries button").nth(4).hover()
    assert_shows(second.locator(".keys small"), weights["decoder"][0][3], 4, 6e-3)
    expect(second.locator("tbody")).to_contain_text("masked")
    expect(first.locator("select[name=kind]")).to_have_value("cross")
    assert not page.problems


def test_text_stays_text_and_a_still_picture_stands_in_for_scripts(browser, tmp_path):
    hostile = '"></script><img src=x onerror="document.title=1">&amp;'
    steps("explain", TEXT, "--target", hostile, "--out", tmp_path / "a.html")
    page = opened(browser, tmp_path / "a.html")
    expect(page.locator("attention-explorer b")).to_have_text(hostile)
    expect(page.locator("img")).to_be_hidden()
    assert (page.title(), page.problems) == ("Attention explorer", [])
    still = opened(browser, tmp_path / "a.html", java_script_enabled=False).locator("img")
    assert still.bounding_box()["width"] > 300


def test_a_real_model_stays_under_2_mb_and_says_what_it_left_out(browser, tmp_path, screenshots):
    for words, left_out in [(29, 0), (511, 1)]:
        text = " ".join((["the", "old", "man", "read", "books"] * 200)[:words])
        steps("explain", "--model", "google-t5/t5-small", text, "--target", text, "--out", tmp_path / "a.html")
        print(f"{words + 1} tokens: {(tmp_path / 'a.html').stat().st_size / 1e6:.2f} MB")
        assert (tmp_path / "a.html").stat().st_size < 2e6
        page = opened(browser, tmp_path / "a.html")
        expect(page.locator("canvas")).to_have_count(48)
        expect(page.get_by_text("of 512 source tokens")).to_have_count(left_out)
    page.screenshot(path=screenshots / "explorer-t5.png")
