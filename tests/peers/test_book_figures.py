"""Drives each live figure. Every answer that the browser got is then compared with the native library's."""

import base64
import json
import math
import re

import numpy as np
import pytest
from playwright.sync_api import expect
from served_book import MARKUP, PHONE, ROOT, SCREENS, numbers, refuses_bad_text, settled


def bars(figure):
    return numbers(settled(figure).locator(".likeliest td:nth-child(2)"))


def test_01_edited_matrices_move_the_score(driven):
    with driven("01") as (_, figure):
        scores = figure.locator(".stack > div", has_text="How well each key matches").locator("td")
        assert numbers(scores) == [4, 0, 0]
        figure.get_by_label("W_Q, row 1, pronoun").fill("2.5")
        figure.get_by_label("W_K, row 0, noun").fill("-1")
        settled(figure)
        assert numbers(scores) == [0, 0, -1.5]
        for wrong in ["", "1e30"]:
            figure.get_by_label("W_V, row 2, food").fill(wrong)
            expect(settled(figure).get_by_role("status")).to_contain_text("Each entry of W_V")
        figure.get_by_role("button", name="Reset").click()
        figure.get_by_label("Word that looks").select_option("drinks")
        settled(figure)
        assert numbers(scores) == [0, 0, 4]
        refuses_bad_text(figure, "Words looked at")
        expect(figure.get_by_role("status")).to_contain_text("outside the lexicon")


def centre(locator):
    locator.scroll_into_view_if_needed()
    box = locator.bounding_box()
    return {"x": box["x"] + box["width"] / 2, "y": box["y"] + box["height"] / 2}


def test_02_the_query_follows_the_mouse_and_the_keys(driven):
    with driven("02") as (page, figure):
        assert bars(figure) == [0.965, 0.018, 0.018]
        start, end = centre(figure.locator(".handle")), centre(figure.locator(".dot").last)
        page.mouse.move(**start)
        page.mouse.down()
        page.mouse.move(**end, steps=4)
        page.mouse.up()
        assert bars(figure) == pytest.approx([e / (2 + math.e) for e in (1, 1, math.e)], abs=6e-4)
        for _ in range(5):
            figure.locator(".handle").press("ArrowRight")
        assert bars(figure) == pytest.approx([e / (1 + 2 * math.e) for e in (math.e, 1, math.e)], abs=6e-4)
        assert "02-" in page.url


def test_03_the_query_follows_a_finger(driven):
    with driven("03", **PHONE) as (page, figure):
        c = figure.locator("tfoot .product")
        assert numbers(c) == [0.98, 0.96, 0.02]
        finger = page.context.new_cdp_session(page)
        start, end = centre(figure.locator(".handle")), centre(figure.locator(".dot").nth(1))
        for kind, points in [("touchStart", [start]), ("touchMove", [end]), ("touchEnd", [])]:
            finger.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})
        expect(c).to_have_text(["0.67", "0.33", "0.33"])
        figure.get_by_text("The three matrices").tap()
        figure.get_by_label("W_V, row 2, food").fill("6")
        expect(c).to_have_text(["0.67", "0.33", "2.00"])


@pytest.mark.parametrize("screen", SCREENS)
def test_04_order_matters_only_with_positions(driven, screen):
    with driven("04", **screen) as (_, figure):
        shuffled = figure.locator(".alpha thead").last
        before = shuffled.text_content()
        figure.get_by_role("button", name="Shuffle").press("Enter")
        expect(shuffled).not_to_have_text(before)
        expect(figure.locator(".verdict")).to_contain_text("the same vector")
        figure.get_by_label("Follow").select_option("drinks")
        expect(figure.locator(".verdict")).to_contain_text("“drinks” was at place 1")
        followed = figure.locator(".scroll:not(.alpha) .followed")
        expect(followed).to_have_text(2 * ["drinks", "0.93", "0.02", "0.92"])
        figure.get_by_label("Positions").press("Space")
        expect(figure.locator(".verdict")).to_contain_text("Order matters")
        refuses_bad_text(figure, "Sentence")


def test_10_each_switch_does_what_its_formula_says(driven):
    with driven("10", "parts", **PHONE) as (_, figure):
        figure.get_by_label("Sentence").fill("cat it")
        alpha, c = (figure.locator(".stack").first.locator("table").nth(n).locator("td") for n in (0, 1))
        expect(alpha).to_have_text(["0.50", "0.98", "0.50", "0.02"])
        figure.get_by_label("Scale").tap()
        expect(alpha).to_have_text(["0.50", "0.94", "0.50", "0.06"])
        figure.get_by_label("Causal mask").tap()
        expect(alpha).to_have_text(["1.00", "0.94", "", "0.06"])
        figure.get_by_label("Residual").tap()
        settled(figure)
        assert numbers(c) == [2, 0.94, 2, 0.94, 0, 0, 0, 0, 0, 1, 0, 0]


