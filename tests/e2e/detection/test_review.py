"""No decision on a finding or a rule silently replaces another."""

import pytest

from habits import findings

BIG_DAY = "big,acme,H100,11,2026-03-04,2026-03-05"
RULE = "tenant threshold severity action state"


@pytest.mark.engine
def test_a_closed_finding_names_who_closed_it_and_holds_again_once_reopened(blank):
    blank.run("init", "--daily-card-hours", 240)
    blank.prices("card_time,*,1")
    blank.jobs(BIG_DAY)
    blank.run("detect", "--from", "2026-03-01", "--to", "2026-04-01")
    blank.run("findings", "resolve", 1, "--as", "planned", "--reason", "they told us")
    (actor, time), = blank.columns("actor time", "audit", "list", "--code", "finding.closed")
    assert findings(blank, "closed_by closed reason", "--all") == [(actor, time, "they told us")]
    assert f"Closed by {actor} at {time}" in blank.run("findings", "show", 1).stdout

    for _ in "once", "again":
        blank.run("findings", "reopen", 1, "--reason", "that was another tenant")
    assert findings(blank, "state closed_by closed reason") == [("open", "", "", "")]
    assert blank.columns("before reason", "audit", "list", "--code", "finding.reopened") == [
        ("planned", "that was another tenant")]
    blank.run("close", "2026-03", status=3)
    blank.run("rules", "change", "daily_card_hours", "--tenant", "acme", "--threshold", 264)
    assert blank.documents("status total") == [("issued", "264.00")]
    assert findings(blank, "state closed_by", "--all") == [("cleared", "")]
    assert "cleared" in blank.run("findings", "reopen", 1, "--reason", "no", status=1).stderr


def test_adding_a_rule_replaces_none_and_changing_one_keeps_the_rest(gpumeter):
    gpumeter.tenants("tenant", "acme")

    def rules(verb, words, status=0):
        return gpumeter.run("rules", verb, *words.split(), status=status).stderr

    def rule(name, *flags):
        return gpumeter.columns(RULE, "rules", "list", "--search", name, *flags)

    def is_firm():
        return dict(gpumeter.columns("setting value", "settings", "list"))["daily_limit_is_firm"]

    rules("add", "cap --measure tokens --threshold 900 --action review")
    assert "already a rule" in rules("add", "cap --measure amount --threshold 5", 1)
    rules("add", "daily_card_hours --tenant acme --measure card_hours --threshold 5", 1)
    rules("change", "cup --measure tokens --threshold 5", 1)
    rules("change", "cap --action block")
    assert rule("cap") == [("*", "900", "low", "block", "on")]
    rules("set", "cap --action block")
    assert rule("cap") == [("*", "900", "medium", "block", "on")]

    # A form sends back all that it showed.
    rules("change", "daily_card_hours --threshold 240 --severity high --action block --state on")
    assert (rule("daily"), is_firm()) == ([("*", "240", "high", "block", "on")], "false")
    rules("change", "daily_card_hours --tenant acme --threshold 240 --severity high")
    assert rule("daily", "--tenant", "acme") == [("*", "240", "high", "block", "on")]
    rules("change", "daily_card_hours --tenant acme --threshold 500 --severity high")
    assert rule("daily", "--tenant", "acme") == [("acme", "500", "high", "block", "on")]
    rules("set", "daily_card_hours --threshold 240")
    assert is_firm() == "true"
