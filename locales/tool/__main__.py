"""Keeps the Chinese edition in step with the English. docs/translating.md describes it.

`update` brings the catalogues and the files made from them up to date. `check` only looks. Both list what is amiss.
"""

import argparse
import sys
from collections.abc import Iterator

import messages
from catalogue import Catalogue
from pages import BESIDE_LESSONS, MANUAL, ROOT, Pages, chinese_path

import assignments

BINARY = "tools"
# A file's messages belong to the first catalogue that names its folder.
PROGRAMS = {
    "messages/explorer": ["src/plot/explorer"],
    "messages/classroom": [f"{BINARY}/classroom", f"{BINARY}/cli/assignment.rs", f"{BINARY}/cli/check.rs"],
    "messages/lab": [BINARY],
    "messages/library": ["src"],
    "messages/images": ["examples"],
    # Every reader of a live figure downloads this one.
    "live": ["book/live/src"],
    "book": ["book/src", "book/checker/src", "book/scripts"],
}


def found(pattern: str) -> list[str]:
    return sorted(path.relative_to(ROOT).as_posix() for path in ROOT.glob(pattern))


def documents() -> dict[str, list[str]]:
    return {f"lessons/{path.split('/')[1][:2]}": [path] for path in found("notebooks/*.ipynb")} | {
        "lessons/data": BESIDE_LESSONS,
        "manual": MANUAL,
        "book": found("book/pages/en/*.md"),
        "homework": ["assignments/templates/README.md", "assignments/templates/python/README.md"],
    }


def messages_of(name: str) -> Iterator[str]:
    if name == "messages/assignments":
        yield from assignments.texts()
    for path in (
        path
        for folder in ("src", BINARY, "examples", *PROGRAMS["live"], *PROGRAMS["book"])
        for path in found(f"{folder}/**/*")
    ):
        owner = next(owner for owner, folders in PROGRAMS.items() if path.startswith(tuple(folders)))
        if owner == name and path.endswith((".rs", ".js", ".py")):
            yield from messages.in_source(ROOT / path)


def catalogue(name: str) -> Catalogue:
    return Catalogue(ROOT / "locales/zh" / f"{name}.po")


def faults(name: str, is_updating: bool) -> Iterator[str]:
    texts = catalogue(name)
    pages = Pages({english: entry.msgstr or english for (_, english), entry in catalogue("manual").entries.items()})
    made = {chinese_path(path): pages.chinese(path, texts.translate) for path in documents().get(name, [])}
    for message in messages_of(name):
        texts.translate("message", message)
    if is_updating:
        texts.save()
    yield from texts.faults()
    for path, text in made.items():
        file = ROOT / path
        if file.exists() and file.read_text("utf-8") == text:
            continue
        if is_updating:
            file.parent.mkdir(exist_ok=True)
            file.write_text(text, "utf-8", newline="\n")
        else:
            yield f"{path} is not what its English and {name}.po make"


def main() -> int:
    names = list(dict.fromkeys([*documents(), *PROGRAMS, "messages/assignments"]))
    parser = argparse.ArgumentParser(prog="python locales/tool", description=__doc__)
    parser.add_argument("action", choices=["update", "check"])
    parser.add_argument("catalogues", nargs="*", default=names, help="such as lessons/04 or manual [default: all]")
    arguments = parser.parse_args()
    if unknown := set(arguments.catalogues) - set(names):
        parser.error(f"there is no catalogue {', '.join(unknown)}; there are {', '.join(names)}")
    amiss = [fault for name in arguments.catalogues for fault in faults(name, arguments.action == "update")]
    for fault in amiss:
        print(fault)
    if amiss:
        print(
            f"{len(amiss)} to mend. `python locales/tool update` adds the new English to the catalogues.",
            file=sys.stderr,
        )
    return int(bool(amiss))


if __name__ == "__main__":
    sys.exit(main())