def drawn_by_the_cell(lesson, code):
    """The two-place numbers in each picture that the cell with this code stores."""
    cells = json.loads(next((ROOT / "notebooks").glob(f"{lesson}-*.ipynb")).read_text())["cells"]
    cell = next(cell for cell in cells if cell["cell_type"] == "code" and code in "".join(cell["source"]))
    pictures = re.findall('base64,([^"]+)', "".join(cell["outputs"][-1]["data"]["text/html"]))
    return [re.findall(r">(\d\.\d\d)<", base64.b64decode(picture).decode()) for picture in pictures]


@pytest.mark.parametrize(
    ("lesson", "name", "code"),
    [
        ("04", "self-attention", "let mine"),
        ("08", "decoder", "let source"),
        ("09", "untrained", "fn next_token"),
        ("09", "trained", "let chinese"),
        ("10", "previous", "let mine"),
    ],
)
def test_a_sentence_figure_opens_with_the_numbers_of_its_cell(driven, lesson, name, code):
    with driven(lesson, name) as (_, figure):
        for table, drawn in zip(figure.locator("table").all(), drawn_by_the_cell(lesson, code), strict=True):
            shown = numbers(table.locator("td"))
            assert len(shown) > 8 and shown == pytest.approx(list(map(float, drawn[: len(shown)])), abs=0.011)


@pytest.mark.parametrize("screen", SCREENS)
@pytest.mark.parametrize(
    ("lesson", "name", "box", "text", "shown"),
    [
        ("04", "self-attention", "Sentence", "cat it", "cat0.500.98it0.500.02"),
        ("05", "heads", "Sentence", "drinks milk", "drinks0.020.50milk0.980.50"),
        ("07", "encoder", "Sentence", "狗吃米饭", "U is 512 × 3"),
        ("08", "decoder", "Target", "start cat", "U is 512 × 3, X′ is 512 × 2, and S is 512 × 2"),
        ("09", "untrained", "Sentence", "a b", "X and U are 512 × 3"),
        ("09", "trained", "Sentence", "我每天喝茶。", "I drink tea every day."),
        ("10", "previous", "Sentence", "dog it", "dog0.501.00it0.500.00"),
    ],
)
def test_a_sentence_figure_takes_the_readers_own(driven, lesson, name, box, text, shown, screen):
    with driven(lesson, name, **screen) as (page, figure):
        figure.get_by_label(box).fill(text)
        expect(figure.locator(".results")).to_contain_text(shown)
        expect(page.locator(".still:visible")).to_have_count(0)
        figure.get_by_label(box).fill("cat " * 21)
        expect(figure.get_by_role("status")).to_contain_text("21 tokens")


@pytest.mark.parametrize("width", [390, 1000, 1280])
@pytest.mark.parametrize(
    ("lesson", "query", "key"), [("15", "→ gelesen", "▁read"), ("19", "␣Ann → ␣Wu", "␣Wu"), ("21", "[MASK]", "[日本]")]
)
def test_an_explorer_opens_on_the_lessons_head_with_whole_words(site, browser, lesson, query, key, width):
    with site.page(browser, viewport={"width": width, "height": 800}) as page:
        page.goto(site.address + site.lesson(lesson))
        explorer = page.locator("attention-explorer")
        cut = "all => all.filter((each) => each.scrollWidth > each.clientWidth + 1).map((each) => each.textContent)"
        assert explorer.locator(".tokens, .tokens button").evaluate_all(cut) == []
        heads, chosen = (view.bounding_box() for view in explorer.locator(".views > *").all())
        assert (heads["y"] == chosen["y"]) == (width >= 1000)
        if lesson != "15":
            expect(explorer.locator(".queries [aria-pressed=true]")).to_have_text(query)
        explorer.locator(".queries button", has_text=query).last.click()
        strongest = np.argmax(numbers(explorer.locator("tbody .weight")))
        assert re.fullmatch(key, explorer.locator(".keys button").nth(strongest).get_attribute("title"))
        with page.expect_download() as saved:
            explorer.get_by_role("button", name="Save SVG").click()
        assert re.search(f">{key}<", saved.value.path().read_text())


