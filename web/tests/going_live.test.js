import assert from "node:assert/strict";
import { complete, fact, go, Gpumeter, inspect, onBothScreens, open, shows } from "./support.js";

onBothScreens(
  "a site that counts in SU loads its history and grants a quarter",
  async (t, screen) => {
    const gpumeter = await Gpumeter.serveAt(t, "2026-03-20T12:00Z", "--currency", "unit:SU");
    gpumeter.prices("card_time,*,100");
    const page = await open(t, gpumeter.link(), screen);
    await complete(page, "Set the billing start", { "First day to bill": "2026-03-01" });
    gpumeter.jobs(
      "old,lab,H100,1,2025-11-01T00:00Z,2025-11-02T00:00Z",
      "new,lab,H100,1,2026-02-28T20:00Z,2026-03-01T12:00Z",
    );

    await go(page, "/tenants/lab/balance");
    await complete(page, "Grant credit", { Amount: "5000", Reference: "q2", Starts: "2026-04-01" });
    await shows(fact(page, "Less credit that has not started"), /5,000\.00\sSU/);
    assert.match(await fact(page, "Less usage not yet invoiced").innerText(), /^1,200\.00\sSU$/);
    await inspect(page, "upcoming-grant");

    await page.clock.setFixedTime("2026-03-20T12:00Z");
    await go(page, "/tenants/lab?range=8q");
    await inspect(page, "quarters");
    await page.locator("figure summary").first().click();
    await page.locator("figure .values").waitFor();
    const chart = await page.locator("figure").first().textContent();
    assert.match(chart, /2025-Q4\D*24.*2026-Q1\D*16/);
  },
);
