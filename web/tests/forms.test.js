/** What every form does, shown on a few of them. */

import assert from "node:assert/strict";
import test from "node:test";
import {
  act,
  button,
  complete,
  fill,
  go,
  goAhead,
  Gpumeter,
  inspect,
  label,
  onBothScreens,
  open,
  shows,
  words,
} from "./support.js";

onBothScreens(
  "an amount is read as people type it, and an error is beside its field",
  async (t, screen) => {
    const gpumeter = await Gpumeter.serve(t);
    gpumeter.run(["tenants", "load", "-"], "tenant", "..");
    const page = await open(t, gpumeter.link("--page", "/tenants/../balance"), screen);
    const dialog = page.getByRole("dialog");
    await act(page, "Record a top-up", { Amount: "ten", Reference: "bank-1" });
    await shows(dialog.locator("[data-type=money]").getByRole("alert"), "ten");
    assert.equal(
      await dialog.getByLabel(label(page, "Amount")).getAttribute("aria-invalid"),
      "true",
    );
    await inspect(page, "form-error");

    await fill(page, { Amount: "1,000" });
    await button(dialog, "Record a top-up").click();
    await shows(dialog, "Nothing has been changed yet.");
    await shows(dialog, /\$1,000\.00/);
    assert.deepEqual(gpumeter.rows("payments", "list"), []);
    await inspect(page, "form-dry-run");
    await goAhead(page);
    await complete(page, "Record a top-up", { Amount: "$5", Reference: "bank-2" });
    assert.deepEqual(
      gpumeter.rows("payments", "list").map((row) => row.amount),
      ["1000.00", "5.00"],
    );

    await complete(page, "Freeze");
    assert.equal(gpumeter.rows("tenants", "access", "..")[0].state, "frozen");
  },
);

onBothScreens(
  "a result says whether it needs attention, and links to what to do",
  async (t, screen) => {
    const gpumeter = await Gpumeter.serve(t, "--issuer-name", "Northlab");
    gpumeter.prices("card_time,A100,1");
    gpumeter.jobs("train,acme,H100,1,2026-01-05T00:00Z,2026-01-05T10:00Z");
    const page = await open(t, gpumeter.link("--page", "/invoices"), screen);
    const result = await complete(page, "Close a month", { Month: "2026-01" });
    assert.ok(result.startsWith(words(page, "Done, but needs attention.")), result);
    assert.doesNotMatch(result, /`|--|gpumeter /);
    await inspect(page, "needs-attention");

    await go(page, "/invoices/latest?tenant=acme&period=2026-01");
    await button(page.locator("main .banner"), "Import prices").click();
    await page.getByRole("dialog", { name: label(page, "Import prices") }).waitFor();

    gpumeter.sql("DELETE FROM evidence");
    await go(page, "/reconciliations");
    const damaged = await complete(page, "Reconcile now", { From: "2026-01-01" });
    assert.ok(damaged.startsWith(words(page, "Done, but needs attention.")), damaged);
    assert.match(damaged, page.isChinese ? /校验|验证/ : /does not verify/);
  },
);

/** Holds back the requests to a route that are, or are not, dry runs. Gives what lets them go. */
async function holdBack(page, pattern, isDryRun) {
  let release;
  const released = new Promise((resolve) => (release = resolve));
  await page.route(
    (url) => pattern.test(url.pathname) && url.searchParams.has("dry-run") === isDryRun,
    (request) => released.then(() => request.continue()),
  );
  return release;
}

onBothScreens(
  "Cancel is offered only while it cancels, and a late refusal is shown",
  async (t, screen) => {
    const gpumeter = await Gpumeter.serve(t);
    gpumeter.run(["tenants", "load", "-"], "tenant", "acme");
    const page = await open(t, gpumeter.link("--page", "/tenants/acme/balance"), screen);
    const dialog = page.getByRole("dialog");
    const releaseDryRun = await holdBack(page, /freeze$/, true);
    await act(page, "Freeze");
    await shows(dialog, "Checking…");
    await button(dialog, "Cancel").click();
    releaseDryRun();

    const releaseTopUp = await holdBack(page, /top-ups$/, false);
    await act(page, "Record a top-up", { Amount: "20", Reference: "bank-1" });
    await button(dialog, "Make this change").click();
    await shows(dialog, "Working…");
    assert.equal(await button(dialog, "Cancel").count(), 0);
    await button(dialog, "Continue in the background").click();
    gpumeter.run(["wallets", "top-up", "acme", "--amount", "30", "--id", "bank-1"]);
    releaseTopUp();
    await shows(page.locator(".outcome"), "Failed.");
    assert.equal(gpumeter.rows("tenants", "access", "acme")[0].state, "ok");
  },
);

test("a time of day is in the viewer's zone", async (t) => {
  const gpumeter = await Gpumeter.serve(t);
  gpumeter.run(["tenants", "load", "-"], "tenant", "acme");
  const page = await open(t, gpumeter.link("--page", "/owners"), {
    timezoneId: "America/New_York",
  });
  await complete(page, "Map an owner", {
    Owner: "vision",
    "Tenant ID": "acme",
    From: "2026-03-08",
    "Time of day in America/New_York (optional)": "03:30",
  });
  assert.equal(gpumeter.rows("owners", "list")[0].from, "2026-03-08T07:30:00Z");
});
