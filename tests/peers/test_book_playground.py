"""Drives the playground. As with the other figures, its answers are compared with the native library's."""

import json
import math
import statistics

import pytest
from conftest import steps
from playwright.sync_api import expect
from served_book import PHONE, SCREENS, largest_difference, live_figure, numbers, refuses_bad_text, settled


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


@pytest.mark.parametrize("screen", SCREENS)
def test_the_steps_column_is_in_sight_and_a_head_goes_off_without_losing_the_step(driven, screen):
    in_sight = """cell => {
      const [frame, box] = [cell.closest(".scroll"), cell].map((each) => each.getBoundingClientRect());
      return frame.left <= box.left && box.right <= frame.right + 1;
    }"""
    with driven("en/playground.html#text=玛丽明天不会在图书馆给汤姆打电话。", **screen) as (_, figure):
        for tab in ["weights α", "queries", "contexts"]:
            figure.get_by_role("button", name=tab).click()
            table = settled(figure).locator(".detail .scroll").first
            assert table.locator("thead th").last.evaluate(in_sight), tab
        figure.get_by_role("button", name="step 3:").click()
        for name in ["Switch this head off", "Switch all on"]:
            settled(figure).get_by_role("button", name=name).click()
            expect(settled(figure).get_by_role("button", name="step 3:")).to_have_attribute("aria-pressed", "true")


@pytest.mark.parametrize("screen", SCREENS)
def test_play_leaves_an_input_method_alone_and_a_heading_leaves_the_address(driven, screen):
    with driven("en/playground.html", **screen) as (page, figure):
        box = figure.get_by_label("Sentence")
        figure.get_by_role("button", name="step 1:").click()
        settled(figure).get_by_role("button", name="Play", exact=True).click()
        box.press("End")
        spelling = {"text": "ni hao", "selectionStart": 6, "selectionEnd": 6}
        page.context.new_cdp_session(page).send("Input.imeSetComposition", spelling)
        expect(figure.locator(".next")).to_contain_text("writes </s>")
        expect(box).to_have_value("玛丽明天会在公园打网球。ni hao")

        box.blur()
        box.fill("她喝茶。")
        expect(figure.locator(".translation")).to_have_text("She drinks tea.")
        page.locator("main h1 a").click()
        page.wait_for_function("location.hash.includes('text=')")
        page.reload()
        expect(live_figure(page).locator(".translation")).to_have_text("She drinks tea.")


@pytest.mark.parametrize("screen", SCREENS)
def test_the_bars_add_up_the_labels_are_explained_and_strange_words_lead_to_the_list(site, browser, screen):
    with site.page(browser, **screen) as page:
        page.goto(site.address + "en/playground.html#box=p")
        figure = live_figure(page)
        expect(figure.locator(".likeliest th").last).to_have_text("all the others")
        assert sum(numbers(figure.locator(".likeliest td:nth-child(2)"))) == pytest.approx(1, abs=0.003)
        for label in ["</s>", "cross:1:3", "a → b", "q·k", "C: 64 × 9"]:
            expect(page.locator("main > .table-wrapper")).to_contain_text(label)
        expect(figure.get_by_role("link")).to_have_count(0)
        figure.get_by_label("Sentence").fill("She has a zebra.")
        figure.get_by_role("link", name="See the words that it knows").click()
        expect(page.get_by_role("heading", name="Word list")).to_be_in_viewport()
