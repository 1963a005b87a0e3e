"""One PO file, and the English that it has to cover."""

import difflib
from collections.abc import Iterator
from pathlib import Path

import polib
import rules
from passages import Kind

# A context, and the English.
Key = tuple[str | None, str]
HEADER = {
    "Project-Id-Version": "transformer-steps",
    "Language": "zh_CN",
    "MIME-Version": "1.0",
    "Content-Type": "text/plain; charset=UTF-8",
    "Content-Transfer-Encoding": "8bit",
    "Plural-Forms": "nplurals=1; plural=0;",
}


class Catalogue:
    def __init__(self, path: Path) -> None:
        self.path = path
        entries = polib.pofile(str(path)) if path.exists() else polib.POFile()
        self.entries: dict[Key, polib.POEntry] = {(entry.msgctxt, entry.msgid): entry for entry in entries}
        self.needed: dict[Key, Kind] = {}

    def translate(self, kind: Kind, english: str) -> str:
        """Notes that the English is in use. It stands in for Chinese that is missing."""
        key = (kind if kind in ("comment", "string") else None, english)
        self.needed[key] = kind
        return self.entries[key].msgstr if key in self.entries and self.entries[key].translated() else english

    def faults(self) -> Iterator[str]:
        for key in [*self.needed, *(key for key in self.entries if key not in self.needed)]:
            if key not in self.needed:
                found = ["the English has changed or gone"]
            elif key not in self.entries or not self.entries[key].translated():
                found = ["it has no Chinese, or its Chinese is marked fuzzy"]
            else:
                found = list(rules.faults(self.needed[key], key[1], self.entries[key].msgstr))
            yield from (f"{self.path.name}: {key[1][:70]!r}: {fault}" for fault in found)

    def save(self) -> None:
        """Changed English gets the Chinese of the text that it is most like, marked fuzzy."""
        gone = {
            english: entry.msgstr
            for (context, english), entry in self.entries.items()
            if entry.msgstr and (context, english) not in self.needed
        }
        file = polib.POFile(wrapwidth=0)
        file.metadata, file.header = (
            HEADER,
            "Simplified Chinese, written by a model. docs/translating.md says how to change it.",
        )
        for context, english in self.needed:
            entry = polib.POEntry(msgctxt=context, msgid=english)
            for earlier in (
                difflib.get_close_matches(english, gone, 1) if (context, english) not in self.entries else []
            ):
                entry.msgstr, entry.previous_msgid, entry.flags = gone[earlier], earlier, ["fuzzy"]
            file.append(self.entries.get((context, english), entry))
        self.path.write_text(str(file), "utf-8", newline="\n")
        self.entries = {(entry.msgctxt, entry.msgid): entry for entry in file}
