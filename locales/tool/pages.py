"""Makes a Chinese notebook or page from the English one."""

import json
import posixpath
import re
from pathlib import Path

import passages
from passages import Translate

ROOT = Path(__file__).resolve().parents[2]
TRANSLATED = ("notation", "lab", "troubleshooting", "teaching", "questions", "projects", "tuning", "grading", "numpy")
MANUAL = ["README.md", *(f"docs/{name}.md" for name in TRANSLATED)]
# The kernel and the cells look for these in the notebook's own folder.
DATA = ("ablation.tsv", "my-corpus.tsv", "my-text.txt", "topics.tsv", "answers.tsv", "story.txt")
BESIDE_LESSONS = [f"notebooks/{name}" for name in ("evcxr.toml", *DATA)]


def chinese_path(path: str) -> str:
    """The same path, for a file that the editions share."""
    if path in ("README.md", "README.zh.md"):
        return "README.zh.md" if path == "README.md" else "README.md"
    if path.startswith("book/pages/en/"):
        return path.replace("/en/", "/zh/")
    if (
        path in MANUAL
        or path in BESIDE_LESSONS
        or path.endswith((".ipynb", "/README.md"))
        or path.startswith("images/")
    ):
        return posixpath.join(posixpath.dirname(path), "zh", posixpath.basename(path))
    return "images/zh" if path == "images" else path


def anchor(heading: str) -> str:
    return re.sub(r"[^\w -]", "", heading.lstrip("# ").lower()).replace(" ", "-")


class Pages:
    def __init__(self, manual: dict[str, str]) -> None:
        self.manual = manual

    def address(self, link: str, page: str) -> str:
        """Where a link of the English `page` leads from the Chinese one."""
        file, _, place = link.partition("#")
        target = posixpath.normpath(posixpath.join(posixpath.dirname(page), file)) if file else page
        if place and target in MANUAL:
            headings = re.findall("^#+ .*", (ROOT / target).read_text("utf-8"), re.M)
            place = next((anchor(self.manual.get(each, each)) for each in headings if anchor(each) == place), place)
        address = posixpath.relpath(chinese_path(target), posixpath.dirname(chinese_path(page)) or ".")
        return (address if file else "") + (f"#{place}" if place else "")

    def markdown(self, text: str, page: str, translate: Translate) -> str:
        def relinked(link: re.Match[str]) -> str:
            address = self.address(link[2], page)
            is_english = re.search(r"\.md(#|$)", address) and "README" not in address
            is_english = is_english and not any(posixpath.basename(each) in address for each in MANUAL)
            return ("（英文）" if is_english else "") + link[1] + address

        text = passages.markdown(text, translate)
        # The book's and the homework's pages are written for the place that they are copied to.
        if page.startswith(("book/", "assignments/")):
            return text
        return re.sub(r'(\]\(|src=")(?!https:)([^)"]+)', relinked, text)

    def notebook(self, path: str, translate: Translate) -> str:
        """With the outputs that the Chinese notebook already has. `lab --check --save` makes those."""
        notebook = json.loads((ROOT / path).read_bytes())
        made = ROOT / chinese_path(path)
        earlier = json.loads(made.read_bytes()) if made.exists() else {"cells": [], "metadata": {}}
        ran = {cell["id"]: cell for cell in earlier["cells"] if cell["cell_type"] == "code"}
        for cell in notebook["cells"]:
            source = "".join(cell["source"])
            if cell["cell_type"] == "code":
                source = passages.code(source, translate)
                cell["outputs"] = ran.get(cell["id"], {}).get("outputs", [])
            else:
                source = self.markdown(source, path, translate)
            for slide in cell["metadata"].get("slides", []):
                for holder, name in [(slide, "title"), *((piece, "say") for piece in slide["show"] if "say" in piece)]:
                    holder[name] = self.markdown(holder[name], path, translate)
            cell["source"] = source.replace('path = ".."', 'path = "../.."').splitlines(keepends=True)
        notebook["metadata"]["outputs_made_from"] = earlier["metadata"].get("outputs_made_from")
        return json.dumps(notebook, ensure_ascii=False, indent=1, sort_keys=True) + "\n"

    def chinese(self, path: str, translate: Translate) -> str:
        if path.endswith(".ipynb"):
            return self.notebook(path, translate)
        text = (ROOT / path).read_text("utf-8")
        if path.endswith("ablation.tsv"):
            return re.sub(r"(?<=\n)[^\t]+", lambda name: translate("string", name[0]), text)
        return text if path in BESIDE_LESSONS else self.markdown(text, path, translate)
