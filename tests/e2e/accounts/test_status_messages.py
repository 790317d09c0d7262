"""A tenant hears of each change of its account's status. The SMTP server is real."""

import pytest

from receivers import wait_for
from senders import HOUR, START

pytestmark = pytest.mark.engine


def titles(gpumeter):
    return [title for title, in gpumeter.columns("title", "inbox", "list", "--tenant", "acme")]


def test_each_change_is_mailed_once_in_the_tenants_language(blank, mail, receiver):
    blank.run("init", "--payment-instructions", "IBAN DE02", "--issuer-email", "ar@example.com",
              "--payment-url", "https://pay.example.com/{tenant}", "--grace-amount", 50)
    blank.prices("card_time,*,2")
    mail.start()
    blank.run("notify", "add", "mail", *mail.flags(), "--severity", "high")
    blank.run("notify", "add", "sms", "--kind", "webhook", "--url", receiver.url,
              "--tenants", "phone")
    blank.tenants("tenant,prepaid,email,phone,language", "acme,yes,it@acme.example,+15550100,zh")
    blank.serve(), blank.serve()
    wait_for(lambda: mail.received)
    blank.run("wallets", "top-up", "acme", "--amount", 100, "--id", 1)
    blank.jobs(f"j,acme,H100,80,{START},{START + HOUR}")
    blank.run("outbox", "send")
    blank.run("wallets", "top-up", "acme", "--amount", "60.01", "--id", 2)
    wait_for(lambda: len(mail.received) >= 4)
    blank.stop_servers()

    assert titles(blank) == ["账户 acme 需充值后才能使用", "账户 acme 现在可以使用"] * 2
    assert [(to, each["Subject"]) for to, each in mail.received] == [
        ("it@acme.example", title) for title in titles(blank)]
    never_paid, _, ran_out, resumed = (each.get_content().splitlines() for _, each in mail.received)
    assert "尚未充值" in never_paid[0] and "用尽" not in str(never_paid)
    # 80 GPU-hours at $2, less the $100.
    assert ran_out == ["余额已用尽，当前为 -$60.00，无法启动新任务。", "至少充值 $60.01 即可恢复。",
                       "在线支付：https://pay.example.com/acme", "付款方式：IBAN DE02",
                       "如有疑问，请联系：ar@example.com"]
    assert resumed[:2] == ["当前余额为 $0.01。", "现在可以启动新任务。"]
    assert receiver.requests == [] and blank.rows("inbox", "list") == []


def test_a_low_balance_ends_with_its_cause_and_warns_hooks_once_a_day(gpumeter, receiver):
    gpumeter.prices("card_time,*,3")
    gpumeter.tenants("tenant,prepaid", "acme,yes")
    gpumeter.run("hooks", "add", "plane", "--url", receiver.url)
    gpumeter.run("wallets", "top-up", "acme", "--amount", 5010, "--id", 1)
    for lease in "ab":
        for words, state in (f"open {lease} --tenant acme --gpus 100", "low_balance"), (
                f"close {lease}", "ok"):
            gpumeter.run("leases", *words.split())
            gpumeter.run("outbox", "send")
            assert gpumeter.columns("state", "wallets", "list") == [(state,)]
    assert receiver.confirmed() == [("tenant.warned", "low_balance")]
    low, fine = "The balance of acme is running low", "The balance of acme is no longer low"
    assert titles(gpumeter) == [low, fine, low]
    gpumeter.sql("UPDATE told_statuses SET warning_ended_ms = warning_ended_ms - 86400000")
    gpumeter.run("outbox", "send")
    assert titles(gpumeter) == [low, fine, low, fine]
