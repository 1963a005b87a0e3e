"""The book's Chinese edition: the switch, and the words around and inside the figures."""

import re

import pytest
from playwright.sync_api import expect
from served_book import PHONE, live_figure, settled

# The words of the interface, and none that a model reads or writes.
INTERFACE = """figure => [...figure.shadowRoot.querySelectorAll(".title, .title + p, .verdict, summary, caption")]
  .map((part) => part.textContent)"""
CHINESE = re.compile("[一-龥]")


def test_the_editions_have_the_same_pages(site):
    english, chinese = (
        {path.relative_to(site.folder / code) for path in (site.folder / code).rglob("*.html")} for code in ("en", "zh")
    )
    assert english == chinese and len(chinese) > 2 * 26


@pytest.mark.parametrize("screen", [{}, PHONE])
def test_the_switch_keeps_your_place_in_a_lesson(site, browser, screen):
    with site.page(browser, **screen) as page:
        page.goto(site.address + site.lesson("06"))
        page.evaluate("document.fonts.ready")
        page.get_by_role("heading", name="Try it").evaluate("heading => heading.scrollIntoView({block: 'center'})")
        for switch, heading in [("中文", "试一试"), ("English", "Try it")]:
            # A real click would first scroll the menu bar into view.
            page.locator("#mdbook-menu-bar").get_by_text(switch).evaluate("link => link.click()")
            expect(page.get_by_role("heading", name=heading)).to_be_in_viewport()
            assert page.evaluate("scrollY") > 2000


def test_the_switch_keeps_the_slide_and_the_playgrounds_state(site, browser):
    with site.page(browser) as page:
        page.goto(site.address + site.lesson("06", "-slides.html#2"))
        page.get_by_label("Next slide").click()
        count = page.locator("section").count()
        expect(page.locator("nav output")).to_have_text(f"3 / {count}")
        page.get_by_role("link", name="中文").click()
        expect(page.get_by_label("下一张")).to_be_visible()
        expect(page.locator("nav output")).to_have_text(f"3 / {count}")

        page.goto(site.address + "en/playground.html")
        live_figure(page).get_by_label("Sentence").fill("她喝茶。")
        expect(page.locator(".translation")).to_have_text("She drinks tea.")
        page.locator("#mdbook-menu-bar .switch").evaluate("link => link.click()")
        expect(page.locator("main h1")).to_have_text("演练场")
        expect(live_figure(page).get_by_label("句子")).to_have_value("她喝茶。")


@pytest.mark.parametrize("number", ["01", "02", "03", "04", "05", "07", "08", "09", "10", "12", "17", "19"])
def test_a_live_figure_speaks_chinese(site, browser, number):
    with site.page(browser) as page:
        page.goto(site.address + site.lesson(number, language="zh"))
        texts = live_figure(page).evaluate(INTERFACE)
        assert len(texts) >= 2 and not [text for text in texts if len(text) > 12 and not CHINESE.search(text)]


def test_the_library_in_the_browser_refuses_in_chinese(site, browser):
    with site.page(browser) as page:
        page.goto(site.address + "zh/playground.html")
        figure = live_figure(page)
        for text, message in [("猫" * 201, "201 个字符"), ("cat " * 21, "21 个词元"), ("zebra", "不在模型的词表里")]:
            figure.get_by_label("句子").fill(text)
            expect(settled(figure).get_by_role("status")).to_contain_text(message)
