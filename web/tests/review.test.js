/** The review queue, findings and rules, with two reviewers at once. */

import assert from "node:assert/strict";
import {
  act,
  button,
  cells,
  complete,
  fact,
  fill,
  follow,
  go,
  Gpumeter,
  inspect,
  label,
  onBothScreens,
  open,
  settled,
  shows,
  upload,
  words,
} from "./support.js";

const HOUR_SECONDS = 3600;
const SMALL_TENANTS = Array.from({ length: 51 }, (_, index) => `lab-${100 + index}`);

/** In January, acme and bolt break their own limits with 264 GPU-hours at $2. Then 51 more tenants
 * pass the default limit, which only asks for a review. Last of all, the key of `leaky` leaks. */
async function withFindings(t) {
  const gpumeter = await Gpumeter.serve(t);
  gpumeter.run(["settings", "set", "detect_surges", "false"]);
  gpumeter.prices("card_time,*,2");
  gpumeter.run(["tenants", "load", "-"], "tenant,daily_card_hours", "acme,100", "bolt,100");
  const day = (tenant, month) => `${tenant},${tenant},H100,11,2026-${month}-05,2026-${month}-06`;
  gpumeter.jobs(day("acme", "01"), day("bolt", "01"));
  gpumeter.run(["close", "2026-01"]);
  gpumeter.jobs(...SMALL_TENANTS.map((tenant) => day(tenant, "02")));
  gpumeter.run(["detect", "--from", "2026-02-05", "--to", "2026-02-06"]);
  const now = Math.floor(Date.now() / 1000);
  gpumeter.jobs(`usual,leaky,H100,1,${now - 40 * 24 * HOUR_SECONDS},${now}`);
  const lease = ["--tenant", "leaky", "--gpu-model", "B200", "--gpus", "128"];
  gpumeter.run(["leases", "open", "stolen", ...lease, "--start", `${now - HOUR_SECONDS}`]);
  gpumeter.run(["detect"]);
  gpumeter.run(["leases", "close", "stolen"]);
  return gpumeter;
}

