"""Usage: check_includes.py SRC. Checks the includes against the rules of docs/architecture.md.

A folder includes only earlier folders, a file includes only what its role allows, and no module
includes itself through others. A module is a .c file with its header.
"""

import graphlib
import re
import sys
from pathlib import Path
from typing import Iterator

SHARED = ["base", "model", "format", "record"]
SERVER = [
    "platform/db", "platform/kernel", "platform/tenants", "platform/access", "platform/notify",
    "metering/recount", "metering/evidence", "metering/live", "metering/nodes", "metering/ingest",
    "accounts/pricing", "accounts/receivables", "accounts/customers",
    "detection/gaps", "detection/detectors", "detection/findings",
    "invoicing/documents", "invoicing/reconcile", "invoicing/proofs", "invoicing/reports",
    "server/admin", "server/api", "server/serve", "server/cli",
]
RECOUNT = "metering/recount"

# The roles that each role may include. A file's role is the end of its name, such as x_sql.c.
MAY_INCLUDE = {
    "plain": {"plain"},
    "db": {"plain", "db"},
    "sql": {"plain", "db", "sql"},
    "flow": {"plain", "db", "sql", "flow"},
    "call": {"plain", "db", "sql", "flow", "call"},
    "ops": {"plain", "db", "sql", "flow", "call"},
    "driver": {"plain", "db", "sql", "flow", "call", "driver"},
}
# The folders and modules whose names do not give their role.
ROLES = {"platform/db": "db", "platform/kernel/context": "flow", "server/admin/registry": "driver",
         "server/api": "driver", "server/serve": "driver", "server/cli": "driver"}

# Libraries that are confined to some files.
CONFINED = {
    "sqlite3.h": {"platform/db/sqlite.c"},
    "libpq-fe.h": {"platform/db/postgres.c"},
    "microhttpd.h": {"server/api/microhttpd_library.h"},
    "server/api/microhttpd_library.h": {"server/api/http.c", "server/api/reply.c",
                                        "server/api/daemons.h", "server/api/microhttpd_library.c"},
    "curl/curl.h": {"platform/notify/curl_library.h", "agent/client.h"},
    "pango/pangocairo.h": {"invoicing/documents/page_layout.c"},
    "gmime/gmime.h": {"platform/notify/mail.c"},
}
# The files that may read the store's currency, and what for. Any other takes the tenant's.
STORE_CURRENCY_READERS = {
    "detection/detectors/expectation.c",  # the settings that are floors of surges
    "model/settings.h", "model/settings.c",  # the declaration
    "platform/kernel/audit_ops.c",  # amounts in entries that name no currency
    "platform/kernel/setup_flow.c",  # the audit entry of a new store
    "platform/kernel/sheet.c",  # amounts in input files
    "platform/kernel/stale_edit_flow.c",  # the audit entry that a refusal quotes
    "platform/tenants/currency_flow.c",  # every tenant's currency
    "accounts/pricing/prices_ops.c",  # list prices
    "accounts/receivables/ledger_ops.c",  # the head of the exported journal
    "invoicing/reconcile/reports_ops.c",  # a reconciliation's totals over all tenants
    "invoicing/reports/gpu_costs_ops.c", "invoicing/reports/margin_flow.c",  # the operator's costs
    "server/admin/overview_ops.c",  # the fleet's total spending
    "server/api/identity.c",  # the operators' console
}
INCLUDE = re.compile(r'^\s*#\s*include\s*(["<])(.+?)[">]', re.M)
QUERY = re.compile(r'"platform/db/(sql|connection)\.h"')
STORE_CURRENCY = re.compile(r"\bstore_currency\b")
CLOCK = re.compile(r"\bclock_(now|monotonic)_ms\(")


def folder_of(module: str) -> str:
    return "agent" if module.startswith("agent/") else module.rpartition("/")[0]


def role_of(module: str) -> str:
    suffix = re.split("[/_]", module)[-1]
    return (ROLES.get(module) or ROLES.get(folder_of(module))
            or (suffix if suffix in ("sql", "flow", "call", "ops") else "plain"))


def allowed_folders(folder: str) -> list[str]:
    if folder in ("agent", RECOUNT):
        return [*SHARED, folder]
    order = SHARED + SERVER
    earlier = order[:order.index(folder) + 1]
    # The two counts are worth comparing only while they share no rule.
    return [each for each in earlier if (folder, each) != ("metering/live", RECOUNT)]


def faults_of_file(name: str, text: str) -> Iterator[str]:
    module = name[:-2]
    folder, role = folder_of(module), role_of(module)
    if folder not in (*SHARED, "agent", *SERVER):
        yield f"the folder {folder} has no place in the tree"
        return
    if role == "ops" and name.endswith(".h"):
        yield "an _ops file has no header; what commands share goes into a _call file"
    if role not in ("db", "sql") and QUERY.search(text):
        yield "queries belong in a _sql file"
    if role in ("plain", "sql") and folder not in ("base", "agent") and CLOCK.search(text):
        yield f"a {role} file is handed the time, and reads no clock"
    if name not in STORE_CURRENCY_READERS and STORE_CURRENCY.search(text):
        yield "take the currency from the tenant's account, not from the store's settings"
    for quote, header in INCLUDE.findall(text):
        target = header[:-2]
        if name not in CONFINED.get(header, {name}):
            yield f"only {' and '.join(sorted(CONFINED[header]))} may include {header}"
        if quote != '"' and folder_of(target) not in (*SHARED, "agent", *SERVER):
            continue
        if folder_of(target) not in allowed_folders(folder) or ".." in header:
            yield f"{folder} may not include {header}"
        elif role_of(target) not in MAY_INCLUDE[role]:
            yield f"a {role} file may not include {header}"


def faults(source: Path) -> Iterator[str]:
    includes: dict[str, set[str]] = {}
    for path in sorted(source.rglob("*.[ch]")):
        name, text = path.relative_to(source).as_posix(), path.read_text()
        yield from (f"{path}: {fault}" for fault in faults_of_file(name, text))
        targets = {header[:-2] for _, header in INCLUDE.findall(text)}
        includes.setdefault(name[:-2], set()).update(targets - {name[:-2]})
    try:
        graphlib.TopologicalSorter(includes).prepare()
    except graphlib.CycleError as cycle:
        yield "these modules include each other: " + " -> ".join(reversed(cycle.args[1]))


if __name__ == "__main__":
    sys.exit("\n".join(faults(Path(sys.argv[1]))) or None)
