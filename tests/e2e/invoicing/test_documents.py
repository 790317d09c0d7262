"""Drafts, PDFs, statements and exports."""

import csv
import io
import json
import re
import subprocess
from collections import Counter
from decimal import Decimal
from urllib.parse import unquote

import pytest

from batch_format import allocation, sample
from pdfs import pdf_text
from product import NEVER_LATE, add_up
from senders import HOUR, START, Agent, Gateway, event

NAME = "=1+1; Ünï  (有限公司)"


def bill_everything(gpumeter, *flags):
    """Two months with every kind of line, note and movement."""
    gpumeter.run("init", "--issuer-name", "Cloud GmbH", *flags)
    gpumeter.tenants(
        "tenant,name,tax_rate,timezone", f"{NAME},{NAME},0.19,Asia/Shanghai", "bolt,,,"
    )
    gpumeter.run(
        "prices",
        "load",
        "-",
        stdin="\n".join(
            [
                "meter,sku,price,above,tenant,increment_seconds",
                "card_time,*,333,,,60",
                "card_time,*,111,1,,",
                "card_time,*,249,,bolt,",
                "input_tokens,*,270.5,,,",
            ]
        ),
    )
    gpumeter.run(
        "contracts",
        "load",
        "-",
        stdin="tenant,from,discount,commitment\nbolt,2026-01,7%,5000\nbolt,2026-03,,",
    )
    gpumeter.jobs(f"a,{NAME},H100,3,{START},{START + 4001}", f"b,bolt,A100,1,{START},{START + 777}")
    gpumeter.tokens(f"t,{NAME},llama,{START},1234567,89")
    gpumeter.run("wallets", "top-up", NAME, "--amount", 300, "--id", 1)
    gpumeter.run("wallets", "grant", "bolt", "--amount", 900, "--id", 1, "--expires", "2026-01-20")
    gpumeter.run("close", "2026-01")
    gpumeter.run("payments", "add", "INV-000002", "--amount", 12000, "--id", "wire")
    gpumeter.run("wallets", "refund", "bolt", "--amount", 10, "--id", 1)
    gpumeter.jobs(f"a,{NAME},H100,2,{START},{START + 4001}", flags=["--amend"])
    gpumeter.run(
        "adjustments",
        "add",
        "--tenant",
        "bolt",
        "--period",
        "2026-01",
        "--amount",
        40,
        "--reason",
        "@support",
    )
    gpumeter.run("close", "2026-02")


STORES = [(), ("--currency", "JPY"), ("--currency", "KWD", "--prices-include-tax"),
          ("--currency", "unit:机时")]


@pytest.mark.parametrize("flags", STORES)
def test_hledger_agrees_on_every_balance(blank, flags):
    bill_everything(blank, *flags)
    report = subprocess.run(
        ["hledger", "-f", "-", "balance", "--flat", "--no-total", "-O", "csv"],
        input=blank.run("export", "journal").stdout,
        capture_output=True,
        encoding="utf-8",
        check=True,
        env={"LC_ALL": "C.UTF-8", "PATH": "/usr/bin"},
    )
    theirs = {
        unquote(account): Decimal(amount.split()[0])
        for account, amount in list(csv.reader(io.StringIO(report.stdout)))[1:]
    }
    ours = json.loads(blank.run("ledger", "balances", "--format", "json").stdout)["data"]
    assert len(theirs) > 10 and theirs == {
        f"{row['account']}:{row['tenant']}": Decimal(row["balance"])
        for row in ours
        if Decimal(row["balance"])
    }
    for row in json.loads(blank.run("wallets", "list", "--format", "json").stdout)["data"]:
        assert theirs.get(f"assets:receivable:{row['tenant']}", 0) == Decimal(row["due"])
        assert -sum(
            theirs.get(f"liabilities:{kind}:{row['tenant']}", 0) for kind in ("wallet", "grants")
        ) == Decimal(row["ledger"])


