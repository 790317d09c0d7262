/** Sorting, filtering, paging, exporting and bulk actions, on the tenants' and invoices' pages. */

import assert from "node:assert/strict";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import {
  act,
  BUILD,
  button,
  cells,
  complete,
  download,
  fill,
  follow,
  go,
  goAhead,
  Gpumeter,
  inspect,
  label,
  onBothScreens,
  open,
  settled,
  shows,
  words,
} from "./support.js";

const idOf = (number) => `t${String(number).padStart(2, "0")}`;
const idsFrom = (first, last) =>
  Array.from({ length: Math.abs(last - first) + 1 }, (_, index) =>
    idOf(first + Math.sign(last - first) * index),
  );

/** Tenant N used N GPUs for an hour at $2, so its January invoice is number N, for $2N. Those were
 * issued on 2 February, and are overdue. Only t01 has an invoice for February, of $1,000. */
async function fiftyFiveTenants(test) {
  const folder = mkdtempSync(join(tmpdir(), "gpumeter-"));
  const gpumeter = new Gpumeter(join(folder, "store"));
  const today = gpumeter.command;
  gpumeter.command = [
    "env",
    `LD_PRELOAD=${join(BUILD, "tests/libshifted_clock.so")}`,
    `CLOCK_SHIFT_SECONDS=${Math.round((Date.parse("2026-02-02T12:00Z") - Date.now()) / 1000)}`,
    "ASAN_OPTIONS=verify_asan_link_order=0",
    ...today,
  ];
  gpumeter.run([
    "init",
    "--issuer-name",
    "Cloud",
    "--daily-card-hours",
    "0",
    "--detect-seconds",
    "0",
  ]);
  gpumeter.prices("card_time,H100,2");
  gpumeter.run(["tenants", "load", "-"], "tenant,name", "t07,=1+1", "t08,北京实验室");
  gpumeter.jobs(
    ...idsFrom(1, 55).map(
      (id, index) => `${id},${id},H100,${index + 1},2026-01-05T10:00Z,2026-01-05T11:00Z`,
    ),
  );
  gpumeter.run(["close", "2026-01"]);
  gpumeter.command = today;
  gpumeter.jobs("late,t01,H100,500,2026-02-05T10:00Z,2026-02-05T11:00Z");
  gpumeter.run(["close", "2026-02"]);
  await gpumeter.listen(test, 0);
  test.after(() => rmSync(folder, { recursive: true }));
  return gpumeter;
}

const column = async (page, index) => (await cells(page)).map((row) => row[index]);
const tenantIds = async (page) => (await column(page, 0)).map((text) => text.slice(-3));

/** By its heading on a desktop, and from the list of orders on a phone. */
async function sortHighestFirst(page, title, field) {
  const choice = page.getByLabel(label(page, "Sort by"));
  if (await choice.isVisible()) await choice.selectOption(`-${field}`);
  else await button(page.getByRole("table"), title).click();
  await settled(page);
}

async function choose(page, name, value) {
  await page.getByRole("search").getByLabel(words(page, name)).selectOption(value);
  await settled(page);
}

async function addFilter(page, field, sign, value) {
  await button(page, "Add a filter").click();
  const form = page.getByRole("form", { name: label(page, "Add a filter") });
  await form.getByRole("combobox").first().selectOption(field);
  await form.locator("[name=sign]").selectOption(sign);
  await form.locator("[name=value]").fill(value);
  await button(form, "Apply").click();
  await settled(page);
}

async function select(page, ...names) {
  for (const name of names)
    await page.getByRole("checkbox", { name: new RegExp(` ${name}$`) }).check();
}

