import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:http";
import {
  act,
  button,
  complete,
  go,
  Gpumeter,
  inspect,
  onBothScreens,
  open,
  shows,
} from "./support.js";

onBothScreens("settings are changed in fields of their type", async (t, screen) => {
  const gpumeter = await Gpumeter.serve(t);
  const page = await open(t, gpumeter.link("--page", "/settings"), screen);
  const change = (name, Value) =>
    complete(
      page
        .getByRole("row")
        .filter({ has: page.getByText(name, { exact: true }) })
        .first(),
      "Change",
      { Value },
    );
  const stored = (name) =>
    gpumeter.rows("settings", "list").find((row) => row.setting === name).value;
  await change("issuer_name", "Northlab <b>GPU</b>");
  await change("prices_include_tax", "true");
  await change("spike_factor", "");
  assert.deepEqual(["issuer_name", "prices_include_tax", "spike_factor"].map(stored), [
    "Northlab <b>GPU</b>",
    "true",
    "none",
  ]);
  assert.match(await change("payment_days", "soon"), /soon/);
  await page.locator(".field .error").waitFor();
  assert.equal(stored("payment_days"), "30");
});

onBothScreens(
  "a contract, an alias and a hook are added, and a failed test says so",
  async (t, screen) => {
    const gpumeter = await Gpumeter.serve(t);
    gpumeter.prices("card_time,H100,2");
    gpumeter.jobs("train,acme,Hopper,1,2026-01-05T00:00Z,2026-01-05T10:00Z");
    const page = await open(t, gpumeter.link("--page", "/aliases"), screen);
    await complete(page, "Add an alias", { Model: "Hopper", SKU: "H100" });
    await go(page, "/contracts");
    await complete(page, "Add a contract", {
      "Tenant ID": "acme",
      From: "2026-01",
      Discount: "12.5%",
    });
    assert.equal(gpumeter.rows("invoices", "drafts", "--period", "2026-01")[0].total, "17.50");
    await complete(page, "Change", { "Monthly commitment": "1,000" });
    assert.equal(gpumeter.rows("contracts", "list").at(-1).discount, "0.125");
    assert.equal(gpumeter.rows("invoices", "drafts", "--period", "2026-01")[0].total, "1000.00");

    const receiver = createServer((_, reply) => reply.writeHead(500).end()).listen(0, "127.0.0.1");
    await once(receiver, "listening");
    t.after(() => receiver.close());
    await go(page, "/hooks");
    await act(page, "Add a hook", {
      Name: "scheduler",
      URL: `http://127.0.0.1:${receiver.address().port}/`,
      "Can stop single API keys": true,
    });
    await shows(page.getByRole("dialog").locator("pre"), /^whsec_/);
    await button(page.getByRole("dialog"), "Close").click();
    assert.equal(gpumeter.rows("hooks", "list")[0].api_keys, "yes");
    await act(page, "Send a test");
    await shows(page.getByRole("dialog"), "Done, but needs attention.");
    await shows(page.getByRole("dialog"), /500/);
    await inspect(page, "hook-test");
  },
);
