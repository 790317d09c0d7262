/** Every page of the demo, in both languages and at both widths. */

import assert from "node:assert/strict";
import { join } from "node:path";
import { env } from "node:process";
import test from "node:test";
import {
  BUILD,
  cells,
  figure,
  follow,
  go,
  Gpumeter,
  inspect,
  open,
  PHONE,
  ROOT,
  screensOf,
  start,
  until,
} from "./support.js";

const INVOICE = "/invoices/SIMULATED-INV-000001";

/** Inspects these pages, and all to which their menu and tabs lead. */
async function inspectAll(page, site, firstPaths) {
  const paths = new Set(firstPaths);
  for (const path of paths) {
    await go(page, path);
    await inspect(page, site + path.replace(/\W+/g, "-").replace(/-$/, ""));
    const found = await page.evaluate(() => ({
      headings: document.querySelectorAll("h1").length,
      failures: [...document.querySelectorAll(".view .failure")].map((each) => each.innerText),
      isChinese: /\p{Script=Han}/u.test(document.querySelector(".menu").innerText),
    }));
    assert.deepEqual(found, { headings: 1, failures: [], isChinese: page.isChinese }, path);
    const links = page.locator(".menu a, .tabs a");
    for (const hash of await links.evaluateAll((all) => all.map((link) => link.hash)))
      if (!hash.startsWith("#/tenants/") || hash.startsWith("#/tenants/aurora"))
        paths.add(hash.slice(1).split("?")[0]);
  }
  return [...paths];
}

test("the demo", async (demo) => {
  const command = [env.PYTHON ?? "python3", join(ROOT, "examples/demo.py"), BUILD, "--stay"];
  const { text } = await start(demo, command, /Ctrl-C/, "stdout");
  const gpumeter = new Gpumeter(/--store (\S+) login/.exec(text)[1]);
  gpumeter.url = /--url (\S+)/.exec(text)[1];
  const { session } = gpumeter.rows("allocations", "list", "--tenant", "qingyun")[0];

  await demo.test("prints a link that logs in, to a total that moves", async (t) => {
    const page = await open(t, /As the operator: +(\S+)/.exec(text)[1]);
    const before = await figure(page, "Spend this month");
    assert.match(before, /^\$[\d,]+\.\d\d$/);
    await until(async () => (await figure(page, "Spend this month")) !== before);
    await follow(page, "Suspended tenants");
    assert.deepEqual(
      (await cells(page)).map((row) => row[1]),
      ["Frozen"],
    );
  });

  await demo.test("leads from a session to samples that its node signed", async (t) => {
    const page = await open(t, gpumeter.link("--tenant", "qingyun", "--page", "/sessions"));
    await follow(page, session);
    const [, , record, gpus, , busy, , signer, signature] = (await cells(page))[0];
    assert.match(record, /^Sample GPU-simulated-node-/);
    assert.deepEqual([gpus, busy, signature], ["1", "0.97", "Verified"]);
    assert.ok(signer.startsWith(session.split("/")[0]));
    assert.equal(await figure(page, "Idle"), "3%");
  });

  const findings = ["high", "medium", "low"].map(
    (severity) => `/findings/${gpumeter.rows("findings", "list", "--severity", severity)[0].id}`,
  );
  const { tenant, period } = gpumeter.rows("invoices", "list", "--held")[0];
  const consolePages = [
    ...["/nodes/node-1", ...findings, "/tenants/aurora?range=3d&meter=tokens"],
    `/tenants/qingyun/sessions/${encodeURIComponent(session)}`,
    ...["/tenants/bluefin/balance", INVOICE, "/reconciliations/1"],
    `/invoices/latest?tenant=${tenant}&period=${period}`,
  ];
  const portalPages = ["/sessions/stolen-key", INVOICE, "/invoices/draft"];

  // The other tests pair the languages with the widths the other way round.
  const screens = {
    "a desktop in Chinese": { locale: "zh-CN" },
    "a phone in English": { viewport: PHONE, timezoneId: "America/Argentina/Buenos_Aires" },
  };
  for (const [name, screen] of screensOf("the pages", screens))
    await demo.test(`has every page on ${name}`, async (t) => {
      const visit = (...flags) => open(t, gpumeter.link(...flags), screen);
      const seen = await inspectAll(await visit(), "console", consolePages);
      assert.ok(seen.includes("/outbox") && seen.includes("/tenants/aurora/tokens"));
      await inspectAll(await visit("--tenant", "aurora"), "portal", portalPages);
    });
});
