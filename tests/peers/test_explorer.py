"""The explorer page, in a real browser with no network."""

import json
import re
import struct
from xml.etree import ElementTree

import pytest
from conftest import ROOT, steps
from playwright.sync_api import expect

TEXT = "玛丽明天会在公园打网球。"


def opened(browser, path, width=1000, **options):
    page = browser.new_context(offline=True, viewport={"width": width, "height": 800}, **options).new_page()
    page.problems = []
    page.on("pageerror", lambda error: page.problems.append(error))
    page.on("request", lambda request: request.url.startswith(("file:", "data:")) or page.problems.append(request))
    page.goto(path.as_uri())
    return page


def explained(folder, *arguments):
    """Writes a.html, and returns its weights in full precision."""
    for name in ("a.html", "a.json"):
        steps("explain", *arguments, "--out", folder / name)
    return json.loads((folder / "a.json").read_text())


def numbers(cells):
    return [float(text.replace("−", "-").replace("masked", "0")) for text in cells.all_text_contents()]


def choose(explorer, **menus):
    for name, value in menus.items():
        explorer.locator(f"select[name={name}]").select_option(str(value))


def column(alpha, j, tolerance):
    return pytest.approx([row[j] for row in alpha], abs=tolerance)


def test_keyboard_and_pointer_show_the_true_numbers_twice_in_one_page(browser, tmp_path, screenshots):
    weights = explained(tmp_path, TEXT)
    (tmp_path / "twice.html").write_text((tmp_path / "a.html").read_text() * 2)
    page = opened(browser, tmp_path / "twice.html")
    first, second = page.locator("attention-explorer").all()
    keys = ["Tab"] * 4 + ["ArrowUp", *["ArrowLeft"] * 3, "ArrowDown", "ArrowRight", "Enter"]
    for key in [*keys, "Tab", *["ArrowUp"] * 9, "ArrowDown", "ArrowDown", "Enter"]:
        page.keyboard.press(key)
    expect(first.locator(".arithmetic h2")).to_have_text("The query “will → play”")
    assert numbers(first.locator("tbody .weight")) == column(weights["cross"][1][1], 2, 6e-4)
    first.screenshot(path=screenshots / "explorer.png")

    choose(second, kind="decoder", block=0, head=3)
    second.locator(".queries button").nth(4).hover()
    assert numbers(second.locator(".keys small")) == column(weights["decoder"][0][3], 4, 6e-3)
    expect(second.locator(".keys .masked")).to_have_count(len(weights["target_tokens"]) - 5)
    expect(second.locator("tbody")).to_contain_text("masked")
    expect(first.locator("select[name=kind]")).to_have_value("cross")
    assert not page.problems


def test_it_opens_on_a_telling_head_and_keeps_its_place(browser, tmp_path):
    weights = explained(tmp_path, TEXT)
    page = opened(browser, tmp_path / "a.html")
    expect(page.locator(".caption")).to_contain_text(["zh-en", TEXT, "Output: Mary will play tennis"])
    page.get_by_title("play → tennis").click()
    page.get_by_text("All heads").click()
    shown = numbers(page.locator(".keys small"))
    assert max(shown) > 0.5 and weights["source_tokens"][shown.index(max(shown))] == "网球"
    choose(page, block=0, head=2)
    assert numbers(page.locator(".keys small")) == column(weights["cross"][0][2], 3, 6e-3)
    expect(page.locator("line.lit")).to_have_count(sum(row[3] >= 0.01 for row in weights["cross"][0][2]))
    choose(page, kind="encoder")
    choose(page, kind="decoder")
    page.reload()
    expect(page.locator(".arithmetic h2")).to_have_text("The query “play → tennis”")
    assert numbers(page.locator(".keys small")) == column(weights["decoder"][0][2], 3, 6e-3)


def test_a_saved_picture_has_its_labels_and_numbers(browser, tmp_path, screenshots):
    weights = explained(tmp_path, TEXT, "--target", "<b>&\x07 tea")
    page = opened(browser, tmp_path / "a.html")
    choose(page, block=1, head=3)
    for kind in ("svg", "png"):
        with page.expect_download() as download:
            page.get_by_role("button", name=f"Save {kind.upper()}").click()
        assert download.value.suggested_filename == f"cross-1-3.{kind}"
        download.value.save_as(screenshots / f"saved.{kind}")
    svg = ElementTree.parse(screenshots / "saved.svg").getroot()
    texts = list(svg.itertext())
    assert {"cross attention, block 1, head 3", f"Input: {TEXT}", "Given translation: <b>&  tea"} <= set(texts)
    drawn = [float(text) for text in texts if re.fullmatch(r"\d\.\d\d", text)]
    assert drawn == pytest.approx([weight for row in weights["cross"][1][3] for weight in row], abs=6e-3)
    size = struct.unpack(">II", (screenshots / "saved.png").read_bytes()[16:24])
    assert size == (2 * int(svg.get("width")), 2 * int(svg.get("height")))


