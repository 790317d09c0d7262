"""Files as people save them, and files that are wrong."""

import gzip
import os
import pty
import subprocess

import pytest

import batch_format
from product import ENVIRONMENT, JOBS

CLEAN = JOBS + "a,青云,H100,0.5,2026-03-14T10:00:00Z,2026-03-14T12:00:00Z\n"
SAVED = {
    "a BOM and CRLF": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "tabs": CLEAN.replace(",", "\t"),
    "semicolons and decimal commas": CLEAN.replace(",", ";").replace("0.5", "0,5"),
    "a title and blank rows": "GPU jobs, March\n\n" + CLEAN.replace("\n", "\n,,,,,\n\n"),
    "other headers": "End,Note,GPUs,GPU Model,Start,TENANT,ID\n"
                     '2026-03-14 12:00,"two\nlines",0.5,H100,2026-03-14 10:00, 青云 ,a',
    "Unix seconds": JOBS + "a,青云,H100,.5,1773482400,1773489600",
    "offsets": JOBS + "a,青云,H100,0.50,2026-03-14T18:00:00+08:00,2026-03-14 08:00 -0400",
    "spreadsheet dates": JOBS + "a,青云,H100,0.5,3/14/2026 10:00 AM,14.03.2026 12:00",
    "Chinese dates": JOBS + "a,青云,H100,0.5,2026年3月14日 10:00,2026/3/14 12:00:00",
}
SESSION = [("青云", "3600", "2026-03-14T10:00:00Z", "2026-03-14T12:00:00Z")]


def sessions(gpumeter):
    return gpumeter.columns("tenant quantity start end", "usage", "--window", "session")


def import_bytes(gpumeter, content, *flags, name="jobs.csv", status=0):
    (gpumeter.folder / name).write_bytes(content)
    return gpumeter.run("import", "jobs", gpumeter.folder / name, *flags, status=status).stderr


@pytest.mark.parametrize("text", SAVED.values(), ids=SAVED)
def test_a_saved_file_reads_like_a_clean_one(gpumeter, text):
    import_bytes(gpumeter, text.encode())
    assert sessions(gpumeter) == SESSION
    assert "0 new, 1 already known" in import_bytes(gpumeter, CLEAN.encode())


def test_another_encoding_is_read_once_it_is_named(gpumeter):
    assert "--encoding" in import_bytes(gpumeter, CLEAN.encode("gb18030"), status=1)
    import_bytes(gpumeter, CLEAN.encode("gb18030"), "--encoding", "GB18030")
    assert sessions(gpumeter) == SESSION


def test_gzip_is_read_whole_or_not_at_all(gpumeter):
    packed = gzip.compress(CLEAN.encode())
    assert "cut short" in import_bytes(gpumeter, packed[:-6], name="jobs.csv.gz", status=1)
    assert sessions(gpumeter) == []
    import_bytes(gpumeter, packed, name="jobs.csv.gz")
    assert sessions(gpumeter) == SESSION


def test_flags_settle_the_zone_and_the_order_of_a_date(gpumeter):
    summary = gpumeter.jobs("a,x,H100,1,03/04/2026 08:00,03/04/2026 09:00",
                            flags=["--date-order", "dmy", "--timezone", "Asia/Shanghai"]).stderr
    assert "Asia/Shanghai" in summary
    assert sessions(gpumeter) == [("x", "3600", "2026-04-03T00:00:00Z", "2026-04-03T01:00:00Z")]


