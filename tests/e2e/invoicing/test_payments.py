"""Payments that settle several documents, the month of revenue, and approvals."""

import csv
import io
import subprocess

import pytest

from pdfs import pdf_text
from senders import HOUR, START


def use(gpumeter, name, dollars, tenant="acme"):
    gpumeter.jobs(f"{name},{tenant},H100,{dollars},{START},{START + HOUR}")


def pay(gpumeter, number, amount, status=0):
    return gpumeter.run("payments", "add", number, f"--amount={amount}", "--id", "transfer-1",
                        status=status)


@pytest.fixture
def invoiced(gpumeter):
    """January has an invoice of 100."""
    gpumeter.prices("card_time,*,1")
    use(gpumeter, "a", 100)
    gpumeter.run("close", "2026-01")
    return gpumeter


@pytest.fixture
def corrected(invoiced):
    """It also has a debit note of 30."""
    use(invoiced, "b", 30)
    invoiced.run("reconcile")
    return invoiced


BOTH_PAID = [("paid", "100.00", "0.00", "0.00"), ("paid", "30.00", "0.00", "0.00")]


def test_one_transfer_pays_an_invoice_and_its_debit_note(corrected):
    pay(corrected, "INV-000001", 130)
    assert corrected.documents("status paid credited due") == BOTH_PAID
    for number in "INV-000001", "DN-000001":
        text = pdf_text(corrected, number)
        assert "Paid, or taken from the wallet" in text and "Credit notes" not in text


@pytest.mark.engine
def test_a_transfer_is_split_under_one_reference(corrected):
    for _ in range(2):
        pay(corrected, "DN-000001", 30)
        pay(corrected, "INV-000001", 100)
    assert corrected.documents("status paid credited due") == BOTH_PAID
    assert "is taken" in pay(corrected, "INV-000001", 30, status=1).stderr
    corrected.run("wallets", "top-up", "acme", "--amount", 5, "--id", "transfer-1", status=1)
    use(corrected, "c", 7, "bolt")
    corrected.run("reconcile")
    assert "is taken" in pay(corrected, "INV-000002", 7, status=1).stderr
    assert corrected.columns("document amount", "payments", "list") == [
        ("DN-000001", "30.00"), ("INV-000001", "100.00")]


@pytest.mark.parametrize("query", [["tag:period=2026-01"], ["--date2", "--period", "2026-01"]])
@pytest.mark.engine
def test_the_journal_reports_revenue_under_the_month_that_was_billed(corrected, query):
    corrected.jobs("february,acme,H100,9,2026-02-01T00:00Z,2026-02-01T01:00Z")
    corrected.run("close", "2026-02")
    pay(corrected, "INV-000001", 100)
    report = subprocess.check_output(
        ["hledger", "-f", "-", "balance", "--no-total", "-O", "csv", *query], text=True,
        input=corrected.run("export", "journal").stdout)
    assert list(csv.reader(io.StringIO(report)))[1:] == [
        ["assets:receivable:acme", "130.00 USD"], ["revenue:card_time:acme", "-130.00 USD"]]


@pytest.mark.parametrize("way_out, totals", [
    (("invoices", "approve", "--tenant", "acme", "--period", "2026-01"), ["100.00", "30.00"]),
    (("settings", "set", "approval_amount", "none"), ["100.00", "30.00"]),
    (("sessions", "assign", "b", "--tenant", "bolt", "--reason", "theirs"), ["100.00"])])
def test_the_finding_of_a_correction_ends_with_its_hold(invoiced, way_out, totals):
    invoiced.tenants("tenant", "bolt")
    invoiced.run("settings", "set", "approval_amount", 10)
    use(invoiced, "b", 30)
    invoiced.run("reconcile", status=3)
    assert len(invoiced.rows("findings", "list", "--kind", "books")) == 1
    invoiced.run(*way_out)
    if "approve" not in way_out:
        invoiced.run("reconcile", "--from", "2026-01-01")
    assert invoiced.documents("status total", "--tenant", "acme") == [
        ("issued", total) for total in totals]
    assert invoiced.rows("findings", "list", "--kind", "books") == []


@pytest.mark.parametrize("reversed_amount, dues", [(200, ["20.00", "100.00"]),
                                                   (180, ["0.00", "100.00"]),
                                                   (100, ["0.00", "20.00"])])
def test_a_reversed_overpayment_opens_what_its_excess_paid(gpumeter, reversed_amount, dues):
    gpumeter.prices("card_time,*,2")
    gpumeter.jobs("a,acme,H100,1,2026-01-05T00:00Z,2026-01-05T10:00Z",
                  "b,acme,H100,1,2026-02-05T00:00Z,2026-02-07T02:00Z")
    for period in "2026-01", "2026-02":
        gpumeter.run("close", period)
    gpumeter.run("payments", "add", "INV-000001", "--amount", 200, "--id", "slip")
    gpumeter.run("payments", "add", "INV-000001", f"--amount=-{reversed_amount}", "--id", "back")
    assert [due for due, in gpumeter.documents("due")] == dues


def test_a_reversal_cannot_be_dated_before_its_payment(gpumeter):
    gpumeter.prices("card_time,*,2")
    gpumeter.jobs("a,acme,H100,1,2026-01-05T00:00Z,2026-01-05T10:00Z")
    gpumeter.run("close", "2026-01")

    def pay(amount, time, status=0):
        return gpumeter.run("payments", "add", "INV-000001", "--amount", amount, "--id", time,
                            "--time", time, status=status).stderr
    assert "Recorded $15.00 for INV-000001." in pay(15, "2026-02-10T15:00Z")
    assert "before it was paid" in pay(-15, "2026-02-09", status=1)
    pay(-15, "2026-02-10")
    assert gpumeter.documents("due") == [("20.00",)]
