/** Nodes, gaps, leases and reconciliations, with the real agent. */

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { AGENT, runAgent } from "./agent.js";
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
  shows,
  words,
} from "./support.js";

const NOW = "2026-02-01T00:20Z";

/** Its one GPU is always in use by acme. */
function runNode(t, gpumeter, node, from, to) {
  const files = {
    "proc/sys/kernel/random/boot_id": "b007b007-0000\n",
    "etc/passwd": "acme:x:1000:100::/:/bin/sh\n",
    "proc/500/status": "Name:\ttrain\nUid:\t1000\n",
    "proc/500/stat": `500 (train) R${" 1".repeat(49)}`,
    gpus: `card GPU-${node} ok 90 -1 NVIDIA H100\nprocess GPU-${node} compute 500 1024 0 4000000000\n`,
  };
  return runAgent(t, gpumeter, node, files, [from, to].map(Date.parse));
}

async function sendLateTokens(gpumeter, count) {
  const event = {
    specversion: "1.0",
    id: "late",
    source: "gateway",
    type: "request",
    subject: "acme",
    time: "2026-01-20T00:00:00Z",
    data: { model: "llama", prompt_tokens: count },
  };
  const credential = gpumeter.run(["credentials", "create", "--role", "events"]);
  const { status } = await globalThis.fetch(`${gpumeter.url}/api/v1/events`, {
    method: "POST",
    headers: { Authorization: `Bearer ${credential}`, "Content-Type": "application/json" },
    body: JSON.stringify(event),
  });
  assert.equal(status, 204);
}