@pytest.mark.parametrize("row, column, cause", [
    ("b,x,H100,NaN,2026-01-01,2026-01-02", "gpus", "not a number"),
    ("b,x,H100,-1,2026-01-01,2026-01-02", "gpus", "negative"),
    ("b,x,H100,1000001,2026-01-01,2026-01-02", "gpus", "limit"),
    ("b,,H100,1,2026-01-01,2026-01-02", "tenant", "empty"),
    (f"b,{'x' * 256},H100,1,2026-01-01,2026-01-02", "tenant", "limit"),
    ("b,x,H100,1,2026-01-02,2026-01-01", "end", "before the start"),
    ("b,x,H100,1,03/04/2026,2026-05-01", "start", "ambiguous: the day or the month"),
    ("b,x,H100,1,2025-11-02 01:30,2026-01-01", "start", "occurs twice"),
    ("b,x,H100,1,2026-03-08 02:30,2026-04-01", "start", "does not exist"),
    ("b,x,H100,1,2026-01-01,2199-01-01", "end", "future"),
    ("a,x,H100,2,2026-01-01,2026-01-02", "id", "also on line 2"),
], ids=lambda value: value[:30])
def test_a_bad_file_stores_nothing_and_says_where_and_why(gpumeter, row, column, cause):
    message = import_bytes(gpumeter, f"{CLEAN}\n{row}".encode(), "--timezone", "America/New_York",
                           status=1)
    assert f"jobs.csv: line 4, column {column}: " in message and cause in message
    assert gpumeter.rows("tenants", "list") == gpumeter.sql("SELECT * FROM evidence") == []


def test_the_first_several_faults_are_shown(gpumeter):
    message = gpumeter.jobs(*(f"{n},x,H100,many,2026-01-01," for n in range(500)), status=1).stderr
    assert "500 faults" in message and message.count("column gpus") == 10


@pytest.mark.parametrize("command, text, cause", [
    ("import jobs", "", "no header"),
    ("import jobs", "id,tenant,gpus,start\n", "lacks the columns gpu_model, end"),
    ("prices load", "meter,sku,price\ngpu_hours,*,2", "not a meter"),
    ("prices load", "meter,sku,price,above\ncard_time,*,2,100", "a hole from 0 to 100"),
    ("tenants load", "tenant,tax_rate\nacme,20", "0.2 or 20%"),
    ("tenants load", "tenant,timezone\nacme,UTC+8", "not a time zone"),
    ("import tokens", "id,tenant,model,time,input_tokens,output_tokens\n1,a,m,2026-01-01,1.5,0",
     "not a whole number"),
    ("prices load", "meter,sku,price,simulated\ncard_time,*,2,yes", "marked as simulated"),
    ("import jobs", CLEAN.replace("\n", ",simulated\n"), "marked as simulated"),
])
def test_every_importer_names_the_cause(gpumeter, command, text, cause):
    assert cause in gpumeter.run(*command.split(), "-", stdin=text, status=1).stderr


def test_a_known_job_changes_only_with_amend(gpumeter):
    gpumeter.jobs("a,x,H100,1,2026-01-01,2026-01-02")
    changed = "new,x,H100,1,2026-01-01,2026-01-02", "a,x,H100,2,2026-01-01,2026-01-02"
    assert "--amend" in gpumeter.jobs(*changed, status=1).stderr
    assert gpumeter.quantity() == 86400
    gpumeter.jobs(*changed, flags=["--amend"])
    assert gpumeter.quantity() == 3 * 86400
    assert ("lease.amended",) in gpumeter.columns("code", "audit", "list")


def test_a_request_known_with_other_counts_stands_and_the_conflict_is_listed(gpumeter):
    gpumeter.tokens("r,x,m,2026-01-01,100,0")
    done = gpumeter.tokens("r,x,m,2026-01-01,200,0", "s,x,m,2026-01-01,7,0", status=3)
    assert 'line 2, column id: "r"' in done.stderr
    assert gpumeter.quantity(meter="input_tokens") == 107
    assert ("request.conflict",) in gpumeter.columns("code", "audit", "list")


def test_a_tenants_file_changes_only_the_columns_that_it_has(gpumeter):
    gpumeter.tenants("tenant,name,tax_rate", "acme,Acme,0.2")
    gpumeter.tenants("tenant,timezone", "acme,europe/london")
    assert gpumeter.columns("name tax_rate timezone", "tenants", "list") == [
        ("Acme", "0.2", "Europe/London")]