def test_12_trains_in_a_worker_from_noise_to_a_translator(driven):
    # Training magnifies a difference in the last digit, so two processors agree only at its start.
    with driven("12", compared=lambda question: question["step"] <= 50) as (page, figure):
        assert len(page.workers) == 1
        noise = figure.locator(".results").inner_text()
        figure.get_by_role("button", name="Train").click()
        expect(figure.locator(".verdict")).to_contain_text("Loss", timeout=60_000)
        figure.get_by_role("button", name="Pause").click()
        expect(settled(figure).locator(".verdict")).not_to_contain_text("Step 900")
        figure.get_by_role("button", name="Train").click()
        expect(figure.locator(".verdict")).to_contain_text("exactly right", timeout=600_000)
        (_, first), *_, (_, last) = page.evaluate("[exchanges[0], exchanges.at(-1)]")
        assert last["losses"][0][1] > 5.5 and last["losses"][-1][1] < 1.1 and last["exact"] > 0.9
        expect(figure.locator(".attempt b")).to_have_text("Mary will play tennis in the park tomorrow.")
        mary = [max(alpha["rows"][0][0] for alpha in answer["alphas"]) for answer in (first, last)]
        assert mary[0] < 0.5 and mary[1] > 0.9
        rows = last["alphas"][last["aligner"]]["rows"]
        looks = {
            query.split()[-1]: last["kind"]["keys"][np.argmax([row[j] for row in rows])].split()[0]
            for j, query in enumerate(last["kind"]["queries"])
        }
        assert [looks[word].lower() for word in ["tennis", "park", "tomorrow"]] == ["网球", "公园", "明天"]
        assert last["agreement"] > 0.6
        figure.get_by_label("Sentence").fill("她每天喝茶。")
        expect(figure.locator(".attempt b")).to_have_text("She drinks tea every day.")
        expect(figure.locator(".alpha thead")).to_contain_text("tea")
        figure.get_by_label("Sentence").fill("玛丽明天会在公园打网球。")
        figure.get_by_role("button", name="Start again").click()
        assert settled(figure).locator(".results").inner_text() == noise


def test_17_makes_the_merges_of_the_lesson(driven):
    with driven("17") as (_, figure):
        tokens = figure.locator(".cut .chip span")
        figure.get_by_label("Learn from").select_option("itself")
        figure.get_by_label("Text", exact=True).fill("banana bandana")
        expect(tokens).to_have_text(["ban", "ana", "␣", "ban", "d", "ana"])
        expect(figure.locator(".made li")).to_have_text(["a + n → an", "b + an → ban", "an + a → ana"])
        figure.get_by_label("Text", exact=True).fill(2 * " \t\u00a0\u3000\u200b\ufe0f")
        for shown in ["␣", "\\t", "\\u{a0}", "\\u{3000}", "\\u{200b}", "\\u{fe0f}"]:
            expect(figure.locator(".made")).to_contain_text(shown)
        figure.get_by_label("Text", exact=True).fill("  ")
        expect(tokens).to_have_text(["␣", "␣"])
        figure.get_by_label("Text", exact=True).fill(MARKUP)
        figure.get_by_label("Merges").press("Home")
        expect(tokens).to_have_text(list(MARKUP.replace(" ", "␣")))
        figure.get_by_label("Text", exact=True).fill("")
        expect(figure.get_by_role("status")).to_contain_text("Type a few words")


def test_19_shapes_real_probabilities(driven):
    with driven("19") as (_, figure):
        plain = bars(figure)
        assert sum(plain) == pytest.approx(1, abs=0.005)
        figure.get_by_label("Top-p").fill("0.45")
        assert bars(figure)[:4] == pytest.approx([p / sum(plain[:3]) for p in plain[:3]] + [0], abs=2e-3)
        figure.get_by_label("Top-p").press("End")
        figure.get_by_label("Temperature").fill("0.05")
        expect(figure.locator(".verdict")).to_contain_text("50,257 of 50,257")
        figure.get_by_label("Top-k").fill("50")
        expect(settled(figure).locator(".verdict")).to_contain_text("keep 50 of")
        figure.get_by_label("Top-k").fill("2")
        figure.get_by_label("Temperature").fill("0.5")
        assert bars(figure)[0] == pytest.approx(plain[0] ** 2 / (plain[0] ** 2 + plain[1] ** 2), abs=3e-3)
        figure.get_by_label("Temperature").press("Home")
        figure.get_by_label("Prompt").select_option("1")
        expect(figure.locator(".likeliest tr").first).to_have_text("␣America1.000")


def test_23_a_rank_makes_as_much_of_a_change_as_the_singular_values_allow(driven):
    with driven("23", **PHONE) as (page, figure):
        wanted = figure.get_by_role("checkbox")
        for shape, rank in [("cross", 1), ("cross", 2), ("stripes", 1), ("diagonal", 2), ("diagonal", 8), (None, 3)]:
            if shape:
                figure.get_by_label("Start from").select_option(shape)
            else:
                wanted.first.press("ArrowRight")
                page.keyboard.press("Space")
                for name in ["row 5, column 2", "row 5, column 6", "row 7, column 0"]:
                    figure.get_by_label(name).tap()
            figure.get_by_label("Rank").fill(str(rank))
            change = np.reshape(wanted.evaluate_all("boxes => boxes.map((box) => +box.checked)"), (8, 8))
            missed = (np.linalg.svd(change, compute_uv=False)[rank:] ** 2).sum() / change.sum()
            expect(settled(figure).locator(".verdict")).to_contain_text(f"hold {16 * rank} weights")
            expect(figure.locator(".verdict")).to_contain_text(f"miss {100 * missed:.0f}%")
            made = np.reshape(numbers(figure.locator(".stack td")), (8, 8))
            assert ((made - change) ** 2).sum() / change.sum() == pytest.approx(missed, abs=0.01)
        assert change.sum() == 12
