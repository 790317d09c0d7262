/** What the portal tells a tenant, and how a tenant logs in. The SMTP server is real. */

import assert from "node:assert/strict";
import { mailServer } from "./mail.js";
import {
  button,
  cells,
  complete,
  figure,
  follow,
  go,
  Gpumeter,
  inspect,
  label,
  onBothScreens,
  open,
  settled,
  shows,
  words,
} from "./support.js";

const DAY_MS = 86_400_000;
const banner = (page) => page.locator(".account-status");
const titles = (page) => page.locator(".message h2").allInnerTexts();

async function reload(page) {
  await page.reload();
  await settled(page);
}

async function provider(t) {
  const gpumeter = await Gpumeter.serve(
    t,
    "--payment-instructions",
    "IBAN DE02 `1203`",
    "--payment-url",
    "https://pay.example.com/{tenant}",
    "--support-contact",
    "help@example.com",
  );
  gpumeter.prices("card_time,*,3");
  gpumeter.check = () => gpumeter.run(["outbox", "send"]);
  gpumeter.topUp = (amount) =>
    gpumeter.run(["wallets", "top-up", "acme", "--amount", amount, "--id", amount]);
  return gpumeter;
}

onBothScreens(
  "a prepaid tenant is told what happened, what to pay and by when",
  async (t, screen) => {
    const gpumeter = await provider(t);
    gpumeter.run(["tenants", "load", "-"], "tenant,prepaid", "acme,yes");
    gpumeter.check();
    const page = await open(t, gpumeter.link("--tenant", "acme"), screen);
    await shows(banner(page), ["has no funds yet", "尚未充值"]);
    assert.doesNotMatch(await banner(page).innerText(), /run out|用尽/);
    await shows(banner(page), "IBAN DE02 `1203`");
    assert.deepEqual(
      await banner(page)
        .getByRole("link")
        .evaluateAll((links) => links.map((link) => link.href)),
      ["https://pay.example.com/acme", "mailto:help@example.com"],
    );

    // $5,010 lasts 16.7 hours at $300 an hour.
    gpumeter.topUp("5010");
    const start = new Date(Math.floor(Date.now() / 60_000) * 60_000 - 30_000);
    const lease = ["--tenant", "acme", "--gpus", "100", "--start", start.toISOString()];
    gpumeter.run(["leases", "open", "big", ...lease]);
    gpumeter.check();
    await reload(page);
    const end = new Date(+start + 16.7 * 3_600_000).toISOString().slice(0, 16).replace("T", " ");
    await shows(banner(page), `${end} (UTC)`);
    await shows(page.getByRole("region", { name: label(page, "Balance") }), end);
    await inspect(page, "portal-low-balance");
    gpumeter.run(["leases", "close", "big", "--end", new Date(+start + 7000).toISOString()]);
    gpumeter.check();
    await go(page, "/balance");
    await reload(page);
    await shows(page.getByRole("region", { name: label(page, "How to pay") }), "IBAN DE02");
    assert.equal(await banner(page).count(), 0);

    // 7 seconds cost $0.58, and 1,700 GPU-hours $5,100.
    gpumeter.jobs("long,acme,H100,10,2026-01-05T00:00Z,2026-01-12T02:00Z");
    gpumeter.check();
    await page.getByLabel(words(page, "Time zone")).selectOption("Asia/Shanghai");
    const [{ deadline }] = gpumeter.rows("tenants", "status", "acme");
    assert.ok(Math.abs(Date.parse(deadline) - Date.now() - 600_000) < 60_000);
    const local = new Date(Date.parse(deadline) + 8 * 3_600_000).toISOString();
    const by = `${local.slice(0, 10)} ${local.slice(11, 16)} (Asia/Shanghai)`;
    await shows(banner(page), [`Top up at least $90.59 by ${by}`, `${by} 之前至少充值 $90.59`]);
    await inspect(page, "portal-grace");

    gpumeter.topUp("100");
    await go(page, "/inbox");
    await reload(page);
    assert.deepEqual(
      (await titles(page)).reverse(),
      [
        ["The account acme needs a top-up to run", "账户 acme 需充值后才能使用"],
        ["The account acme can now run", "账户 acme 现在可以使用"],
        ["The balance of acme is running low", "账户 acme 的余额不足"],
        ["The balance of acme is no longer low", "账户 acme 的余额预警已解除"],
        ["The balance of acme has run out", "账户 acme 的余额已用尽"],
        ["The account acme has funds", "账户 acme 已有可用余额"],
      ].map((pair) => words(page, pair)),
    );
    assert.equal(await page.locator(".menu .count").innerText(), "6");
    await inspect(page, "portal-inbox");
    await button(page, "Mark as read").click();
    await page.locator(".menu .count").waitFor({ state: "detached" });
  },
);

