"""What a translation must keep of its English, and how Chinese is typed."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterator
from decimal import Decimal

from passages import CODE_SPAN, MATHS, PLACEHOLDER, Kind

HAN = r"[\u4e00-\u9fff]"
LINK = r'(?:\]\(|(?:href|src)=")([^)"]+)'
SCALES = {"thousand": 10**3, "million": 10**6, "billion": 10**9, "trillion": 10**12}
SCALES |= {"万亿": 10**12, "万": 10**4, "亿": 10**8}
SPELT = {"two": "两二双俩", "three": "三", "four": "四", "five": "五", "six": "六", "seven": "七", "eight": "八"}
SPELT |= {"nine": "九", "ten": "十", "hundred": "百", "thousand": "千万"}


def formulas(text: str) -> list[str]:
    r"""The words in a `\text{…}` may be translated."""
    found = re.findall(MATHS, re.sub(CODE_SPAN, "", text), re.S)
    return [re.sub(r"\\text\{.*?\}", r"\\text{}", formula) for formula in found]


def numbers(text: str) -> list[str]:
    """By value, since 60 million is 6000 万."""
    number = rf"((?:(?<![\w)\]}}−-])[−-])?\d+(?:,\d{{3}}(?!\d))*(?:\.\d+)?)\s*({'|'.join(SCALES)})?"
    found = re.findall(number, re.sub(LINK, "", text), re.A)
    values = (Decimal(digits.replace(",", "").replace("−", "-")) * SCALES.get(scale, 1) for digits, scale in found)
    return [f"{value.normalize():f}" for value in values]


def placeholders(text: str) -> list[str]:
    """Those with no name take their values in order. A width may change, since a Chinese character is wider."""
    found = [re.sub(r":[<>^]?\d*", ":", each).replace(":}", "}") for each in re.findall(PLACEHOLDER, text)]
    return [each for each in found if each[1].isalpha()] + ["".join(each for each in found if not each[1].isalpha())]


def structure(text: str) -> list[str]:
    """Headings, the items of lists, the rows of tables, and tags."""
    rows = ["".join(re.findall(r"(?<!\\)\|", row)) for row in re.findall(r"^\|.*", text, re.M)]
    return rows + re.findall(r"^#+ |^ *- |^\d+\. |</?(?:details|summary|p|a|img)\b", text, re.M)


def commands(text: str) -> list[str]:
    return [re.sub(r" --language zh|\s*#.*", "", line) for line in text.splitlines()]


def differences(what: str, find: Callable[[str], list[str]], english: str, chinese: str) -> Iterator[str]:
    theirs, ours = Counter(find(english)), Counter(find(chinese))
    if theirs != ours:
        yield f"{what} differ: only the English has {list(theirs - ours)}, and only the Chinese {list(ours - theirs)}"


def unclosed_emphasis(text: str) -> bool:
    """Markdown leaves the stars in `**看图。**然后`: beside a mark inside, it wants a space or a mark outside."""

    def is_mark(character: str) -> bool:
        return unicodedata.category(character)[0] in "PS"

    edges = [
        edge
        for before, _, inside, after in re.findall(r"(?<=(.))(?<!\\)(\*\*?)(?=\S)([^*\n]+)\2(?=(.))", f" {text} ", re.S)
        for edge in ((inside[0], before), (inside[-1], after))
    ]
    return any(is_mark(inside) and not (outside.isspace() or is_mark(outside)) for inside, outside in edges)


def faults(kind: Kind, english: str, chinese: str) -> Iterator[str]:
    if kind == "commands":
        yield from differences("the commands", commands, english, chinese)
    if kind in ("string", "message"):
        yield from differences("the placeholders", placeholders, english, chinese)
        english, chinese = (re.sub(PLACEHOLDER, "…", text) for text in (english, chinese))
    if kind == "string" and re.search(r'(?<!\\)"', chinese) or kind == "comment" and "\n" in chinese:
        yield "it would end its string or its comment"
    yield from differences("the numbers", numbers, english, chinese)
    # A model's input stays as it is.
    if kind == "commands" or kind == "string" and english == chinese:
        return
    if lost := [span for span in re.findall(CODE_SPAN, english) if span not in chinese and kind != "prose"]:
        yield f"it lacks the code {lost}"
    words, written = (re.sub(rf"{CODE_SPAN}|{MATHS}|{LINK}", "`", text, flags=re.S) for text in (english, chinese))
    if len(re.findall(r"\b[a-z]{3,} [a-z]{2,}", words)) > 1 and not re.search(HAN, chinese):
        yield "it has no Chinese"
    for word, numerals in SPELT.items():
        is_counted = re.search(rf"(?<!\d )\b{word}\b", words, re.I) and word not in written.lower()
        if is_counted and not set(numerals) & set(chinese):
            yield f"the English has “{word}”, and the Chinese no {numerals[0]}"
    if mark := re.search(rf"{HAN}[,;?!]|{HAN}[.:](?:\s|$)", written):
        yield f"“{mark[0].strip()}” needs a Chinese mark"
    if kind == "prose":
        yield from differences("the formulas", formulas, english, chinese)
        yield from differences("the links", lambda text: re.findall(LINK, text), english, chinese)
        yield from differences("the headings, items or rows", structure, english, chinese)
        if unclosed_emphasis(re.sub(rf"{CODE_SPAN}|{MATHS}", "``", chinese, flags=re.S)):
            yield "emphasis that begins or ends with a mark needs a space outside it"
