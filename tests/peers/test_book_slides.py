"""The slides, on a projector, on paper and on a phone."""

import re
from pathlib import Path

import pytest
from playwright.sync_api import expect
from served_book import PHONE, settled

PROJECTOR = {"viewport": {"width": 1280, "height": 720}}
SIZES = [(800, 600), (390, 800), (1920, 1080)]
FAULTS = (Path(__file__).parent / "slide_faults.js").read_text()


def loaded(page, address):
    page.goto(address)
    page.evaluate("document.fonts.ready")
    for figure in page.locator("live-figure").all():
        expect(settled(figure)).to_have_attribute("ready", "")
    page.wait_for_function("""[...document.querySelectorAll("live-figure, attention-explorer")]
      .every((figure) => figure.shadowRoot.querySelector("link")?.sheet)""")
    page.evaluate("document.fonts.ready")


@pytest.mark.parametrize("number", [f"{number:02}" for number in range(26)])
def test_no_slide_overflows_or_has_a_small_label_or_plotting_code(site, browser, number):
    faults, counts = {}, set()
    with site.page(browser, **PROJECTOR) as page:
        for language in ["en", "zh"]:
            loaded(page, site.address + site.lesson(number, "-slides.html", language))
            counts.add(count := page.locator("section").count())
            for slide in range(1, count + 1):
                page.evaluate("slide => location.replace(`#${slide}`)", slide)
                expect(page.locator("nav output")).to_have_text(f"{slide} / {count}")
                faults[language, slide] = page.evaluate(FAULTS)
            lesson = (site.folder / site.lesson(number, language=language)).read_text()
            figures = page.locator("live-figure, attention-explorer").count()
            assert figures == len(re.findall("<live-figure|<attention-explorer", lesson))
    assert {slide: found for slide, found in faults.items() if found} == {}
    assert len(counts) == 1 and 10 <= count <= 20


@pytest.mark.parametrize(
    ("spoil", "fault"),
    [
        ("slide.querySelector('figure').style.maxHeight = '200px'", "labels of"),
        ("slide.querySelector('h2').style.marginTop = '700px'", "it overflows"),
        ("slide.append(Object.assign(document.createElement('pre'), {textContent: 'plot::x()'}))", "plotting code"),
    ],
)
def test_a_spoilt_slide_is_noticed(site, browser, spoil, fault):
    with site.page(browser, **PROJECTOR) as page:
        loaded(page, site.address + site.lesson("10", "-slides.html#4"))
        page.locator(".current section").evaluate(f"slide => {{ {spoil} }}")
        assert fault in str(page.evaluate(FAULTS))


def test_a_clicker_turns_them_and_the_place_survives(site, browser):
    with site.page(browser, **PROJECTOR) as page:
        loaded(page, site.address + site.lesson("10", "-slides.html"))
        counter, title = page.locator("nav output"), page.get_by_role("heading", level=2).first
        for key in ["ArrowRight", "PageDown", "Space", "ArrowDown", "PageUp"]:
            page.keyboard.press(key)
        for change in [
            page.reload,
            *(lambda w=w, h=h: page.set_viewport_size({"width": w, "height": h}) for w, h in SIZES),
        ]:
            change()
            expect(counter).to_contain_text("4 /")
            expect(title).to_contain_text("With the scale")
            expect(title).to_be_in_viewport(ratio=1)

        page.keyboard.press("PageDown")
        figure = page.locator(".current live-figure")
        figure.get_by_label("Sentence").fill("dog it")
        expect(figure.locator("td")).to_have_text(["0.50", "1.00", "0.50", "0.00"])
        figure.locator("td").first.click()
        for key, place in [("ArrowRight", "5 /"), ("PageDown", "6 /"), ("ArrowRight", "7 /"), ("End", "19 /")]:
            page.keyboard.press(key)
            expect(counter).to_contain_text(place)


def test_an_answer_waits_for_a_click_and_the_notes_follow_in_their_own_window(site, browser):
    with site.page(browser, **PROJECTOR) as page:
        loaded(page, site.address + site.lesson("10", "-slides.html#17"))
        with page.expect_popup() as opened:
            page.get_by_role("link", name="Notes").click()
        notes = opened.value
        expect(notes.locator(".current aside")).to_contain_text("Follow the residual arrows")
        expect(notes.locator(".current aside")).to_be_in_viewport()
        expect(page.locator(".current aside")).to_be_hidden()
        notes.keyboard.press("PageDown")
        expect(page.locator("nav output")).to_contain_text("18 /")
        expect(page.locator(".current .later")).to_be_hidden()
        notes.keyboard.press("PageDown")
        expect(page.locator(".current .later")).to_be_visible()

        # Its link to the other edition gives notes in Chinese for the same audience.
        notes.get_by_role("link", name="中文").click()
        expect(notes.locator(".current aside")).to_contain_text("再把权重置为 0")
        notes.keyboard.press("b")
        expect(page.locator("html")).to_have_class(re.compile("blank"))
        for key in ["Home", *["PageDown"] * 4]:
            notes.keyboard.press(key)
        expect(page.locator("html")).not_to_have_class(re.compile("blank"))
        expect(page.locator("nav output")).to_contain_text("5 /")
        expect(notes.get_by_text("观众看到的窗口")).to_be_visible()


def test_the_space_bar_still_turns_after_a_click_on_a_button(site, browser):
    with site.page(browser, **PROJECTOR) as page:
        loaded(page, site.address + site.lesson("05", "-slides.html#4"))
        page.get_by_label("Previous slide").click()
        page.keyboard.press("Space")
        expect(page.locator("nav output")).to_contain_text("4 /")


def test_a_long_sentence_stays_on_its_slide(site, browser):
    with site.page(browser, **PROJECTOR) as page:
        loaded(page, site.address + site.lesson("04", "-slides.html#11"))
        figure = page.locator(".current live-figure")
        figure.get_by_label("Sentence").fill("the dog chases the cat and then the cat drinks milk")
        expect(figure.locator("td")).to_have_count(11 * 11)
        for part in [figure.get_by_label("Sentence"), figure.locator("td").last]:
            expect(part).to_be_in_viewport(ratio=0.99)


@pytest.mark.parametrize("number", ["10", "15"])
def test_they_print_one_to_a_page(site, browser, number):
    with site.page(browser, **PROJECTOR) as page:
        loaded(page, site.address + site.lesson(number, "-slides.html#3"))
        pages = re.findall(rb"/MediaBox \[0 0 (\d+) (\d+)", page.pdf(prefer_css_page_size=True))
        assert pages == [(b"960", b"540")] * page.locator("section").count()


def test_a_phone_shows_a_slide_above_its_notes(site, browser):
    with site.page(browser, **PHONE) as page:
        page.goto(site.address + site.lesson("10", "-slides.html#3"))
        page.get_by_label("Next slide").tap()
        expect(page.get_by_role("heading", name="With the scale")).to_be_in_viewport(ratio=1)
        expect(page.locator(".current aside")).to_contain_text("The same random head")
        expect(page.locator(".current aside")).to_be_visible()
