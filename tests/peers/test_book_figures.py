"""Drives each live figure. Every answer that the browser got is then compared with the native library's."""

import contextlib
import json
import math
import statistics

import numpy as np
import pytest
from conftest import steps
from playwright.sync_api import expect
from served_book import PHONE, live_figure, numbers, settled

MARKUP = "<img src=x onerror=alert(1)>"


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
    def drive(path, compared=lambda question: True, **options):
        with site.page(browser, **options) as page:
            page.goto(site.address + (path if "/" in path else site.lesson(path)))
            yield page, live_figure(page)
            exchanges = {json.dumps(question): answer for question, answer in page.evaluate("exchanges")}
        questions = [question for question in map(json.loads, exchanges) if compared(question)]
        answers = [exchanges[json.dumps(question)] for question in questions]
        difference = largest_difference(answers, site.natively(questions))
        print(f"{path}: {len(answers)} answers within {difference:.1e} of the native library's")
        assert answers and difference < 1e-4

    return drive


def bars(figure):
    return numbers(settled(figure).locator(".likeliest td:nth-child(2)"))


def refuses_bad_text(figure, label):
    for text, message in [(" ", "Type a few words"), ("猫" * 100_000, "100000 characters"), ("!?", "no words")]:
        figure.get_by_label(label).fill(text)
        expect(figure.get_by_role("status")).to_contain_text(message)
    figure.get_by_label(label).fill("cat " * 21)
    expect(figure.get_by_role("status")).to_contain_text("21 tokens")
    figure.get_by_label(label).fill(f"zebra {MARKUP}")
    expect(settled(figure).get_by_role("status")).to_contain_text(" ")
    assert figure.locator("img").count() == 0


def test_01_edited_matrices_move_the_score(driven):
    with driven("01") as (_, figure):
        scores = figure.locator(".stack table").last.locator("td")
        assert numbers(scores) == [4, 0, 0]
        figure.get_by_label("W_Q, row 1, pronoun").fill("2.5")
        figure.get_by_label("W_K, row 0, noun").fill("-1")
        settled(figure)
        assert numbers(scores) == [0, 0, -1.5]
        for wrong in ["", "1e30"]:
            figure.get_by_label("W_V, row 2, food").fill(wrong)
            expect(settled(figure).get_by_role("status")).to_contain_text("Each entry of W_V")
        figure.get_by_role("button", name="Reset").click()
        figure.get_by_label("Query from").select_option("drinks")
        settled(figure)
        assert numbers(scores) == [0, 0, 4]
        refuses_bad_text(figure, "Keys from")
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


def test_04_order_matters_only_with_positions(driven):
    with driven("04") as (_, figure):
        shuffled = figure.locator(".alpha thead").last
        before = shuffled.text_content()
        figure.get_by_role("button", name="Shuffle").press("Enter")
        expect(shuffled).not_to_have_text(before)
        expect(figure.locator(".verdict")).to_contain_text("the same vector")
        figure.get_by_label("Positions").press("Space")
        expect(figure.locator(".verdict")).to_contain_text("Order matters")
        refuses_bad_text(figure, "Sentence")


def test_10_each_switch_does_what_its_formula_says(driven):
    with driven("10", **PHONE) as (_, figure):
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
        figure.get_by_role("button", name="Start again").click()
        assert settled(figure).locator(".results").inner_text() == noise


def test_17_makes_the_merges_of_the_lesson(driven):
    with driven("17") as (_, figure):
        tokens = figure.locator(".cut .chip span")
        figure.get_by_label("Learn from").select_option("itself")
        figure.get_by_label("Text", exact=True).fill("banana bandana")
        expect(tokens).to_have_text(["ban", "ana", "␣", "ban", "d", "ana"])
        expect(figure.locator(".made li")).to_have_text(["a + n → an", "b + an → ban", "an + a → ana"])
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