onBothScreens("lists", async (t, screen) => {
  const gpumeter = await fiftyFiveTenants(t);
  const page = await open(t, gpumeter.link("--page", "/tenants"), screen);
  const frozen = () =>
    gpumeter.rows("wallets", "list", "--where", "state=frozen").map((row) => row.tenant);

  await t.test("tenants are sorted by what is due, page by page", async () => {
    await shows(page, ["55 rows", "共 55 条"]);
    await sortHighestFirst(page, "Due", "due");
    assert.deepEqual(await tenantIds(page), ["t01", ...idsFrom(55, 7)]);
    assert.deepEqual((await column(page, 6)).slice(0, 2), ["$1,002.00", "$110.00"]);
    await follow(page, "Next page");
    await page.reload();
    await shows(page, ["Page 2 of 2", "第 2 页，共 2 页"]);
    assert.deepEqual(await tenantIds(page), idsFrom(6, 2));
    const labels = await page.locator("tbody tr:first-child td[data-title]:visible").count();
    assert.equal(labels, page.isChinese ? 5 : 7, "a card leaves out the empty balance and hours");
    await follow(page, "Previous page");
    assert.equal((await tenantIds(page))[0], "t01");
  });

  await t.test("an export has every matching row, and opens in a spreadsheet", async () => {
    await addFilter(page, "due", "<", "$1,000");
    const { name, bytes } = await download(page, "Export");
    assert.match(name, /^tenants-\d{4}-\d\d-\d\d\.csv$/);
    assert.deepEqual([...bytes.subarray(0, 3)], [0xef, 0xbb, 0xbf]);
    const lines = bytes.toString().trim().split("\n").slice(1);
    assert.deepEqual(
      lines.map((line) => line.slice(0, 3)),
      idsFrom(55, 2),
    );
    assert.match(lines.at(-7), /,北京实验室,/);
    assert.match(lines.at(-6), /,'=1\+1,/);
  });

  await t.test("selected tenants are frozen and unfrozen together", async () => {
    await addFilter(page, "due", ">=", "106");
    await page.getByLabel(label(page, "Select all on this page")).check();
    await inspect(page, "tenants-selected");
    await button(page, "Freeze").click();
    await shows(page.getByRole("dialog"), "t55, t54, t53");
    await fill(page, { Reason: "unpaid" });
    await button(page.getByRole("dialog"), "Freeze").click();
    await shows(page, ["3 of 3 were done.", "共 3 项，已完成 3 项。"]);
    assert.deepEqual(frozen(), idsFrom(53, 55));

    await page.locator("tbody .badge.bad").nth(2).waitFor();
    await select(page, "t55", "t53");
    assert.equal(await button(page, "Freeze").count(), 0);
    await complete(page, "Unfreeze");
    await shows(page, ["2 of 2 were done.", "共 2 项，已完成 2 项。"]);
    assert.deepEqual(frozen(), ["t54"]);
  });

  await t.test("a tenant is added in a form, and an edit changes only its own field", async () => {
    await complete(page, "Add a tenant", {
      "Tenant ID": "nova",
      Name: "Nova, Inc.",
      "Tax rate": "8.875%",
      Prepaid: true,
    });
    await page.locator(".outcome .good").waitFor();
    const again = await complete(page, "Add a tenant", { "Tenant ID": "nova", Name: "Another" });
    assert.match(again, /nova/);
    await page.keyboard.press("Escape");
    await go(page, "/tenants/nova");
    await button(page, "Edit").click();
    assert.equal(await page.getByLabel(label(page, "Tax rate")).inputValue(), "8.875%");
    await inspect(page, "tenant-edit");
    gpumeter.run(["tenants", "load", "-"], "tenant,phone", "nova,+15550100");
    await fill(page, { Email: "pay@nova.example" });
    await button(page.getByRole("dialog"), "Edit").click();
    await page.getByRole("dialog").waitFor({ state: "detached" });
    gpumeter.run(["settings", "set", "payment_days", "14"]);
    const [{ name, email, phone, tax_rate, prepaid, payment_days }] = gpumeter.rows(
      "tenants",
      "list",
      "--tenant",
      "nova",
    );
    assert.deepEqual(
      [name, email, phone, tax_rate, prepaid, payment_days],
      ["Nova, Inc.", "pay@nova.example", "+15550100", "0.08875", "yes", 14],
    );
  });

  await t.test("invoices are filtered by unpaid, overdue, month and tenant", async () => {
    gpumeter.run(["payments", "add", "INV-000055", "--amount", "110", "--id", "wire-1"]);
    await go(page, "/invoices");
    await sortHighestFirst(page, "Total", "total");
    const firstTwo = async () => (await column(page, 0)).slice(0, 2);
    assert.deepEqual(await firstTwo(), ["INV-000056", "INV-000055"]);
    await choose(page, "Show", "unpaid");
    assert.deepEqual(await firstTwo(), ["INV-000056", "INV-000054"]);
    await choose(page, "Show", "overdue");
    assert.deepEqual(await firstTwo(), ["INV-000054", "INV-000053"]);
    await go(page, "/invoices?tenant=t01");
    assert.deepEqual(await firstTwo(), ["INV-000056", "INV-000001"]);
    await choose(page, "Month", "2026-01");
    assert.deepEqual(await firstTwo(), ["INV-000001"]);
    assert.equal((await download(page, "Export")).name, "invoices-t01-2026-01.csv");
    await inspect(page, "invoices-filtered");
  });

  await t.test("a bulk payment is shown first, and names the row that failed", async () => {
    await go(page, "/overdue?search=INV-00000");
    await select(page, "INV-000002", "INV-000003", "INV-000004");
    await act(page, "Record as paid");
    await button(page, "Make this change").waitFor();
    await shows(page.getByRole("dialog"), /INV-000004 \(\D+8\.00\).+\$18\.00/);
    assert.equal(gpumeter.rows("payments", "list").length, 1);
    await inspect(page, "overdue-bulk");
    gpumeter.run(["payments", "add", "INV-000003", "--amount", "1", "--id", "wire-2"]);
    await goAhead(page);
    await shows(page.locator(".outcome .warning"), ["2 of 3 were done.", "共 3 项，已完成 2 项。"]);
    await shows(page.locator(".outcome"), /^INV-000003: /);
    await go(page, "/payments?kind=payment");
    assert.deepEqual(
      (await cells(page)).map((row) => [row[3], row.at(-2)]),
      [
        ["INV-000004", "$8.00"],
        ["INV-000002", "$4.00"],
        ["INV-000003", "$1.00"],
        ["INV-000055", "$110.00"],
      ],
    );
    await inspect(page, "payments");
  });

  await t.test("the ledger, adjustments, drafts and exports have pages", async () => {
    await go(page, "/adjustments");
    await complete(page, "Add an adjustment", {
      "Tenant ID": "t05",
      Month: "2026-01",
      Amount: "-2.50",
      Reason: "outage",
    });
    await page.locator("tbody tr").waitFor();
    assert.deepEqual(await column(page, 5), ["-$2.50"]);
    await inspect(page, "adjustments");
    await go(page, "/ledger-balances?tenant=t05");
    assert.deepEqual(await column(page, 2), ["$7.50", "$2.50", "-$10.00"]);
    await follow(page, "assets:receivable");
    assert.deepEqual(await column(page, 5), ["-$2.50", "$10.00"]);
    await inspect(page, "ledger");

    gpumeter.jobs("march,t09,H100,3,2026-03-05T10:00Z,2026-03-05T11:00Z");
    await go(page, "/drafts?period=2026-03");
    assert.deepEqual([await column(page, 0), await column(page, 5)], [["t09"], ["$6.00"]]);

    await go(page, "/exports?period=2026-02");
    const focus = await download(page, "Export");
    assert.equal(focus.name, "focus-2026-02.csv");
    assert.match(focus.bytes.toString(), /^BilledCost,[^\n]*\n1000\.00,t01,[^\n]*\n$/);
    const started = page.waitForEvent("download");
    await button(page, "Export").last().click();
    assert.match((await started).suggestedFilename(), /^ledger-[\d-]+\.journal$/);
    await inspect(page, "exports");
  });

  await t.test("closing offers no month that is still running", async () => {
    await go(page, "/invoices");
    for (const [now, latest, chosen] of [
      ["2026-04-30T20:00Z", "2026-03", "2026-03"], // It is May in the east.
      ["2026-05-01T06:00Z", "2026-04", ""], // It is April in the west.
      ["2026-05-01T12:00Z", "2026-04", "2026-04"],
    ]) {
      await page.clock.setFixedTime(now);
      await go(page, `/invoices?search=${now}`);
      await button(page, "Close a month").click();
      const month = page.getByRole("dialog").getByRole("combobox");
      assert.equal(await month.locator("option").nth(1).innerText(), latest);
      assert.equal(await month.inputValue(), chosen);
      await button(page, "Cancel").click();
    }
  });
});
