"""Our FOCUS export, checked by the FinOps Foundation's own validator."""

import csv
import io
import json
import re
import subprocess

import pytest

from product import BUILD, Gpumeter
from senders import HOUR, START

VALIDATOR = BUILD / "focus-validator"
PACKAGES = VALIDATOR / "lib/python3.12/site-packages"
OFFERED = """ACCOUNT_NAMING MULTIPLE_PRICING_CATEGORIES NEGOTIATED_PRICING PUBLIC_PRICE_LIST
    USAGE_MEASUREMENT UNIT_PRICING""".split()

# The validator applies these rules without their conditions, which do not hold for us.
MISAPPLIED = re.compile("|".join([
    r"PricingCurrency|CostAndUsage-D-0(4[678]|5[0-24-6])",  # Only for a second currency.
    r"InvoiceId-C-00[034]",  # Only for a charge that is on no invoice.
    r"ConsumedQuantity-C-00[03-6]",  # They read a column that only commitment discounts need.
]))


def failed_rules(export, folder):
    (folder / "focus.csv").write_text(export)
    # It finds its own data only from the folder in which it is installed.
    done = subprocess.run(
        [VALIDATOR / "bin/focus-validator", "--data-file", folder / "focus.csv",
         "--validate-version", "1.2", "--block-download", "--applicability-criteria",
         ",".join(f"{name}_SUPPORTED" for name in OFFERED)],
        cwd=PACKAGES, capture_output=True, text=True)
    assert done.stdout.count(": PASS") > 150, done.stderr
    return {rule for rule in re.findall(r"(\S+): FAIL", done.stdout) if not MISAPPLIED.match(rule)}


@pytest.fixture(params=["USD", "unit:SU"])
def export(tmp_path, request):
    site = Gpumeter(tmp_path, None)
    site.run("init", "--issuer-name", "Cloud GmbH", "--currency", request.param)
    site.tenants("tenant,name,tax_rate", "acme,Acme,0.19", "bolt,,0.2")
    site.run("prices", "load", "-", stdin="\n".join([
        "meter,sku,price,above,tenant,class", "card_time,*,3,,,", "card_time,*,2.5,1,,",
        "card_time,*,1.25,,,spot", "card_time,*,2,,bolt,", "input_tokens,*,0.5,,,",
        "cpu_time,*,0.03,,,"]))
    site.run("contracts", "load", "-", stdin="tenant,from,discount,commitment\nbolt,2026-01,7%,50")
    site.run("import", "jobs", "-", stdin="\n".join([
        "id,tenant,gpu_model,gpus,start,end,class,project,user,cpus",
        f'a,acme,H100,3,{START},{START + HOUR},,"a, ""b""",ann,8',
        f"b,acme,H100,0.5,{START},{START + 1801},spot,vision,,",
        f"c,bolt,A100,1,{START},{START + HOUR},,,,",
        f"d,acme,H100,1,{START},{START + 777},,vision,bob,"]))
    site.tokens(f"t,acme,llama,{START},1500000,89")
    site.run("wallets", "grant", "bolt", "--amount", 9, "--id", "welcome")
    site.run("close", "2026-01")
    site.run("adjustments", "add", "--tenant", "acme", "--period", "2026-01", "--amount=-1",
             "--reason", "outage")
    return site.run("export", "focus", "--grants").stdout


def test_the_export_meets_the_rules(export, tmp_path):
    assert all(word in export for word in ("Credit", "Correction", "Dynamic", "Grant: welcome"))
    tags = [json.loads(row["Tags"] or "{}") for row in csv.DictReader(io.StringIO(export))]
    assert dict(project='a, "b"', user="ann") in tags
    assert failed_rules(export, tmp_path) == set()


def test_the_validator_notices_a_tax_row_with_the_columns_of_usage(export, tmp_path):
    failed = failed_rules(export.replace(",Usage,", ",Tax,"), tmp_path)
    assert {"PricingCategory-C-003-C", "SkuPriceId-C-004-C"} <= failed


def test_each_category_is_an_allowed_value(export):
    """The validator has these lists, but passes a value that is not on them."""
    rules = json.dumps(json.loads(
        (PACKAGES / "focus_validator/rules/model-1.2.0.1.json").read_text()))
    for row in csv.DictReader(io.StringIO(export)):
        for name in ("ChargeCategory", "ChargeClass", "ChargeFrequency", "PricingCategory",
                     "ServiceCategory", "ServiceSubcategory"):
            assert not row[name] or f'"ColumnName": "{name}", "Value": "{row[name]}"' in rules
