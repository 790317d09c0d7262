/** A disputed invoice that rests on samples which the real agent has signed. */

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { after } from "node:test";
import { runAgent } from "./agent.js";
import {
  BUILD,
  cells,
  complete,
  download,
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
} from "./support.js";

const START_SECONDS = Date.parse("2026-01-05T10:00Z") / 1000;
const RUN_SECONDS = 4200;
const TENANTS = ["alice", "bob"]; // one for each screen

/** Each tenant has one GPU idle for half an hour, and then one busy for 40 minutes. */
function hostFiles() {
  const files = { "proc/sys/kernel/random/boot_id": "b007b007-0000\n", "etc/passwd": "", gpus: "" };
  for (const [index, tenant] of TENANTS.entries()) {
    files["etc/passwd"] += `${tenant}:x:${1000 + index}:100::/:/bin/sh\n`;
    for (const [pid, busy, from, to] of [
      [500 + index, 0, 60, 1860],
      [600 + index, 90, 1500, 3900],
    ]) {
      files[`proc/${pid}/status`] = `Name:\ttrain\nUid:\t${1000 + index}\n`;
      files[`proc/${pid}/stat`] = `${pid} (train) R${" 1".repeat(49)}`;
      files.gpus +=
        `card GPU-${pid} ok ${busy} -1 NVIDIA H100 80GB HBM3\n` +
        `process GPU-${pid} compute ${pid} 20480 ${START_SECONDS + from} ${START_SECONDS + to}\n`;
    }
  }
  return files;
}

const gpumeter = await Gpumeter.serve({ after }, "--simulated");
gpumeter.run(["tenants", "load", "-"], "tenant,tax_rate", ...TENANTS.map((id) => `${id},0.2`));
gpumeter.prices("card_time,H100,20");
const span = [START_SECONDS * 1000, (START_SECONDS + RUN_SECONDS) * 1000];
const agent = await runAgent({ after }, gpumeter, "n1", hostFiles(), span);
assert.deepEqual(await agent.stop(), [0, null]);
gpumeter.run(["close", "2026-01"]);

const panel = (page, name) => page.getByRole("region", { name: label(page, name) });
onBothScreens(
  "a tenant checks an invoice down to its samples, and is credited",
  async (t, screen) => {
    const index = screen.locale ? 1 : 0;
    const [tenant, invoice] = [TENANTS[index], `SIMULATED-INV-00000${index + 1}`];
    const [idle, busy] = [500, 600].map((pid) => `n1/b007b007/${pid + index}-1`);
    const portal = await open(
      t,
      gpumeter.link("--tenant", tenant, "--page", "/sessions?period=2026-01&sort=-total"),
      screen,
    );
    assert.deepEqual(
      (await cells(portal)).map((row) => row[0]),
      [busy, idle],
    );
    await (screen.locale
      ? portal.getByRole("combobox", { name: label(portal, "Sort by") }).selectOption("-idle_total")
      : portal.getByRole("button", { name: "Idle cost, including tax" }).click());
    await settled(portal);
    assert.deepEqual(
      (await cells(portal)).map((row) => [row[0], ...row.slice(-2)]),
      [
        [idle, "$12.00", "$12.00"],
        [busy, "$1.60", "$16.00"],
      ], // At $20 an hour and 20% of tax.
    );
    assert.equal((await download(portal, "Export")).name, `sessions-${tenant}-2026-01.csv`);
    await inspect(portal, "sessions-by-idle-cost");

    await follow(portal, "Invoices");
    await follow(portal, invoice);
    const proof = await download(portal, "Proof");
    // It throws unless the exit status is 0, and it is given no store.
    execFileSync(join(BUILD, "gpumeter"), ["proofs", "verify", proof.path], { stdio: "pipe" });
    await follow(panel(portal, "Lines").locator("tbody tr").first(), "Sessions");
    assert.deepEqual(
      (await cells(portal)).map((row) => [row[0], row.at(-1)]),
      [
        [busy, "$13.33"],
        [idle, "$10.00"],
      ],
    );
    await follow(portal, idle);
    assert.equal(await figure(portal, "Cost, including tax"), "$12.00");
    await shows(panel(portal, "Idle"), /\$12\.00/);
    const records = await cells(portal);
    assert.equal(records.length, 30); // one for each minute
    for (const [, , , gpus, , busyGpus, , signer, signature] of records) {
      assert.deepEqual([gpus, busyGpus, signer.split(" ")[0]], ["1", "0", "n1"]);
      assert.match(signature, label(portal, "Verified"));
    }
    await inspect(portal, "idle-session");

    const office = await open(t, gpumeter.link("--page", `/invoices/${invoice}`), screen);
    await complete(office, "Add an adjustment", {
      Amount: "-10",
      "Reason, which the tenant reads": "The GPU hung",
    });
    await shows(panel(office, "Other documents of this month"), /-CN-/);

    await go(portal, `/invoices/${invoice}`);
    await follow(panel(portal, "Other documents of this month"), /-CN-/);
    assert.deepEqual(
      (await cells(panel(portal, "What changed"))).map((row) => row.at(-1)),
      ["-$10.00", "-$2.00"],
    );
    await shows(panel(portal, "What changed"), "The GPU hung");
    await inspect(portal, "credit-note");
    assert.equal(gpumeter.rows("invoices", "list", "--tenant", tenant)[0].due, "16.00");
  },
);
