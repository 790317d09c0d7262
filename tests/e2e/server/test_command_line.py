"""Finding the store, wrong usage, help, and what the README shows."""

import re
import shlex
import subprocess
import sys

import pytest

from product import BUILD, ENVIRONMENT, ROOT, sqlite_only


def run_plain(*words, **environment):
    return subprocess.run(words, env={**ENVIRONMENT, **environment}, cwd=ROOT, text=True,
                          stdin=subprocess.DEVNULL, capture_output=True, timeout=120)


def test_the_store_is_the_flag_else_the_variable_else_a_default(tmp_path):
    environment = dict(XDG_DATA_HOME=str(tmp_path))
    for flags, folder in ([], "gpumeter"), ([], "stated"), (["--store", tmp_path / "flag"], "flag"):
        run_plain(BUILD / "gpumeter", "init", *flags, **environment)
        assert (tmp_path / folder / "gpumeter.db").exists()
        environment["GPUMETER_STORE"] = str(tmp_path / "stated")


@pytest.mark.engine
def test_a_missing_store_is_not_made_by_accident(blank):
    assert "gpumeter init" in blank.run("usage", status=1).stderr
    assert not (blank if blank.is_remote else blank.store).exists()


@pytest.mark.engine
def test_init_can_be_repeated_but_changes_no_store(blank):
    settings = dict(blank.columns("setting value", "init", "--currency", "cny"))
    assert (settings["currency"], settings["daily_card_hours"]) == ("CNY", "240")
    blank.run("init", "--currency", "CNY")
    assert "currency is CNY" in blank.run("init", status=1).stderr


@sqlite_only
def test_a_store_from_a_newer_release_is_refused_untouched(gpumeter):
    gpumeter.sql("PRAGMA user_version = 999")
    before = {path.name: path.read_bytes() for path in gpumeter.store.iterdir()}
    for command in ["init"], ["usage"], ["close", "2026-01"], ["serve", "--listen", "127.0.0.1:0"]:
        assert "newer release" in gpumeter.run(*command, status=1).stderr
    assert {path.name: path.read_bytes() for path in gpumeter.store.iterdir()} == before


@pytest.mark.parametrize("words, cause", [
    ("", "Usage"),
    ("bill", "no command"),
    ("invoices", "invoices show"),
    ("usage --colour", "--colour"),
    ("usage extra", "too many"),
    ("usage --window week", "5m, hour, day"),
    ("usage --from yesterday", "not a time"),
    ("usage --from 2026-02-01 --to 2026-01-01", "after from"),
    ("usage --tenant a --tenant b", "twice"),
    ("usage --after x", "not a cursor"),
    ("close", "period is missing"),
    ("events sum", "Missing `--tenant`: give the tenant whose"),
    ("usage --limit 0", '--limit: "0" is less than 1'),
    ("close 2026-13", "not a month"),
    ("init --currency dollars", "ISO 4217"),
    ("tokens create --role tenant", "needs a tenant"),
    ("nodes add n 00", "not a public key"),
    ("serve --listen 8480", "HOST:PORT"),
])
def test_wrong_usage_exits_with_2_and_names_the_cause(gpumeter, words, cause):
    done = gpumeter.run(*words.split(), status=2)
    assert cause in done.stderr and done.stdout == ""


def test_output_that_cannot_be_written_is_a_failure(gpumeter):
    with open("/dev/full", "w") as full:
        assert subprocess.call(gpumeter.command("usage"), stdout=full, env=ENVIRONMENT) == 1


def test_every_command_has_help_and_is_in_the_manual(blank):
    commands = re.findall(r"^  (\w+(?: [\w-]+)?)  ", blank.run("--help").stdout, re.M)
    manual = (ROOT / "docs/commands.md").read_text()
    assert "import jobs" in commands
    routes = []
    for command in commands:
        text = blank.run(*command.split(), "--help").stdout
        assert text.startswith(f"Usage: gpumeter {command}")
        assert f"`{command}" in manual
        routes += re.findall("In the API: (.*)", text)
    assert "GET /api/v1/verification" in routes
    assert [route for route in routes if f"`{route}`" not in manual] == []


@pytest.mark.parametrize("typed, offered", [
    ("us", "usage"), ("import ''", "jobs sacct prometheus tokens events"),
    ("--store x import jobs --am", "--amend"),
    ("usage --tenant a --window m", "month"),
])
def test_completion(typed, offered):
    script = (f"source <({shlex.quote(str(BUILD))}/gpumeter completion)\n"
              f"COMP_WORDS=(gpumeter {typed}); COMP_CWORD=$((${{#COMP_WORDS[@]}} - 1))\n"
              '_gpumeter gpumeter "${COMP_WORDS[-1]}"; echo "${COMPREPLY[@]}"')
    assert run_plain("bash", "-c", script).stdout.strip() == offered


def test_the_readme_shows_what_its_commands_print(tmp_path):
    readme = (ROOT / "README.md").read_text()
    commands, shown = re.search(r"```sh\n(export GPUMETER_STORE.*?)```\s*```\n(.*?)```", readme,
                                re.S).groups()
    done = run_plain("sh", "-ec", commands.replace("build/", f"{shlex.quote(str(BUILD))}/"),
                     TMPDIR=str(tmp_path), GPUMETER_STORE=str(tmp_path / "real"))
    assert done.returncode == 0, done.stderr
    assert done.stdout.endswith(shown.split("\n", 1)[1])
    assert not (tmp_path / "real").exists()


def test_the_demo_bills_a_simulated_fleet_and_leaves_nothing_behind(tmp_path):
    done = run_plain(sys.executable, "examples/demo.py", BUILD, TMPDIR=str(tmp_path),
                     GPUMETER_STORE=str(tmp_path / "real"))
    assert done.returncode == 0, done.stderr
    assert "This fleet is SIMULATED" in done.stdout and "SIMULATED-INV-" in done.stdout
    assert re.search(r"qingyun +memory +H100 +[\d.]+ +GiB-hours", done.stdout)
    assert re.findall(r"^Finding \d+ on (.*), open", done.stdout, re.M) == [
        "aurora: surge, high", "tern: rule, medium", "tern: baseline, low"]
    assert re.search(r"aurora +no +frozen", done.stdout)
    assert list(tmp_path.iterdir()) == []


def test_the_agent_links_no_database_or_server():
    libraries = run_plain("ldd", BUILD / "gpumeter-agent").stdout
    assert "libsodium" in libraries and not re.search("sqlite|microhttpd|nvidia", libraries)
