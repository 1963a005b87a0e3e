"""Worksheets, as Chromium prints them."""

import re

import pytest
from conftest import steps


@pytest.mark.parametrize("language", ["en", "zh"])
@pytest.mark.parametrize("paper", ["A4", "Letter"])
def test_each_set_is_the_two_sides_of_one_sheet(browser, tmp_path, paper, language):
    (tmp_path / "roster.csv").write_text("".join(f"Maria Garcia Lopez,{20260000 + n}\n" for n in range(30)))
    options = ["--roster", "roster.csv", "--set", "1,2,3,4,5,6", "--secret", "s", "--out", "."]
    steps("assignment", "worksheet", "--language", language, *options, cwd=tmp_path)
    page = browser.new_page()
    page.goto((tmp_path / "print-all.html").as_uri())
    printed = page.pdf(format=paper, margin=dict.fromkeys(["top", "right", "bottom", "left"], "1in"))
    assert len(re.findall(rb"/Type /Page\b", printed)) == 30 * 6 * 2
