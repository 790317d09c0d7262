"""Checks that includes point down the layers of docs/architecture.md."""

import re
import sys
from pathlib import Path
from typing import Iterator

VALUES = {"base", "model", "record", "format"}
STAGES = {"intake", "meter", "billing", "recount", "anomaly", "documents"}
FLOWS = VALUES | STAGES | {"store", "archive", "notify", "flow"}

# What each folder may include, besides itself.
ALLOWED: dict[str, set[str]] = {
    "base": set(),
    "model": {"base"},
    "record": {"base", "model"},
    "format": {"base", "model"},
    "agent": VALUES,
    "store": VALUES | {"archive"},
    "archive": VALUES,
    "notify": VALUES,
    **{stage: VALUES for stage in STAGES},
    "flow": FLOWS,
    "ops": FLOWS,
    "api": VALUES | {"flow", "ops"},
    "serve": VALUES | {"flow", "ops", "api"},
    "cli": VALUES | {"flow", "ops", "api", "serve"},
}

# Libraries that are confined to one file.
CONFINED = {"sqlite3.h": "store/sqlite.c", "libpq-fe.h": "store/postgres.c",
            "microhttpd.h": "api/http.c",
            "pango/pangocairo.h": "documents/paper.c", "gmime/gmime.h": "notify/mail.c"}
INCLUDE = re.compile(r'^\s*#\s*include\s*(["<])(.+?)[">]', re.M)


def faults(source: Path) -> Iterator[str]:
    for path in sorted(source.rglob("*.[ch]")):
        name = path.relative_to(source)
        folder = name.parts[0]
        if folder not in ALLOWED:
            yield f"{path}: the folder {folder} has no place among the layers"
            continue
        for quote, header in INCLUDE.findall(path.read_text()):
            target = header.split("/")[0]
            is_ours = quote == '"' or target in ALLOWED
            if is_ours and (target not in ALLOWED[folder] | {folder} or ".." in header):
                yield f"{path}: {folder} may not include {header}"
            if CONFINED.get(header, str(name)) != str(name):
                yield f"{path}: only {CONFINED[header]} may include {header}"


if __name__ == "__main__":
    sys.exit("\n".join(faults(Path(sys.argv[1]))) or None)
