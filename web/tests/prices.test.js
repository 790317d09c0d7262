import assert from "node:assert/strict";
import test from "node:test";
import {
  act,
  button,
  cells,
  complete,
  fill,
  follow,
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

const terms = (gpumeter, status) =>
  gpumeter
    .rows("prices", "list", "--status", status)
    .map((row) => [row.price, row.above, row.minimum_seconds, row.increment_seconds]);

onBothScreens(
  "a price with tiers and steps is previewed, added, raised and ended",
  async (t, screen) => {
    const gpumeter = await Gpumeter.serve(t, "--daily-card-hours", "0");
    gpumeter.prices("card_time,H100,2");
    gpumeter.jobs("train,acme,H100,17,2026-01-05T00:00Z,2026-01-05T10:00Z");
    const page = await open(t, gpumeter.link("--page", "/prices"), screen);
    const dialog = page.getByRole("dialog");
    const fillTiered = async (name, more) => {
      await button(page, name).click();
      await button(dialog, "Add a tier").click();
      await fill(page, {
        SKU: "H100",
        Price: "3",
        "Above, in a month": "100",
        "Price of this tier": "1",
        ...more,
      });
      await button(dialog, name).click();
    };
    await fillTiered("Preview a price", { Month: "2026-01" });
    await shows(dialog.getByRole("row", { name: /340\.00/ }), "370.00"); // 100 x 3 + 70 x 1
    await button(dialog, "Close").click();
    assert.equal(gpumeter.rows("prices", "list").length, 1);

    await fillTiered("Add a price", {
      From: "2026-01",
      "Minimum, in seconds": "600",
      "Step, in seconds": "60",
    });
    await shows(dialog, "370.00");
    await inspect(page, "price-form");
    await goAhead(page);
    assert.deepEqual(terms(gpumeter, "in_force"), [
      ["3.00", "0", 600, 60],
      ["1.00", "100", 600, 60],
    ]);

    await act(page, "Add a price", { SKU: "H100", Price: "4", From: "2190-12" });
    await shows(dialog, /600/);
    await button(dialog, "Cancel").click();
    await complete(page, "Change the price", { Price: "4", From: "2190-12" });
    assert.deepEqual(terms(gpumeter, "upcoming"), [
      ["4.00", "0", 600, 60],
      ["1.00", "100", 600, 60],
    ]);
    await shows(page.getByRole("table"), "2190-12");
    assert.deepEqual(
      await page.locator("tbody .badge").allInnerTexts(),
      ["In force", "In force", "Upcoming", "Upcoming", "Replaced"].map((each) => words(page, each)),
    );
    await inspect(page, "prices");

    await complete(page, "End the price", { "Ends at": "2026-03" });
    assert.equal(terms(gpumeter, "ended").length, 2);
    assert.match(await complete(page, "Add a price", { SKU: "A100", Price: "cheap" }), /cheap/);
    assert.equal(
      await dialog.getByLabel(label(page, "Price")).getAttribute("aria-invalid"),
      "true",
    );
  },
);

test("a price changes with each tenant's own month, while their leases run", async (t) => {
  const gpumeter = await Gpumeter.serveAt(t, "2026-01-31T23:00Z", "--issuer-name", "Northlab");
  gpumeter.run(
    ["tenants", "load", "-"],
    "tenant,timezone",
    "london,UTC",
    "west,America/Los_Angeles",
  );
  gpumeter.prices("card_time,H100,2");
  for (const tenant of ["london", "west"])
    gpumeter.run([
      "leases",
      "open",
      tenant,
      "--tenant",
      tenant,
      "--gpu-model",
      "H100",
      "--gpus",
      "2",
      "--start",
      "2026-01-31T20:00Z",
    ]);
  const page = await open(t, gpumeter.link("--page", "/prices"));
  const statuses = async () => (await cells(page)).map((row) => row.slice(6, 8));
  await complete(page, "Change the price", { Price: "3", From: "2026-02" });
  await shows(page.getByRole("table"), "Upcoming");
  assert.deepEqual(await statuses(), [
    ["$2.00 / GPU-hour", "In force"],
    ["$3.00 / GPU-hour", "Upcoming"],
  ]);

  await gpumeter.stop(); // A running server would not believe the jump.
  gpumeter.setClock("2026-02-01T09:30Z");
  await gpumeter.listen(t, new URL(gpumeter.url).port);
  for (const tenant of ["london", "west"])
    gpumeter.run(["leases", "close", tenant, "--end", "2026-02-01T09:00Z"]);
  await page.reload();
  await shows(page.getByRole("table"), "Replaced");
  assert.deepEqual(await statuses(), [
    ["$3.00 / GPU-hour", "In force"],
    ["$2.00 / GPU-hour", "Replaced"],
  ]);
  await follow(page, "Invoices");
  await complete(page, "Close a month", { Month: "2026-01" });
  // January ends at 00:00 UTC in London, and at 08:00 UTC in Los Angeles.
  for (const [path, total] of Object.entries({
    "INV-000001": 2 * 4 * 2,
    "INV-000002": 2 * 12 * 2,
    "draft?tenant=london&period=2026-02": 2 * 9 * 3,
    "draft?tenant=west&period=2026-02": 2 * 1 * 3,
  })) {
    await go(page, `/invoices/${path}`);
    assert.deepEqual(
      (await cells(page)).map((row) => row.at(-1)),
      [`$${total}.00`],
      path,
    );
  }
});
