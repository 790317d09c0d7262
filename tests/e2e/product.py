"""Drives the built programs as a user would."""

import csv
import http.client
import io
import json
import os
import re
import signal
import sqlite3
import subprocess
from contextlib import closing, contextmanager
from decimal import Decimal
from pathlib import Path

import pytest

import postgres

ROOT = Path(__file__).resolve().parents[2]
BUILD = ROOT / os.environ.get("GPUMETER_BUILD", "build")
# A program starts four times as fast without the sanitizers, so the fixtures may use this build.
FIXTURE_BUILD = ROOT / os.environ.get("GPUMETER_FIXTURE_BUILD", BUILD)
SHARED = ROOT.parent / "shared"

# A sanitizer's usual exit status is 1, which would pass for a refusal. LeakSanitizer can crash when
# it guesses the size of the thread-local storage of a library that was loaded on demand.
ENVIRONMENT = {**os.environ, "ASAN_OPTIONS": "exitcode=99", "UBSAN_OPTIONS": "exitcode=99",
               "LSAN_OPTIONS": f"suppressions={ROOT}/tests/tools/leaks.supp:print_suppressions=0"
                               ":intercept_tls_get_addr=0",
               "G_DEBUG": "fatal-warnings"}
for name in "GPUMETER_STORE", "GPUMETER_FOLDER":
    ENVIRONMENT.pop(name, None)

# Where this names a server, every test keeps its store there.
POSTGRES = os.environ.get("GPUMETER_POSTGRES")
sqlite_only = pytest.mark.skipif(bool(POSTGRES), reason="it is about SQLite's files")

JOBS = "id,tenant,gpu_model,gpus,start,end\n"
TOKENS = "id,tenant,model,time,input_tokens,output_tokens\n"
SACCT = "Cluster|JobID|JobIDRaw|Account|State|Start|End|ElapsedRaw|AllocTRES\n"
NEVER_LATE = "--late-tolerance-seconds", "1000000000"


def capture(name):
    """The path of real output in ../shared. Skips the test where there is none."""
    path = SHARED / "captures" / name
    return path if path.exists() else pytest.skip(f"there is no {path}")


def libraries_of(program):
    """The libraries that it links or loads on demand, apart from the sanitizers' and NVIDIA's."""
    names = re.findall(rb"(?<=\0)lib(?!asan|ubsan|nvidia)[\w.+-]+\.so\.\d+(?=\0)",
                       program.read_bytes())
    return {name.decode() for name in names}


def seeds(count):
    return [pytest.param(seed, marks=pytest.mark.more_data if seed >= 2 else ())
            for seed in range(count)]


def add_up(rows, column):
    return sum(Decimal(row[column]) for row in rows)


def assert_problem(response, status, cause=""):
    assert response.status == response.json["status"] == status, response.body
    assert response.getheader("Content-Type") == "application/problem+json"
    assert cause in response.json["detail"]


