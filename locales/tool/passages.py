"""Cuts Markdown and code into what a translator sees, and puts the translations in its place."""

import re
from collections.abc import Callable
from typing import Literal

Kind = Literal["prose", "commands", "comment", "string", "message"]
# Given a piece of English, returns what is to stand there.
Translate = Callable[[Kind, str], str]

FENCE = r"^```(\w*)\n(.*?)^```$"
MATHS = r"\$\$.+?\$\$|\$[^$\n]+\$"
CODE_SPAN = r"`[^`\n]+`"
PLACEHOLDER = r"\{[^{}]*\}"
RUST = r"""'(?:\\.|[^\\'])'|"(?P<string>(?:\\.|[^\\"])*)"|//[/!]? ?(?P<comment>.*)|^:.*"""
PYTHON = r'''"""(?P<docstring>.+?)"""|"(?:\\.|[^\\"])*"|# (?P<comment>.*)'''


def has_words(text: str) -> bool:
    return re.search("[A-Za-z]{2}", text) is not None


def is_for_reading(string: str) -> bool:
    """Not a format alone, nor a name such as `dense.w_u.w` or `cross:3:0`."""
    bare = re.sub(rf"{PLACEHOLDER}|\\.", "", string)
    return has_words(bare) and not re.fullmatch(r"\S*[._/:]\w\S*", bare, re.A)


def code(source: str, translate: Translate, grammar: str = RUST) -> str:
    """Only comments and strings can change, so both editions run the same program."""

    def replace(match: re.Match[str]) -> str:
        group = match.lastgroup
        if group is None or not (is_for_reading if group == "string" else has_words)(match[group]):
            return match[0]
        new = translate("string" if group == "string" else "comment", match[group])
        return source[match.start() : match.start(group)] + new + source[match.end(group) : match.end()]

    return re.sub(grammar, replace, source, flags=re.M)


def block(text: str, translate: Translate) -> str:
    if fenced := re.fullmatch(FENCE, text, re.M | re.S):
        language, body = fenced.groups()
        if grammar := {"rust": RUST, "python": PYTHON}.get(language):
            return f"```{language}\n{code(body, translate, grammar)}```"
        return translate("commands", text)
    words = re.sub(MATHS, lambda formula: " ".join(re.findall(r"\\text\{(.*?)\}", formula[0])), text, flags=re.S)
    return translate("prose", text) if has_words(re.sub(r"</details>|<!--.*?-->", "", words)) else text


def markdown(text: str, translate: Translate) -> str:
    """A passage is what stands between blank lines."""
    blocks = rf"(?s:{FENCE})|^(?!```).+(?:\n(?!```).+)*"
    return re.sub(blocks, lambda match: block(match[0], translate), text, flags=re.M)