@pytest.mark.parametrize("twin", ["ACME", "acme.", "ａｃｍｅ"])
def test_a_slip_in_a_tenants_id_is_pointed_out(gpumeter, twin):
    distinct = gpumeter.jobs("1,acme,H100,1,2026-01-01,", "2,acme2,H100,1,2026-01-01,")
    assert "alike" not in distinct.stderr
    assert f"not known yet: {twin}." in gpumeter.prices(f"card_time,*,1,,{twin}").stderr
    assert "look alike" in gpumeter.jobs(f"3,{twin},H100,1,2026-01-01,").stderr
    assert "alike" not in gpumeter.jobs("4,bolt,H100,1,2026-01-01,").stderr


def test_an_email_address_without_an_at_sign_is_pointed_out(gpumeter):
    said = gpumeter.tenants("tenant,email", "acme,accounts.acme.example", "bolt,a@bolt.example")
    assert said.stderr.count("has no @") == 1


@pytest.mark.engine
def test_the_server_signs_what_it_takes_from_files(gpumeter):
    gpumeter.jobs("a,x,H100,1,1767225600,")
    gpumeter.jobs("a,x,H100,1,1767225600,1767225660")
    key = gpumeter.rows("keys", "list")[0]["key"]
    evidence = [batch_format.verify(batch, key) for batch, in
                gpumeter.sql("SELECT batch FROM evidence ORDER BY arrived_ms")]
    assert [(lease["revision"], lease["duration_ms"]) for _, (lease,) in evidence] == [
        (0, -1), (1, 60000)]
    assert all(header["sender"].startswith("user:") for header, _ in evidence)


def test_a_long_import_shows_progress_on_a_terminal_only(gpumeter):
    rows = "".join(f"{n},x,H100,{n % 4},2026-01-01,2026-01-02\n" for n in range(10000))
    summary = "7,500 new, 0 already known, 2,500 with no GPUs"
    piped = import_bytes(gpumeter, (JOBS + rows).encode())
    assert summary in piped and "%" not in piped
    screen, terminal = pty.openpty()
    subprocess.run(gpumeter.command("import", "jobs", gpumeter.folder / "jobs.csv"), check=True,
                   stderr=terminal, env=ENVIRONMENT)
    assert b"reading: 81%" in os.read(screen, 4096)
    os.close(screen)
    os.close(terminal)


def test_a_stray_separator_is_not_taken_for_padding(gpumeter):
    done = gpumeter.run("prices", "load", "-", status=1,
                        stdin="meter,sku,price,comment\ncard_time,H100,2,49,\n")
    assert "line 2: it has 5 cells where the header has 4" in done.stderr


def test_a_title_that_spells_a_column_is_still_a_title(gpumeter):
    gpumeter.tenants("Tenant", "", "tenant;name", "acme;Acme")
    assert gpumeter.columns("tenant name", "tenants", "list") == [("acme", "Acme")]


def test_the_summary_points_out_what_may_not_be_meant(gpumeter):
    assert "line 3: this price replaces the one on line 2" in gpumeter.prices(
        "card_time,H100,2", "card_time,H100,3").stderr
    assert "Still running: 1 job." in gpumeter.jobs(
        "1,acme,H100,1,2026-01-01,", "2,acme,H100,1,2026-01-01,2026-01-02").stderr


def test_our_own_csv_loads_back_even_from_a_markdown_fence(gpumeter):
    gpumeter.tenants("tenant,name,phone", "-c,=1+1,+15550100123")
    listed = gpumeter.run("tenants", "list", "--format", "csv").stdout
    gpumeter.tenants("```csv", listed, "```")
    assert gpumeter.run("tenants", "list", "--format", "csv").stdout == listed
    assert "a row of totals" in gpumeter.tenants("tenant,monthly_budget", "Total,5").stderr


def test_the_zone_is_mentioned_only_if_a_time_was_read_in_it(gpumeter):
    remark = "Times with no offset were read in UTC"
    assert remark not in gpumeter.prices("card_time,H100,2").stderr
    assert remark not in gpumeter.prices("card_time,H100,3,2026-01-01T00:00:00+08:00").stderr
    assert remark in gpumeter.prices("card_time,H100,4,2026-02-01").stderr
