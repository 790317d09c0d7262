"""Usage: check_messages.py SRC. Checks the catalogue in SRC/model/messages against the source.

Each text that a route can give needs an entry, each entry needs a text, and an entry's Chinese has
the arguments of its English. For a missing entry, it prints one to fill in.
"""

import re
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Iterator

from english_texts import HOLE, PLURAL, STRING, Text, find_texts, unquote

NO_CODE = "part"
ARGUMENTS_MAX = 10
STORED_ONLY = "released.po"  # text that only an earlier release writes
ENTRY = re.compile(rf"msgctxt ({STRING})\nmsgid ({STRING})\nmsgstr ({STRING})$", re.M)
PLACEHOLDER = re.compile(r"\{([#@-]?)([a-z_]+)\}")
CODE = re.compile(r"[a-z_0-9]+\.[a-z_0-9]+")
CHINESE = re.compile("[\u3000-\u9fff\uff00-\uffef]")


@dataclass
class Entry:
    code: str
    english: str
    chinese: str
    place: str


def read_catalogue(folder: Path) -> tuple[list[Entry], list[str]]:
    entries, faults = [], []
    for path in sorted(folder.glob("*.po")):
        text = path.read_text()
        for match in ENTRY.finditer(text):
            place = f"{path}:{text.count(chr(10), 0, match.start()) + 1}"
            entries.append(Entry(unquote(match[1]), unquote(match[2]), unquote(match[3]), place))
        faults += [f"{path}: an entry is three lines, msgctxt, msgid and msgstr: {line}"
                   for line in ENTRY.sub("", text).splitlines() if line and line[0] != "#"]
    return entries, faults


def shape(template: str) -> str:
    """What a template in the source and its entry have in common.

    An entry may add an argument at either end, for the text that the source joins to it, and may
    leave out the lines that follow.
    """
    unnamed = PLACEHOLDER.sub(HOLE, template.replace(PLURAL, HOLE)).lstrip(" ")
    return re.sub(r"(\{\})+", HOLE, unnamed).removeprefix(HOLE).removesuffix(HOLE).lstrip(" ")


def argument_names(template: str) -> set[str]:
    return {name for _, name in PLACEHOLDER.findall(template.replace(PLURAL, ""))}


def check_entry(entry: Entry) -> Iterator[str]:
    if not entry.chinese and entry.code == NO_CODE:
        return
    names = argument_names(entry.english)
    if entry.code != NO_CODE and not CODE.fullmatch(entry.code):
        yield f'give it a code such as "lease.not_found", or "{NO_CODE}"'
    if any(re.search("[{}]", PLACEHOLDER.sub("", text)) for text in (entry.english, entry.chinese)):
        yield "name each argument, as in {tenant}, {#count}, {-parameter} or {@cause}"
    if entry.english.count("{") > ARGUMENTS_MAX:
        yield f"it may have up to {ARGUMENTS_MAX} arguments"
    if re.search("[a-z]{2}", PLACEHOLDER.sub("", entry.chinese or entry.english)) and not (
            CHINESE.search(entry.chinese)):
        yield "it has no Chinese"
    elif argument_names(entry.chinese) != names or PLURAL in entry.chinese:
        yield f"the Chinese must have the arguments {', '.join(sorted(names)) or '(none)'}"
    if entry.chinese.count("`") % 2:
        yield "the Chinese has a backtick that is not closed"


def check_entries(entries: list[Entry], texts: list[Text]) -> Iterator[str]:
    in_source = {shape(text.template) for text in texts}
    by_english: dict[str, Entry] = {}
    by_code: dict[str, Entry] = {}
    for entry in entries:
        yield from (f"{entry.place}: {fault}" for fault in check_entry(entry))
        has_words = re.search("[a-z]", shape(entry.english))
        if has_words and shape(entry.english) not in in_source and STORED_ONLY not in entry.place:
            yield f"{entry.place}: the source no longer has this text: {entry.english}"
        twin = by_english.setdefault(PLACEHOLDER.sub(r"{\1}", entry.english), entry)
        if twin is not entry:
            yield f"{entry.place}: the same text is at {twin.place}"
        namesake = by_code.setdefault(entry.code, entry)
        differing = argument_names(namesake.english) ^ argument_names(entry.english)
        if entry.code != NO_CODE and differing - {"more"}:
            yield f"{entry.place}: {namesake.place} has this code with other arguments"


def list_missing(entries: list[Entry], texts: list[Text]) -> Iterator[str]:
    known = {shape(entry.english) for entry in entries}
    for text in texts:
        if text.is_needed and shape(text.template) not in known:
            known.add(shape(text.template))
            quoted = text.template.replace("\\", "\\\\").replace('"', '\\"').replace("\t", "\\t")
            yield f'# {text.place} has no entry:\nmsgctxt ""\nmsgid "{quoted}"\nmsgstr ""\n'


def main(root: Path) -> int:
    entries, faults = read_catalogue(root / "model/messages")
    texts = find_texts(root)
    faults += [*check_entries(entries, texts), *list_missing(entries, texts)]
    print(*faults, sep="\n", end="\n" if faults else "")
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1])))