onBothScreens("review", async (t, screen) => {
  const gpumeter = await withFindings(t);
  const page = await open(t, gpumeter.link("--user", "bob", "--page", "/findings"), screen);
  const findings = (...flags) => gpumeter.rows("findings", "list", ...flags);
  const dialog = page.getByRole("dialog");
  const filter = (name) => page.getByRole("search").getByLabel(words(page, name));

  await t.test("the most severe findings come first, and say what they hold", async () => {
    const rows = (await cells(page)).slice(0, 4).map((row) => [row[1], row[3], row[5]]);
    const [high, medium, low, holds, isOpen] = [
      "High",
      "Medium",
      "Low",
      "Holds an invoice",
      ["Open", "待审核"],
    ].map((text) => words(page, text));
    assert.deepEqual(rows, [
      [high, "leaky", holds],
      [medium, "bolt", holds],
      [medium, "acme", holds],
      [low, "lab-150", isOpen],
    ]);
  });

  await t.test("selected findings are closed at once, and so are all that match", async () => {
    await filter("Severity").selectOption("low");
    await settled(page);
    for (const row of [0, 1]) await page.locator("tbody tr input").nth(row).check();
    assert.match(await complete(page, "Mark as planned", { Reason: "a course" }), /2.+2/);
    assert.deepEqual(
      findings("--all", "--where", "state=planned").map(({ tenant }) => tenant),
      ["lab-149", "lab-150"],
    );
    await page.getByText("lab-150").waitFor({ state: "detached" });
    assert.match(
      await complete(page, "Resolve all that match", { Resolution: "dismissed", Reason: "old" }),
      /49/,
    );
    assert.deepEqual(
      findings().map(({ tenant }) => tenant),
      ["acme", "bolt", "leaky"],
    );
  });

  await t.test(
    "a button raises the tenant's limit, and the way back keeps the filter",
    async () => {
      await filter("Severity").selectOption("medium");
      await settled(page);
      await page.getByRole("checkbox").last().check();
      await inspect(page, "review-queue");
      await follow(page, /^#1: /);
      await inspect(page, "finding-that-holds");
      await button(page, "Raise the tenant's limit").click();
      assert.equal(await dialog.getByLabel(label(page, "Threshold")).inputValue(), "264");
      await page.keyboard.press("Escape");
      assert.match(await complete(page, "Raise the tenant's limit"), /INV-000001/);
      assert.deepEqual(
        gpumeter.rows("invoices", "list").map((row) => [row.tenant, row.status, row.total]),
        [
          ["acme", "issued", "528.00"],
          ["bolt", "held", "528.00"],
        ],
      );
      await follow(page.getByRole("main"), "Review queue");
      assert.deepEqual(
        (await cells(page)).map((row) => row[3]),
        ["bolt"],
      );
    },
  );

  await t.test(
    "a decision from an older page is refused, and a finding can be reopened",
    async () => {
      const [{ id }] = findings("--tenant", "leaky");
      await go(page, `/findings/${id}`);
      await button(page, "Mark as planned").click();
      await fill(page, { Reason: "they told me" });
      const alices = await open(t, gpumeter.link("--user", "alice", "--page", `/findings/${id}`));
      await complete(alices, "Confirm", { Reason: "the key is public" });
      await alices.close();

      await button(dialog, "Mark as planned").click();
      const refusal = await page.locator(".outcome .banner.bad").innerText();
      assert.match(
        refusal,
        words(page, [
          /console:alice closed finding \d+ as confirmed.*"the key is public"/,
          /console:alice .*关闭异常 \d+：已确认.*“the key is public”/,
        ]),
      );
      assert.equal(await fact(page, "Closed by").innerText(), "console:alice");
      assert.equal(await fact(page, "Reason").innerText(), "the key is public");
      assert.equal(gpumeter.rows("tenants", "access", "leaky")[0].state, "frozen");
      await inspect(page, "stale-finding");

      await complete(page, "Reopen", { Reason: "Alice and I have spoken" });
      await button(page, "Mark as planned").waitFor();
      await settled(page);
      await complete(page, "Mark as planned", { Reason: "they told me" });
      assert.equal(gpumeter.rows("tenants", "access", "leaky")[0].state, "ok");
    },
  );

  const limit = (...flags) => {
    const [rule] = gpumeter.rows("rules", "list", "--search", "daily", ...flags);
    return [rule.threshold, rule.severity, rule.action];
  };
  const globalLimit = page.getByRole("row", { name: /daily_card_hours/ }).first();

  await t.test("adding a rule replaces none", async () => {
    await go(page, "/rules");
    await inspect(page, "rules");
    const rule = {
      Name: "daily_card_hours",
      "Tenant ID": "leaky",
      Measure: "card_hours",
      Threshold: "5",
    };
    assert.match(
      await complete(page, "Add a rule", rule),
      words(page, [/already a rule/, /已存在/]),
    );
    await inspect(page, "add-a-rule");
    await page.keyboard.press("Escape");
    await complete(globalLimit, "Change for one tenant", {
      "Tenant ID": "leaky",
      Threshold: "5000",
    });
    assert.deepEqual(limit("--tenant", "leaky"), ["5000", "medium", "block"]);
    await shows(page, "5,000");
    const again = await complete(globalLimit, "Change for one tenant", {
      "Tenant ID": "leaky",
      Threshold: "7",
    });
    assert.match(again, words(page, [/exists already/, /已存在/]));
    await page.keyboard.press("Escape");
  });

  await t.test("an edit changes only what was typed, also when it is tried again", async () => {
    await button(globalLimit, "Change").click();
    await fill(page, { Severity: "high", Reason: "page me" });
    gpumeter.run(["rules", "change", "daily_card_hours", "--action", "review"]);
    await button(dialog, "Change").click();
    await page.locator(".outcome .banner.bad").waitFor();
    await shows(globalLimit, ["Review", "人工审核"]);
    await complete(globalLimit, "Change");
    assert.deepEqual(limit(), ["240", "high", "review"]);
    assert.equal(gpumeter.rows("audit", "list", "--code", "rule.changed").at(-1).reason, "page me");
    const [isFirm] = gpumeter.rows("settings", "list", "--where", "setting=daily_limit_is_firm");
    assert.equal(isFirm.value, "false");
  });

  await t.test("a backtest shows what would have happened", async () => {
    const file = upload(
      "id,tenant,gpu_model,gpus,start,end",
      "j,bolt,H100,5,2026-03-02,2026-03-03",
    );
    await act(page, "Backtest", { File: file });
    await shows(dialog, "2026-03-02 20:05"); // 5 GPUs pass 100 GPU-hours after 20 hours
    await inspect(page, "backtest");
    await button(dialog, "Close").click();
  });

  await t.test("a burst is planned and removed, beside the baselines", async () => {
    await follow(page, "Planned bursts");
    await complete(page, "Plan a burst", {
      "Tenant ID": "leaky",
      From: "2190-01-01",
      "Up to (not including)": "2190-01-03",
    });
    await shows(page, "2190-01-03 00:00");
    await complete(page, "Remove");
    await shows(page, "No bursts are planned.");
    await follow(page, "Baselines");
    assert.deepEqual((await cells(page)).find(([tenant]) => tenant === "leaky").slice(2, 5), [
      "30",
      "24",
      "0",
    ]);
  });
});