@pytest.mark.parametrize("flags", STORES)
def test_the_focus_file_meets_each_rule(blank, flags):
    bill_everything(blank, *flags)
    rows = list(csv.DictReader(io.StringIO(blank.run("export", "focus").stdout)))
    documents = {document["number"]: document for document in blank.rows("invoices", "list")}
    filled = """BilledCost BillingAccountId BillingCurrency BillingPeriodEnd BillingPeriodStart
        ChargeCategory ChargePeriodEnd ChargePeriodStart ContractedCost EffectiveCost ListCost
        InvoiceIssuerName ProviderName PublisherName ServiceCategory ServiceName
        ServiceSubcategory""".split()
    nullable = """BillingAccountName ChargeClass ChargeDescription PricingQuantity PricingUnit
        InvoiceId ChargeFrequency ConsumedQuantity ConsumedUnit ListUnitPrice ContractedUnitPrice
        SkuId SkuPriceId ResourceId Tags PricingCategory SkuMeter SkuPriceDetails
        x_BillingUnit""".split()
    billed = Counter()
    for row in rows:
        assert row.keys() == {*filled, *nullable} and all(row[name] for name in filled)
        assert not {value.lower() for value in row.values()} & {"null", "none", "n/a", "-"}
        assert all(
            re.fullmatch(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ", row[name])
            for name in filled
            if "Period" in name
        )
        is_note = documents[row["InvoiceId"]]["kind"] != "invoice"
        assert row["ChargeClass"] == ("Correction" if is_note else "")
        for name in "PricingQuantity", "PricingCategory", "SkuMeter", "SkuPriceDetails":
            assert bool(row[name]) == (row["ChargeCategory"] == "Usage")
        for kind in ("List", "Contracted") if row["PricingQuantity"] else ():
            assert Decimal(row[kind + "UnitPrice"]) * Decimal(row["PricingQuantity"]) == Decimal(
                row[kind + "Cost"]
            )
        assert abs(Decimal(row["ContractedCost"]) - Decimal(row["BilledCost"])) <= (
            Decimal("0.5") if "JPY" in flags else Decimal("0.005")
        )
        billed[row["InvoiceId"]] += Decimal(row["BilledCost"])
    assert billed == {number: Decimal(document["total"]) for number, document in documents.items()}
    assert {row["ChargeCategory"] for row in rows} == {"Usage", "Tax", "Adjustment", "Credit"}
    assert any(row["ChargeCategory"] == "Usage" and Decimal(row["BilledCost"]) < 0 for row in rows)
    assert {row["BillingAccountName"] for row in rows} == {"'" + NAME, "bolt"}
    (contracted,) = (row for row in rows if row["SkuId"] == "card_time/A100")
    assert (Decimal(contracted["ListUnitPrice"]), Decimal(contracted["ContractedUnitPrice"])) == (
        333,
        249,
    )
    with_grants = csv.DictReader(io.StringIO(blank.run("export", "focus", "--grants").stdout))
    (grant,) = (row for row in with_grants if row not in rows)
    assert (grant["InvoiceId"], grant["ChargeCategory"]) == (contracted["InvoiceId"], "Credit")
    # The grant expired with the month under way, so it paid for the one job, less its 7% discount.
    assert abs(Decimal(grant["BilledCost"]) + Decimal(249) * 777 / 3600 * Decimal("0.93")) < 1


def test_a_draft_is_live_and_stores_nothing(gpumeter):
    gpumeter.prices("input_tokens,llama,2")
    gateway = Gateway(gpumeter)
    for name, total in ("a", "2.00"), ("b", "4.00"):
        gateway.send(event(name, prompt_tokens=10**6))
        assert gpumeter.columns("number status total", "invoices", "drafts") == [
            ("", "draft", total)
        ]
    gateway.send(event("c", model="new", prompt_tokens=1))
    assert (
        "on new has no price"
        in gpumeter.run("invoices", "show", "draft", "--tenant", "acme").stdout
    )
    assert "Draft, not issued" in pdf_text(gpumeter, "draft", "--tenant", "acme")
    gpumeter.run("invoices", "proof", "draft", "--tenant", "acme", status=1)
    assert gpumeter.documents() == []


@pytest.mark.engine
def test_a_document_keeps_its_terms(gpumeter):
    for setting, value in ("issuer_name", "Old Ltd"), ("issuer_address", "1 Quay\nLeith"):
        gpumeter.run("settings", "set", setting, value)
    gpumeter.tenants(
        "tenant,name,address,tax_id,tax_rate", 'acme,<b>Acme</b> & Co,"2 Way,\r\nYork",GB123,20%'
    )
    gpumeter.prices("card_time,*,0.0035")
    gpumeter.jobs(f"a,acme,H100,1000,{START},{START + HOUR}")
    gpumeter.run("close", "2026-01")
    before = pdf_text(gpumeter, "INV-000001")
    for text in (
        "Old Ltd",
        "1 Quay, Leith",
        "<b>Acme</b> & Co",
        "2 Way, York",
        "GB123",
        "$0.0035",
        "$4.20",
    ):
        assert text in before
    gpumeter.run("settings", "set", "issuer_name", "New Ltd")
    gpumeter.tenants(
        "tenant,name,address,tax_rate,language,payment_days", "acme,Moved,3 Lane,0,zh,1"
    )
    assert pdf_text(gpumeter, "INV-000001") == before
    gpumeter.prices("card_time,*,0.0025")
    gpumeter.run("reconcile")
    note = pdf_text(gpumeter, "CN-000001")
    for text in "贷项通知单", "INV-000001", "价格变更", "New Ltd", "-$1.20":
        assert text in note
    response = gpumeter.serve().request(
        "GET", "/api/v1/invoices/INV-000001/pdf", gpumeter.credential("tenant", "--tenant", "acme")
    )
    assert response.getheader("Content-Type") == "application/pdf" and response.body.startswith(
        b"%PDF"
    )


@pytest.mark.parametrize(
    "currency, language, total, footer",
    [
        ("USD", "en", "$59,940.00", "Page {} of {}"),
        ("EUR", "en", "€59,940.00", "Page {} of {}"),
        ("CNY", "zh-CN", "¥59,940.00", "第{}页，共{}页"),
        ("JPY", "zh", "¥60,000\n", "第{}页，共{}页"),
    ],
)
def test_a_long_pdf_loses_no_line(blank, currency, language, total, footer):
    blank.run("init", "--currency", currency)
    blank.tenants("tenant,name", "acme," + "北京" * 40)
    blank.prices("card_time,*,333")
    blank.jobs(
        *(f"{n},acme,sku{n:03}{'x' * (n % 3 * 60)},1.5,{START},{START + HOUR}" for n in range(120))
    )
    blank.run("close", "2026-01")
    text = pdf_text(blank, "INV-000001", "--language", language)
    pages = text.replace(" ", "").split("\f")[:-1]
    assert len(pages) > 3 and text.count("北") == 40
    assert re.findall(r"sku(\d+)", text) == [f"{n:03}" for n in range(120)]
    assert total in pages[-1]
    for number, page in enumerate(pages, 1):
        assert footer.replace(" ", "").format(number, len(pages)) in page


def test_a_statement_gives_each_sessions_cost_and_how_much_was_idle(blank):
    blank.run("init", *NEVER_LATE)
    blank.tenants("tenant,tax_rate", "acme,0.1")
    blank.prices("card_time,*,2", "input_tokens,*,1")
    agent, span = Agent(blank), (START * 1000, (START + HOUR) * 1000)
    agent.send(
        agent.sign(
            [
                record
                for gpu, busy in (("GPU-0", 1000), ("GPU-1", 500))
                for record in (
                    allocation("acme", "train", gpu, *span),
                    sample("acme", *span, 1, busy=busy),
                )
            ]
        )
    )
    blank.jobs(f"unseen,acme,H100,3,{START + HOUR},{START + 2 * HOUR}")
    Gateway(blank, agent.server).send(
        *(event(f"e{n}", time=0, prompt_tokens=333_333, api_key=f"k{n}") for n in range(3))
    )
    blank.run(
        "adjustments",
        "add",
        "--tenant",
        "acme",
        "--period",
        "2026-01",
        "--amount=-1",
        "--reason",
        "sorry",
    )
    names = "kind name idle_share idle_cost subtotal total"
    draft = blank.columns(
        names, "invoices", "statement", "draft", "--tenant", "acme", "--period", "2026-01"
    )
    blank.close("2026-01")
    assert (
        draft
        == blank.columns(names, "invoices", "statement", "INV-000001")
        == [
            ("session", "train", "0.25", "1.00", "4.00", "4.40"),
            ("session", "unseen", "", "", "6.00", "6.60"),
            ("events", "", "", "", "1.00", "1.10"),
            ("adjustment", "sorry", "", "", "-1.00", "-1.10"),
        ]
    )
    keys = blank.rows("invoices", "statement", "INV-000001", "--by", "key")
    assert sorted(row["subtotal"] for row in keys if row["kind"] == "key") == [
        "0.33",
        "0.33",
        "0.34",
    ]
    assert add_up(keys, "total") == 11
