import assert from "node:assert/strict";
import test from "node:test";
import {
  act,
  cells,
  complete,
  fill,
  follow,
  go,
  goAhead,
  Gpumeter,
  open,
  shows,
} from "./support.js";

async function invoiced(t) {
  const gpumeter = await Gpumeter.serve(t);
  gpumeter.prices("card_time,H100,2.08");
  gpumeter.jobs("train,acme,H100,1,2026-01-05T00:00Z,2026-01-09T04:00Z");
  gpumeter.run(["close", "2026-01"]);
  return gpumeter;
}

test("a price that reaches an invoiced month is shown before it is stored", async (t) => {
  const gpumeter = await invoiced(t);
  const prices = () => gpumeter.rows("prices", "list").map((row) => row.price);
  const page = await open(t, gpumeter.link("--page", "/prices"), { locale: "zh-CN" });
  await act(page, "Change the price", { Price: "3", From: "always" });
  const dialog = page.getByRole("dialog");
  await shows(dialog, "尚未做任何更改");
  assert.deepEqual(await cells(dialog), [["acme", "2026-01 已出账", "$208.00", "$300.00"]]);
  assert.deepEqual(prices(), ["2.08"]);

  await fill(page, { Price: "2.50" });
  await dialog.getByRole("button", { name: "调整价格" }).click();
  await shows(dialog, "250.00");
  await goAhead(page);
  assert.deepEqual(prices(), ["2.08", "2.50"]);
});

test("a payment of more than is due is questioned, and can be reversed", async (t) => {
  const gpumeter = await invoiced(t);
  const page = await open(t, gpumeter.link("--page", "/invoices/INV-000001"));
  await act(page, "Record a payment", { Amount: "2080", Reference: "bank-1" });
  await shows(page.getByRole("dialog"), "This is $1,872.00 more than is due.");
  assert.deepEqual(gpumeter.rows("payments", "list"), []);
  await goAhead(page);

  await go(page, "/tenants/acme/balance");
  await complete(page.getByRole("row", { name: /bank-1/ }), "Reverse");
  await shows(page, "-$2,080.00");
  assert.equal(gpumeter.rows("invoices", "list")[0].due, "208.00");
  assert.equal(gpumeter.rows("wallets", "list", "--tenant", "acme")[0].ledger, "0.00");
});

test("a change that the guard stops takes one approval", async (t) => {
  const gpumeter = await invoiced(t);
  const statuses = () => gpumeter.rows("changes", "list").map((row) => row.status);
  gpumeter.prices("card_time,H100,20.8");
  const page = await open(t, gpumeter.link("--page", "/findings/1"));
  await follow(page.getByRole("main"), "Changes");
  await act(page.getByRole("row", { name: /Waits for approval/ }), "Approve");
  await shows(page.getByRole("dialog"), "$2,080.00");
  await goAhead(page);
  assert.deepEqual(gpumeter.rows("findings", "list"), []);

  await go(page, "/prices");
  await act(page, "Change the price", { Price: "0.01", From: "always" });
  await shows(page.getByRole("dialog"), "by a factor of 5 or more");
  await goAhead(page);
  assert.deepEqual(statuses(), Array(4).fill("in_force"));
});
