"""Prices that depend on labels, in balances, invoices, corrections and proofs."""

import json

import pytest

import proof_format
from product import SACCT
from senders import HOUR, START, Agent, event

JOBS = "id,tenant,gpu_model,gpus,start,end"
TEN_HOURS = "H100,1,2026-01-05T00:00Z,2026-01-05T10:00Z"


def load(gpumeter, command, *lines, flags=(), status=0):
    return gpumeter.run(*command.split(), "-", *flags, stdin="\n".join(lines), status=status)


def draft(gpumeter, tenant):
    return gpumeter.columns("meter amount note", "invoices", "show", "draft", "--tenant", tenant,
                            "--period", "2026-01")


def invoice(gpumeter, *flags):
    return gpumeter.columns("meter amount note", "invoices", "show", "INV-000001", *flags)


@pytest.mark.engine
def test_a_rate_by_label_and_a_change_of_the_tenants_labels(gpumeter):
    load(gpumeter, "import jobs", JOBS + ",label.qos", f"1,lab,{TEN_HOURS},high",
         f"2,lab,{TEN_HOURS},")
    load(gpumeter, "prices load", "meter,sku,price,QOS", "card_time,*,1,*", "card_time,*,2,high")
    expected = [("card_time", "10.00", ""), ("card_time", "20.00", "for qos=high")]
    assert draft(gpumeter, "lab") == expected
    gpumeter.close("2026-01")
    assert invoice(gpumeter) == expected
    assert invoice(gpumeter, "--language", "zh")[1][2] == "适用于 qos=high"
    assert gpumeter.columns("session labels total", "sessions", "list", "--tenant=lab",
                            "--period=2026-01", "--label=qos=high") == [("1", "qos=high", "20.00")]
    listed = gpumeter.run("prices", "list", "--format", "csv").stdout
    assert "0 new, 2 already known" in load(gpumeter, "prices load", listed).stderr

    relabel = "tenants load", "tenant,label.qos", "lab,high"
    assert "30.00,40.00" in load(gpumeter, *relabel, flags=["--dry-run", "--format=csv"]).stdout
    change, = json.loads(load(gpumeter, *relabel, flags=["--format=json"]).stdout)["data"]
    gpumeter.run("reconcile")
    gpumeter.run("changes", "undo", change["change_id"], "--reason", "a mistake")
    gpumeter.run("reconcile")
    gpumeter.run("prices", "end", "card_time", "*", "--label", "qos=high", "--at",
                 "2026-01-05T05:00Z")
    gpumeter.run("reconcile")
    assert gpumeter.documents("total cause") == [("30.00", ""), ("10.00", "labels"),
                                                 ("-10.00", "labels"), ("-5.00", "price")]
    gpumeter.run("rebuild")
    for number, in gpumeter.documents("number")[:2]:
        gpumeter.check_proof(number)

    gpumeter.sql("UPDATE tenant_labels SET labels = 'qos=low' WHERE revision = 1")
    assert "it is stored, and not signed" in gpumeter.run("verify", status=3).stdout


def test_a_node_failure_costs_nothing_and_a_pods_word_sets_no_price(blank):
    blank.run("init", "--late-tolerance-seconds", 1000000000)
    load(blank, "prices load", "meter,sku,price,tenant,label.state", "card_time,*,2,,",
         "card_time,H100,3,lab,", "memory,*,1,,", "card_time,*,0,,NODE_FAIL",
         "memory,*,0,,NODE_FAIL")
    load(blank, "import sacct", SACCT.strip(),
         f"c|1|1|lab|NODE_FAIL|{START}|{START + HOUR}|{HOUR}|gres/gpu:h100=1")
    agent = Agent(blank)
    agent.sees("lab", "job-1", 0, HOUR, job="1", cluster="c")
    agent.sees("lab", "pod", 2 * HOUR, 3 * HOUR, cluster="k", labels="state=NODE_FAIL,team=x")
    assert blank.columns("meter team state", "usage", "--by", "team,state") == [
        (meter, team, "NODE_FAIL") for meter in ("card_time", "memory") for team in ("", "x")]
    expected = [("card_time", "3.00", ""), ("card_time", "0.00", "for state=NODE_FAIL"),
                ("memory", "1.00", ""), ("memory", "0.00", "for state=NODE_FAIL")]
    assert draft(blank, "lab") == expected
    blank.run("archive")
    blank.close("2026-01")
    assert invoice(blank) == expected

    (number,), = blank.documents("number")
    proof = proof_format.read(blank.run("invoices", "proof", number).stdout)
    lease, = (record for record in proof_format.records(proof) if "job_state" in record)
    assert [proof_format.price_at(proof, "card_time", "H100", START * 1000, labels)
            for labels in (lease["labels"], "")] == [0, 3 * 10**9]
    assert ("labels", dict(session=lease["session"], labels="state=NODE_FAIL")) in proof