def test_it_says_when_a_head_is_off_or_the_output_is_cut(browser, tmp_path):
    explained(tmp_path, TEXT, "--without-head", "cross:1:3", "--max-tokens", 3)
    page = opened(browser, tmp_path / "a.html")
    expect(page.locator(".caption").last).to_contain_text("cut off after 3 tokens")
    expect(page.locator(".notice")).to_have_text("Switched off: cross:1:3")
    choose(page, block=1, head=3)
    expect(page.locator(".arithmetic")).to_contain_text("switched off")
    expect(page.locator("table")).to_have_count(0)


def test_the_arithmetic_adds_up_on_a_shortened_page(browser, tmp_path):
    steps("explain", TEXT * 9, "--out", tmp_path / "a.html")
    page = opened(browser, tmp_path / "a.html")
    choose(page, kind="encoder")
    expect(page.locator("tbody tr").last).to_contain_text("9 other keys")
    assert sum(numbers(page.locator("tbody .weight"))) == pytest.approx(1, abs=0.01)
    products = numbers(page.locator("tbody .product"))
    assert [sum(products[row::4]) for row in range(4)] == pytest.approx(
        numbers(page.locator("tfoot .product")), abs=0.1
    )
    expect(page.locator("thead")).to_contain_text("q·k÷ √16score")
    dot, scaled, score = numbers(page.locator("tbody tr").first.locator("td"))[:3]
    assert [scaled, score] == pytest.approx([dot / 4] * 2, abs=0.01)


@pytest.mark.parametrize("model", [["zh-en", TEXT], ["google-t5/t5-small", "translate English to German: Good day."]])
def test_it_fits_a_dark_phone(browser, tmp_path, screenshots, model):
    steps("explain", "--model", *model, "--out", tmp_path / "a.html")
    page = opened(browser, tmp_path / "a.html", width=390, has_touch=True, is_mobile=True, color_scheme="dark")
    query = page.locator(".queries button").nth(1)
    assert query.bounding_box()["height"] >= 44
    query.tap()
    expect(page.locator(".arithmetic h2")).to_be_in_viewport()
    expect(page.locator("tbody tr").nth(2)).to_be_in_viewport()
    assert page.evaluate("[document.documentElement.scrollWidth, innerWidth]") == [390, 390]
    expect(page.locator("attention-explorer")).to_have_css("background-color", "rgb(18, 18, 18)")
    page.screenshot(path=screenshots / f"phone-{model[0][:2]}.png", full_page=True)


def test_text_stays_text_and_a_still_picture_stands_in_for_scripts(browser, tmp_path):
    hostile = '"></script><img src=x onerror="document.title=1">&amp;'
    steps("explain", TEXT, "--target", hostile, "--out", tmp_path / "a.html")
    page = opened(browser, tmp_path / "a.html")
    expect(page.locator(".caption b").last).to_have_text(hostile)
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
        expect(page.locator(".thumbnail")).to_have_count(48)
        expect(page.get_by_text("of 512 source tokens")).to_have_count(left_out)
    choose(page, kind="encoder")
    expect(page.locator("thead")).to_contain_text("q·k+ biasscore")
    page.screenshot(path=screenshots / "explorer-t5.png")


@pytest.mark.parametrize(("model", "kind"), [("llama", "decoder"), ("bert-cased", "encoder")])
def test_a_model_of_one_half_shows_its_weights_and_its_likeliest_tokens(browser, tmp_path, screenshots, model, kind):
    seen = explained(tmp_path, "--model", ROOT / "tests/fixtures/language-models" / model, "<b>中[MASK]")
    page = opened(browser, tmp_path / "a.html", width=390)
    choose(page, block=1, head=3)
    page.locator(".queries button").nth(4).click()
    assert numbers(page.locator("tbody .weight")) == column(seen[kind][1][3], 4, 6e-4)
    guesses = seen["likeliest"][4]
    expect(page.locator(".likeliest th")).to_have_text([guess["token"] for guess in guesses] + ["all the others"])
    shown = numbers(page.locator(".likeliest td:nth-child(2)"))
    chances = [guess["probability"] for guess in guesses]
    assert shown == pytest.approx([*chances, 1 - sum(chances)], abs=6e-4)
    assert "translation" not in page.locator("attention-explorer").evaluate("node => node.shadowRoot.textContent")
    assert page.evaluate("document.documentElement.scrollWidth") <= 390
    page.screenshot(path=screenshots / f"{model}.png", full_page=True)
    assert not page.problems
