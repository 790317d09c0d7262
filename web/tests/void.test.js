import assert from "node:assert/strict";
import test from "node:test";
import { act, follow, go, goAhead, Gpumeter, open, shows } from "./support.js";

test("an invoice is voided, and its payment goes to the replacement", async (t) => {
  const gpumeter = await Gpumeter.serve(t);
  gpumeter.prices("card_time,*,2");
  gpumeter.jobs("train,acme,H100,1,2026-01-05T00:00Z,2026-01-05T10:00Z");
  gpumeter.run(["close", "2026-01"]);
  gpumeter.run(["payments", "add", "INV-000001", "--amount", "20", "--id", "bank-1"]);
  const page = await open(t, gpumeter.link("--page", "/invoices/INV-000001"));
  await act(page, "Void the invoice", {
    "Reason, which the tenant reads": "the <b>address</b> was wrong",
  });
  await goAhead(page);
  await shows(page, "This document is void");
  await shows(page, "Reserved for the new invoice");
  assert.equal(await page.getByRole("button", { name: "Void the invoice" }).count(), 0);
  await follow(page, "CN-000001");
  await shows(page, "the <b>address</b> was wrong");

  gpumeter.run(["close", "2026-01"]);
  await go(page, "/invoices/INV-000002");
  await shows(page, "Replaces");
  const statuses = gpumeter.rows("invoices", "list").map((row) => row.status);
  assert.deepEqual(statuses, ["void", "void", "paid"]);
});