def test_the_playground_is_one_click_and_3_mb_from_the_front_page(site, browser):
    with site.page(browser) as page:
        page.goto(site.address)
        page.get_by_role("link", name="Open the playground").click()
        live_figure(page)
        address = page.url
    with site.page(browser) as page:
        site.sent.clear()
        page.goto(address)
        figure = live_figure(page)
        assert 2_000_000 < sum(site.sent.values()) <= 3_000_000
        print(f"the playground is ready after {sum(site.sent.values())} bytes")
        # For docs/book.md. A time is never a test.
        timed = """(figure, text) => new Promise((done) => {
          const [input, start] = [figure.shadowRoot.querySelector("input"), performance.now()];
          figure.worker.addEventListener("message", () => requestAnimationFrame(() =>
            setTimeout(() => done(performance.now() - start))), { once: true });
          Object.assign(input, { value: text }).dispatchEvent(new InputEvent("input"));
        })"""
        times = [figure.evaluate(timed, text) for text in ["这是我昨天买的书。", "玛丽明天会在公园打网球。"] * 10]
        print(f"from a key to the painted answer: median {statistics.median(times):.0f} ms, most {max(times):.0f}")


@pytest.mark.parametrize(("model", "text"), [("zh-en", "他不在家喝咖啡。"), ("en-zh", "She has three red books.")])
def test_the_playground_shows_what_the_command_line_works_out(driven, tmp_path, model, text):
    steps("explain", "--model", model, text, "--out", tmp_path / "a.json")
    explained = json.loads((tmp_path / "a.json").read_text())
    with driven("en/playground.html") as (page, figure):
        figure.get_by_label("Sentence").fill(text)
        expect(figure.locator(".translation")).to_have_text(steps("translate", "--model", model, text).stdout.strip())
        answer = page.evaluate("exchanges.at(-1)[1]")
        boxes = {box["id"]: box for box in answer["encoder"] + answer["decoder"]}
        for name, box in boxes.items():
            figure.locator(f"[data-key='{name}']").click()
            if box["heads"]:
                kind, block = name.split(":")
                alphas = explained[kind][int(block)]
                assert largest_difference([head["alpha"]["rows"] for head in box["heads"]], alphas) < 1e-4
                figure.get_by_label(f"{name}:3").click()
                assert numbers(settled(figure).locator(".alpha td")) == pytest.approx(sum(alphas[3], []), abs=0.0051)
                figure.locator("[data-key='weight 1 2']").click()
                expect(figure.locator(".sum b")).to_have_text(f"{alphas[3][1][2]:.3f}")
            elif name != "p":
                expect(figure.locator(".tall td")).to_have_count(math.prod(box["shape"]))
        expect(figure.locator(".likeliest th").first).to_have_text("</s>")


def test_the_playground_steps_switches_heads_off_and_keeps_its_place(driven, site, browser):
    with driven("en/playground.html", **PHONE) as (page, figure):
        figure.get_by_role("button", name="step 1:").tap()
        expect(figure.locator(".next")).to_contain_text("writes Mary")
        figure.get_by_role("button", name="Next").press("Enter")
        expect(figure.locator(".next")).to_contain_text("writes will")
        figure.get_by_role("button", name="Play", exact=True).tap()
        expect(figure.locator(".next")).to_contain_text("writes play")
        usual = figure.locator(".translation").text_content()
        for head in range(4):
            figure.get_by_label(f"cross:1:{head}").tap()
            settled(figure).get_by_role("button", name="Switch this head off").tap()
        expect(figure.locator(".notice b")).to_have_text(usual)
        expect(figure.locator(".translation")).not_to_have_text(usual)
        figure.get_by_role("button", name="Back").tap()
        figure.get_by_role("button", name="keys").tap()
        shown = settled(figure).locator(".results").text_content()
        with site.page(browser) as other:
            other.goto(page.url)
            assert live_figure(other).locator(".results").text_content() == shown
            other.goto(f"{site.address}en/playground.html#text=她喝茶&box=nothing&head=77&step=-1&off=x,cross:9:9")
            expect(other.locator(".translation")).to_have_text("She drinks tea.")
        figure.get_by_role("button", name="Switch all on").tap()
        expect(figure.locator(".translation")).to_have_text(usual)
        refuses_bad_text(figure, "Sentence")
        expect(figure.get_by_role("status")).to_contain_text("Not in the model's vocabulary")