@pytest.mark.engine
def test_stored_sums_follow_the_prices_and_not_the_values(gpumeter):
    load(gpumeter, "import events", json.dumps(
        [event(f"e{number}", time=0, input_tokens=10**6, api_key=f"k{number % 2}",
               labels=dict(user=f"u{number}", **(dict(tier="batch") if number < 10 else {})))
         for number in range(50)]))
    load(gpumeter, "prices load", "meter,sku,price", "input_tokens,*,2")
    assert gpumeter.sql("SELECT * FROM labelled_usage") == []
    prices = "meter,sku,price,label.tier,user,api_key", "input_tokens,*,1,batch,,", \
        "input_tokens,*,0.5,,u49,k1"
    preview = load(gpumeter, "prices preview", *prices, flags=["--period=2026-01", "--format=json"])
    assert json.loads(preview.stdout)["data"][0]["after"] == "88.50"
    load(gpumeter, "prices load", *prices)
    expected = [("78.00", ""), ("0.50", "for api_key=k1,user=u49"), ("10.00", "for tier=batch")]
    assert [line[1:] for line in draft(gpumeter, "acme")] == expected
    assert len(gpumeter.sql("SELECT DISTINCT labels FROM labelled_usage")) == 5

    gpumeter.sql("UPDATE labelled_usage SET quantity = quantity - 1")
    gpumeter.run("reconcile", status=0)
    assert gpumeter.sql("SELECT repaired FROM reports ORDER BY round")[-1] == (10,)
    gpumeter.is_damaged = False
    gpumeter.owners("k0,bolt")
    gpumeter.close("2026-01")
    assert gpumeter.documents("tenant total") == [("acme", "43.50"), ("bolt", "45.00")]
    gpumeter.check_proof(gpumeter.documents("number")[0][0])


def test_prices_that_only_their_dates_tell_apart_are_pointed_out(gpumeter):
    def said(*rows):
        return load(gpumeter, "prices load", "meter,sku,price,partition,qos", *rows).stderr
    assert "has both" not in said("card_time,*,10,,", "card_time,*,20,,high", "card_time,*,8,,low")
    assert "has both" not in said("card_time,H100,6,debug,", "ram,*,1,debug,")
    assert "has both partition=scavenge and qos=high" in said("card_time,*,5,scavenge,")
    assert "has both qos=high and partition=scavenge" in said("card_time,*,19,,high")


def test_an_invoice_spells_a_sku_in_one_way(gpumeter):
    load(gpumeter, "import jobs", JOBS + ",label.qos", f"1,lab,{TEN_HOURS},",
         f"2,lab,{TEN_HOURS.replace('H100', 'h100')},high")
    load(gpumeter, "prices load", "meter,sku,price,qos", "card_time,*,1,", "card_time,*,2,high")
    gpumeter.close("2026-01")
    assert gpumeter.columns("sku amount", "invoices", "show", "INV-000001") == [
        ("H100", "10.00"), ("H100", "20.00")]


def test_a_state_has_one_spelling_and_other_lookalike_labels_are_warned_of(gpumeter):
    prices = "prices load", "meter,sku,price,qos,label.state"
    load(gpumeter, *prices, "card_time,*,1,,", "card_time,*,2,high,", "card_time,*,0,,Node_Fail")
    said = load(gpumeter, "import jobs", JOBS + ",project,label.QOS,label.State",
                f"1,lab,{TEN_HOURS},vision,high,node_fail",
                f"2,lab,{TEN_HOURS},vision,High,").stderr
    assert 'line 3: "qos=High" looks like "qos=high"' in said and said.count("looks like") == 1
    assert draft(gpumeter, "lab") == [("card_time", "10.00", ""),
                                      ("card_time", "0.00", "for state=NODE_FAIL")]
    for command, *lines in [
            ("tenants load", "tenant,label.qos", "other,HIGH"),
            ("import tokens", "id,tenant,model,time,input_tokens,output_tokens,label.qos,user",
             "1,lab,m,2026-01-05,1,1,HIGH,ada")]:
        assert '"qos=HIGH" looks like "qos=high"' in load(gpumeter, command, *lines).stderr
    said = load(gpumeter, "prices load", "meter,sku,price,user", "input_tokens,*,1,Ada").stderr
    assert '"user=ada" does not count as "user=Ada"' in said
    assert '"qos=High" does not count as "qos=high"' in said
    assert '"qos=hIGH" does not count' in gpumeter.run(
        "leases", "open", "3", "--tenant=lab", "--gpus=1", "--label=qos=hIGH").stderr
    for command in ("login --tenant lab --project {}",
                    "credentials create --role tenant --tenant lab --project {}",
                    "budgets set lab --amount 5 --window day --label project={}"):
        for project in "Vision", "vision", "speech":
            said = gpumeter.run(*command.format(project).split()).stderr
            assert ('"project=vision" does not count' in said) == (project == "Vision")