onBothScreens(
  "a postpaid tenant sees what is due, its budget and a freeze without its reason",
  async (t, screen) => {
    const gpumeter = await provider(t);
    gpumeter.run(["tenants", "load", "-"], "tenant,monthly_budget,payment_days", "acme,50,10");
    gpumeter.jobs("j,acme,H100,2,2026-01-05T00:00Z,2026-01-05T05:00Z");
    gpumeter.run(["close", "2026-01"]);
    const [{ issued }] = gpumeter.rows("invoices", "list");
    const day = new Date(Date.parse(issued) + 10 * DAY_MS).toISOString().slice(0, 10);

    const admin = await open(t, gpumeter.link("--page", "/tenants/acme/balance"), screen);
    await shows(banner(admin), [
      `Pay $30.00 for INV-000001 by ${day}.`,
      `${day} 前支付 INV-000001 的 $30.00`,
    ]);
    await complete(admin, "Record a top-up", { Amount: "42", Reference: "bank" });
    await complete(admin, "Grant credit", { Amount: "5", Reference: "gift" });
    await complete(admin, "Record a refund", { Amount: "2", Reference: "back" });
    await complete(admin, "Add an adjustment", {
      Month: issued.slice(0, 7),
      Amount: "60",
      Reason: "Set-up",
    });
    await shows(banner(admin), [
      "$60.00 has reached the budget of $50.00",
      "$60.00，达到预算 $50.00",
    ]);
    await shows(admin.getByRole("region", { name: label(admin, "Wallet") }), /^-\$45\.00$/); // 42 - 30 + 5 - 2 - 60
    assert.deepEqual((await cells(admin)).at(-1).slice(2), ["Set-up", "$60.00"]);
    await inspect(admin, "tenant-balance-actions");

    gpumeter.check();
    gpumeter.run(["tenants", "freeze", "acme", "--reason", "probably mining"]);
    gpumeter.run([
      "adjustments",
      "add",
      "--tenant",
      "acme",
      "--period",
      "2026-01",
      "--amount",
      "25",
      "--reason",
      "Support",
    ]);
    const page = await open(t, gpumeter.link("--tenant", "acme"), screen);
    for (const name of ["Sessions", "Tokens", "Invoices", "Balance"]) {
      await follow(page, name);
      await shows(banner(page), ["Your provider can lift the freeze", "服务商可以解除冻结"]);
    }
    assert.equal(await banner(page).count(), 3);
    assert.equal(await figure(page, "Due"), "$10.00"); // 25 - 5 - 10
    assert.equal(await button(page, "Record a top-up").count(), 0);
    await inspect(page, "portal-frozen");
    await go(page, "/inbox");
    assert.deepEqual(await titles(page), [
      words(page, ["The account acme is frozen", "账户 acme 已被冻结"]),
      words(page, ["The account acme has spent its monthly budget", "账户 acme 已用完本月预算"]),
    ]);
    assert.doesNotMatch(await page.locator("body").innerText(), /mining/);
  },
);

onBothScreens("a tenant gets its status and a login link by email", async (t, screen) => {
  const gpumeter = await provider(t);
  const page = await open(t, gpumeter.url, screen);
  await shows(page, "Customers: open this portal from your provider's site.");
  const nextEmail = await mailServer(t, gpumeter);
  gpumeter.run(["settings", "set", "console_url", gpumeter.url]);
  // The tenant's language is not the browser's.
  const [own, other] = page.isChinese ? ["en", "zh-CN"] : ["zh", "en-US"];
  gpumeter.run(
    ["tenants", "load", "-"],
    "tenant,prepaid,email,language",
    `acme,yes,it@acme.example,${own}`,
  );
  gpumeter.check();
  const status = await nextEmail();
  assert.equal(
    status.subject,
    words(page, ["账户 acme 需充值后才能使用", "The account acme needs a top-up to run"]),
  );
  assert.ok(status.text.trim().endsWith(gpumeter.url));

  await reload(page);
  for (const address of ["nobody@acme.example", "IT@acme.example"]) {
    await page.getByLabel(label(page, "Your account's email address")).fill(address);
    await button(page, "Email me a login link").click();
    await shows(page.getByRole("status"), [
      `If an account has the address ${address},`,
      `如果有账户使用邮箱 ${address}，`,
    ]);
  }
  await inspect(page, "login-by-email");
  const { to, text } = await nextEmail();
  assert.equal(to, "it@acme.example");
  const [link] = /http\S+/.exec(text);

  const scanner = await open(t, link, screen);
  await inspect(scanner, "login-link");
  await page.goto(link);
  await button(page, "Open the portal").click();
  await shows(banner(page), ["尚未充值", "has no funds yet"]);
  await page.getByRole("button", { name: words(page, ["English", "简体中文"]) }).click();
  await page.goto("about:blank");
  await page.goto(`${link}&page=/balance`);
  await shows(page, "Wallet transactions");
  assert.equal(await page.locator("html").getAttribute("lang"), other);

  await button(scanner, "Open the portal").click();
  await shows(scanner.getByRole("alert"), ["This link has been used", "该链接已被使用"]);
});

onBothScreens("a link or a login that has ended says why", async (t, screen) => {
  const gpumeter = await provider(t);
  gpumeter.run(["tenants", "load", "-"], "tenant", "acme", "bolt");
  const revokeNewest = () =>
    gpumeter.run([
      "credentials",
      "revoke",
      gpumeter.rows("credentials", "list", "--logins").at(-1).id,
    ]);
  const ofAcme = gpumeter.link("--tenant", "acme");
  const page = await open(t, ofAcme, screen);
  const alert = page.getByRole("alert");
  await page.goto(gpumeter.link("--tenant", "bolt"));
  await shows(page.locator(".who"), "bolt");
  await page.goto(ofAcme);
  await shows(alert, ["This link has been used", "该链接已被使用"]);
  await inspect(page, "login-used-link");
  await page.getByRole("button", { name: "bolt" }).click();
  await shows(page.locator(".who"), "bolt");

  revokeNewest();
  await reload(page);
  await shows(alert, "Your login was ended before its time. Log in again to go on.");
  await page.clock.setFixedTime(Date.now() + DAY_MS);
  await reload(page);
  await shows(alert, ["Your login expired on", "过期，请重新登录"]);

  const revoked = gpumeter.link("--tenant", "acme");
  revokeNewest();
  await page.goto(revoked);
  await shows(alert, ["This link was revoked", "该链接已被吊销"]);
  await page.goto(gpumeter.link("--tenant", "acme"));
  await button(page, "Log out").click();
  await shows(page, "Or enter a credential");
  assert.equal(await alert.count(), 0);
});