class Gpumeter:
    def __init__(self, folder, store=None):
        self.folder = folder
        self.build = BUILD
        self.store = store or folder / "store"
        self.servers = []
        self.is_damaged = False

    @property
    def is_remote(self):
        return isinstance(self.store, str)

    @property
    def key_folder(self):
        if not self.is_remote:
            return self.store
        (number,), = self.sql("SELECT value FROM marks WHERE name = 'store_id'")
        return Path(ENVIRONMENT["XDG_DATA_HOME"], f"gpumeter/postgres-{number % 2**64:016x}")

    def exists(self):
        if self.is_remote:
            return bool(self.sql("SELECT 1 FROM pg_tables WHERE tablename = 'evidence'"))
        return (self.store / "gpumeter.db").exists()

    def stored_bytes(self):
        if self.is_remote:
            return subprocess.check_output([postgres.PROGRAMS / "pg_dump", self.store])
        return b"".join(path.read_bytes() for path in self.store.iterdir())

    @contextmanager
    def other_writer(self):
        """Keeps every writer waiting."""
        if self.is_remote:
            import psycopg2
        with closing(psycopg2.connect(self.store) if self.is_remote else
                     sqlite3.connect(self.store / "gpumeter.db")) as database:
            database.cursor().execute("SELECT pg_advisory_xact_lock(1735423341, 1)"
                                      if self.is_remote else "BEGIN IMMEDIATE")
            yield

    def command(self, *arguments):
        return [self.build / "gpumeter", "--store", self.store, *map(str, arguments)]

    def run(self, *arguments, status=0, stdin=None):
        done = subprocess.run(self.command(*arguments), input=stdin, capture_output=True,
                              encoding="utf-8", env=ENVIRONMENT, timeout=120)
        assert done.returncode == status, done.stderr
        return done

    def rows(self, *arguments, status=0):
        output = self.run(*arguments, "--format", "csv", status=status).stdout
        return list(csv.DictReader(io.StringIO(output)))

    def columns(self, names, *arguments):
        """The rows of a command, as tuples of the columns named in "a b c"."""
        return [tuple(row[name] for name in names.split()) for row in self.rows(*arguments)]

    def jobs(self, *lines, flags=(), status=0):
        return self.run("import", "jobs", "-", *flags, stdin=JOBS + "\n".join(lines), status=status)

    def tokens(self, *lines, status=0):
        return self.run("import", "tokens", "-", stdin=TOKENS + "\n".join(lines), status=status)

    def prices(self, *lines, status=0):
        """Each line is meter,sku,price[,from[,tenant]]."""
        text = "meter,sku,price,from,tenant\n" + "\n".join(lines)
        return self.run("prices", "load", "-", stdin=text, status=status)

    def tenants(self, *lines, status=0):
        """The first line is the header."""
        return self.run("tenants", "load", "-", stdin="\n".join(lines), status=status)

    def quantity(self, *flags, meter="card_time"):
        rows = self.rows("usage", *flags)
        return sum(Decimal(row["quantity"]) for row in rows if row["meter"] == meter)

    def sessions(self, meter="card_time"):
        return sorted(row[1:] for row in self.columns("meter tenant session quantity", "usage",
                                                      "--window", "session") if row[0] == meter)

    def sacct(self, *lines, flags=(), status=0):
        return self.run("import", "sacct", "-", *flags, stdin=SACCT + "\n".join(lines),
                        status=status)

    def owners(self, *lines):
        """Each line is owner,tenant[,cluster[,from]]."""
        text = "owner,tenant,cluster,from\n" + "\n".join(lines)
        return self.run("owners", "load", "-", stdin=text)

    def credential(self, role, *flags):
        return self.run("credentials", "create", "--role", role, *flags).stdout.strip()

    def close(self, period, status=0):
        """Closes a month even where the tolerance is too long for that."""
        settings = dict(self.columns("setting value", "settings", "list"))
        self.run("settings", "set", "late_tolerance_seconds", 300)
        done = self.run("close", period, status=status)
        self.run("settings", "set", "late_tolerance_seconds", settings["late_tolerance_seconds"])
        return done

    def overlook_silence(self):
        """For a node that is never heard from again, with its sessions open."""
        self.run("settings", "set", "gap_block_amount", "none")
        self.run("rules", "set", "zero_week", "--state", "off")

    def documents(self, names="kind total", *flags):
        return self.columns(names, "invoices", "list", *flags)

    def check_proof(self, number):
        self.run("verify", "--proof", "-", stdin=self.run("invoices", "proof", number).stdout)

    def check_statement(self, last, documents):
        billed = [each for each in documents if int(each["revision"]) <= int(last["revision"])
                  and (each["tenant"], each["period"]) == (last["tenant"], last["period"])]
        for split in "session", "key":
            shares = self.rows("invoices", "statement", last["number"], "--by", split)
            for column in "subtotal", "tax", "total":
                assert add_up(shares, column) == add_up(billed, column)

    def check_breakdown(self, *document):
        """Gives the rows, after checking that they add up to each line."""
        rows = self.rows("invoices", "breakdown", *document)
        for line in self.rows("invoices", "show", *document):
            own = [row for row in rows if row["line"] == line["line"]]
            for column in "quantity", "amount":
                assert sum(Decimal(row[column] or 0) for row in own) == Decimal(line[column] or 0)
        return rows

    def check_whole(self):
        """Whatever a test has done, the recount agrees with the live meter, and all verifies."""
        if self.is_damaged or not self.exists():
            return
        if not self.sql("SELECT 1 FROM evidence UNION ALL SELECT 1 FROM ledger LIMIT 1"):
            return
        done = subprocess.run(self.command("reconcile", "--from", "2000-01-01"), text=True,
                              capture_output=True, env=ENVIRONMENT, timeout=120)
        assert done.returncode in (0, 3), done.stderr  # A test may leave a document on hold.
        last, *drift = self.sql("SELECT round, repaired, alerts, flaws FROM reports ORDER BY 1")[-1]
        assert drift == [0, 0, 0], self.run("reconciliations", "show", last).stdout
        self.run("verify")
        documents = self.sql("SELECT 1 FROM documents") and self.rows("invoices", "list")
        assert all(document["cause"] != "drift" for document in documents)
        for document in documents[-1:]:
            if document["number"] and not self.sql("SELECT 1 FROM evidence WHERE kind = 7"):
                self.check_proof(document["number"])
                rows = self.rows("invoices", "breakdown", document["number"])
                billed = [row for row in rows if row["amount"]]
                assert add_up(billed, "amount") == Decimal(document["total"])
                self.check_statement(document, documents)

    def sql(self, statement, *parameters):
        self.is_damaged |= not statement.startswith("SELECT")
        if self.is_remote:
            return postgres.sql(self.store, statement.replace("%", "%%").replace("?", "%s"),
                                parameters)
        with closing(sqlite3.connect(self.store / "gpumeter.db")) as database, database:
            return database.execute(statement, parameters).fetchall()

    def serve(self, port=0, *flags):
        self.servers.append(Server(self, port, flags))
        return self.servers[-1]

    def stop_servers(self):
        for server in self.servers:
            server.stop()


class Server:
    def __init__(self, product, port, flags):
        command = product.command("serve", "--listen", f"127.0.0.1:{port}", *flags)
        self.process = subprocess.Popen(command, stderr=subprocess.PIPE, text=True, env=ENVIRONMENT)
        self.greeting = greeting = self.process.stderr.readline()
        address = re.search(r"https?://127\.0\.0\.1:(\d+)", greeting)
        assert address, greeting
        self.url, self.port = address[0], int(address[1])

    def request(self, method, path, token=None, body=None, headers=()):
        """The response, with its body in .body and, where that is JSON, in .json."""
        headers = dict(headers, **({"Authorization": f"Bearer {token}"} if token else {}))
        with closing(http.client.HTTPConnection("127.0.0.1", self.port, timeout=60)) as connection:
            connection.request(method, path, body, headers)
            response = connection.getresponse()
            response.body = response.read()
        if response.getheader("Content-Type", "").endswith("json"):
            response.json = json.loads(response.body)
        return response

    def kill(self):
        self.process.kill()
        self.process.communicate()

    def stop(self):
        if self.process.returncode is None:
            self.process.send_signal(signal.SIGTERM)
            _, self.log = self.process.communicate(timeout=60)
            assert self.process.returncode == 0, self.log