onBothScreens("the fleet", async (t, screen) => {
  const gpumeter = await Gpumeter.serveAt(t, NOW, "--simulated");
  gpumeter.prices("card_time,*,10", "input_tokens,*,0.5");
  const lost = await runNode(t, gpumeter, "lost", "2026-01-31T10:00Z", "2026-01-31T10:05Z");
  await lost.stop("SIGKILL");
  gpumeter.run(["close", "2026-01"]);
  const page = await open(t, gpumeter.link("--page", "/findings?kind=gap"), screen);
  const panel = (name) => page.getByRole("region", { name: label(page, name) });
  const totals = () => gpumeter.rows("invoices", "list").map((row) => [row.status, row.total]);

  await t.test("a gap that holds an invoice offers only what works", async () => {
    await follow(page, /^#\d+: /);
    const buttons = page.locator(".heading button");
    await buttons.first().waitFor();
    assert.deepEqual(
      await buttons.allInnerTexts(),
      ["Bill the gap", "Waive the gap"].map((text) => words(page, text)),
    );
    await inspect(page, "finding-of-a-gap");
    // Each screen takes one of the two ways out.
    const decision = page.isChinese ? "Waive the gap" : "Bill the gap";
    await button(page.locator(".heading"), decision).click();
    if (!page.isChinese) {
      await page.locator("dialog input[type=date]").fill("2026-01-31");
      await page.locator("dialog input[type=time]").fill("14:00");
    }
    await fill(page, { Reason: "we asked the tenant" });
    await button(page.getByRole("dialog"), decision).click();
    const cleared = page.locator(".heading").getByText(label(page, "Cleared"));
    await button(page, "Make this change").or(cleared).first().click();
    await cleared.waitFor();
    // At $10 an hour, from 10:00 to 14:00, or for the 5 minutes that were metered.
    assert.deepEqual(totals(), [["issued", page.isChinese ? "0.83" : "40.00"]]);
  });

  await t.test("a report tells what late data changed, and what was billed for it", async () => {
    await sendLateTokens(gpumeter, 140_000_000);
    await go(page, "/late-data");
    assert.equal((await cells(page))[0][3], "acme");
    await inspect(page, "late-data");
    await complete(page, "Reconcile now");
    await go(page, "/reconciliations");
    const [run] = await cells(page);
    assert.deepEqual([run[1], run.at(-1)], [words(page, "Late data applied"), "$70.00"]);
    await follow(page, /^#\d+ /);
    await shows(fact(page, "The differences are worth"), "$70.00"); // 140 million at $0.50
    assert.match(await fact(page, "Time").innerText(), /^2026-02-01 00:2\d:\d\d$/);
    assert.equal(await fact(page, "Repaired").innerText(), "0");
    const [note] = await cells(panel("Documents issued"));
    assert.deepEqual([note[0], note[4]], ["SIMULATED-DN-000001", "$70.00"]);
    assert.deepEqual((await cells(panel("Totals compared"))).at(-1).slice(4, 8), [
      "0",
      "140,000,000",
      "140,000,000",
      "0",
    ]);
    await inspect(page, "report");
  });

  await t.test("a lease is opened, classified, assigned and closed", async () => {
    await go(page, "/leases");
    await complete(page, "Open a lease", {
      ID: "rental",
      "Tenant ID": "bolt",
      GPUs: "2",
      Start: "2026-02-01",
    });
    await complete(page, "Change the class", { Class: "spot" });
    await complete(page, "Assign to a tenant", { "Tenant ID": "acme" });
    await inspect(page, "leases");
    await complete(page, "Close the lease");
    const [lease] = gpumeter.rows("leases", "list", "--id", "rental");
    assert.deepEqual([lease.gpus, lease.class, lease.state], ["2", "spot", "closed"]);
    assert.deepEqual(gpumeter.rows("usage", "--tenant", "bolt"), []);
    await follow(page, "Allocations");
    await shows(page, "GPU-lost");
    await inspect(page, "allocations");
  });

  const live = await runNode(t, gpumeter, "live", "2026-02-01T00:15Z", "2026-02-01T00:18Z");

  await t.test("the gap appears when an agent is killed with its page open", async () => {
    await go(page, "/nodes/live");
    await shows(panel("Gaps"), "There are no gaps.");
    await live.stop("SIGKILL");
    gpumeter.setClock("2026-02-01T00:24:50Z"); // A server accepts a jump of up to 5 minutes.
    await shows(fact(page, "Gaps"), /^1 /);
    await shows(panel("Gaps"), "2026-02-01 00:18:00");
  });

  await t.test("asking for batches again is logged with its reason", async () => {
    await complete(page, "Resend batches", { Reason: "the disk was full" });
    const [entry] = gpumeter.rows("audit", "list", "--code", "node.asked");
    assert.equal(entry.reason, "the disk was full");
  });

  await t.test("a revoked node is in trouble until it enrols again", async () => {
    await complete(page, "Revoke");
    await shows(page, "It cannot report until you enrol it again.");
    await inspect(page, "revoked-node");
    await go(page, "/nodes?troubled=true&search=live");
    await follow(page, "live");
    await act(page, "Enrol again");
    const commands = await page.getByRole("dialog").locator("pre").innerText();
    await inspect(page, "enrol-again");
    const typed = /gpumeter-agent (enrol .*)/.exec(commands)[1].split(" ");
    execFileSync(AGENT, [...live.flags.slice(2), ...typed], { stdio: "pipe" });
    assert.deepEqual(
      gpumeter.rows("signing-keys", "list", "--node", "live").map(({ state }) => state),
      ["revoked", "active"],
    );
  });

  await t.test("a node whose batches are all refused is in trouble", async (t) => {
    const real = await Gpumeter.serveAt(t, NOW);
    await runNode(t, real, "test-rig", "2026-02-01T00:17Z", "2026-02-01T00:19Z");
    const page = await open(t, real.link("--page", "/nodes?troubled=true"), screen);
    const [row] = await cells(page);
    assert.equal(row[0], "test-rig");
    assert.ok(
      row.at(-1).includes(words(page, "Simulated and real data cannot be mixed")),
      row.at(-1),
    );
    await inspect(page, "nodes-in-trouble");
  });
});
