import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import test from "node:test";
import {
  act,
  BUILD,
  cells,
  complete,
  download,
  follow,
  go,
  goAhead,
  Gpumeter,
  inspect,
  open,
  settled,
  shows,
} from "./support.js";

const HOUR_SECONDS = 3600;

/** In January acme uses 2 GPUs for 30 hours, and 1 for an hour and a half, at 2.49. */
async function january(t, ...settings) {
  const gpumeter = await Gpumeter.serve(t, ...settings);
  gpumeter.prices("card_time,*,2.49");
  gpumeter.jobs(
    "train,acme,H100,2,2026-01-05T00:00Z,2026-01-06T06:00Z",
    "tune,acme,H100,1,2026-01-20T10:00Z,2026-01-20T11:30Z",
  );
  return gpumeter;
}

test("an operator reviews a finding, unfreezes its tenant and downloads an invoice", async (t) => {
  const gpumeter = await january(t, "--daily-card-hours", "0");
  gpumeter.run(["close", "2026-01"]);
  gpumeter.run(["tenants", "load", "-"], "tenant,exposure_limit", "acme,200");
  const now = Math.floor(Date.now() / 1000);
  gpumeter.jobs(`usual,acme,H100,1,${now - 40 * 24 * HOUR_SECONDS},${now}`);
  const lease = ["--tenant", "acme", "--gpu-model", "B200", "--gpus", "128"];
  gpumeter.run(["leases", "open", "stolen", ...lease, "--start", `${now - HOUR_SECONDS}`]);
  gpumeter.run(["detect"]);
  const access = () => gpumeter.rows("tenants", "access", "acme")[0].state;
  assert.equal(access(), "frozen");

  const page = await open(t, gpumeter.link("--user", "night-shift"));
  await follow(page, "High-severity findings");
  await follow(page, /exposure limit of/);
  await shows(page, "Surge in spending");
  await page
    .getByRole("img", { name: /GPU-hours per day/ })
    .locator("canvas")
    .waitFor();
  await page.getByRole("link", { name: "stolen" }).waitFor();
  await inspect(page, "surge");
  gpumeter.run(["leases", "close", "stolen"]);
  await act(page, "Confirm", { Reason: "the key was in a public repository" });
  await shows(page, "Confirmed");
  assert.equal(access(), "frozen");
  await shows(page, "acme is frozen.");
  await act(page, "Unfreeze", { Reason: "it has a new key" });
  await page.getByText("acme is frozen.").waitFor({ state: "detached" });
  assert.equal(access(), "ok");
  const unfrozen = gpumeter.rows("audit", "list", "--code", "tenant.unfrozen");
  assert.deepEqual(
    unfrozen.map(({ actor, reason }) => [actor, reason]),
    [["console:night-shift", "it has a new key"]],
  );

  await follow(page, "Invoices");
  await follow(page, "INV-000001");
  const pdf = await download(page, "PDF");
  assert.equal(pdf.name, "INV-000001.pdf");
  assert.match(execFileSync("pdftotext", [pdf.path, "-"]).toString(), /153\.14/); // 61.5 x 2.49
  const proof = await download(page, "Proof");
  execFileSync(join(BUILD, "gpumeter"), ["verify", "--proof", proof.path], { stdio: "pipe" });
});

test("an invoice's line leads to its sessions, and one of them to what was signed", async (t) => {
  const page = await open(t, (await january(t)).link("--page", "/invoices"));
  await complete(page, "Close a month", { Month: "2026-01" });
  await follow(page, "INV-000001");
  assert.deepEqual(await cells(page), [
    ["GPU time", "H100", "61.5000 GPU-hours", "$2.49 / GPU-hour", "Sessions", "$153.14"],
  ]);
  await follow(page, "Sessions");
  assert.deepEqual(await cells(page), [
    [
      "train",
      "2026-01-05 00:00",
      "2026-01-06 06:00",
      "60.0000 GPU-hours",
      "$2.49 / GPU-hour",
      "$149.40",
    ],
    [
      "tune",
      "2026-01-20 10:00",
      "2026-01-20 11:30",
      "1.5000 GPU-hours",
      "$2.49 / GPU-hour",
      "$3.74",
    ],
  ]);
  await follow(page, "train");
  const [[start, , record, gpus, ...rest]] = await cells(page);
  assert.deepEqual([start, record, gpus], ["2026-01-05 00:00:00", "Lease H100", "2"]);
  assert.equal(rest.at(-1), "Verified");
});

test("an invoice on hold is released by its rule, and a large correction by approval", async (t) => {
  const gpumeter = await january(t, "--daily-card-hours", "40", "--approval-amount", "10");
  gpumeter.run(["close", "2026-01"]);
  const page = await open(t, gpumeter.link());
  await follow(page, "Invoices and corrections on hold");
  await follow(page, "No number yet");
  await follow(page, "Review the finding");
  await shows(page, "48 GPU-hours in the day from 2026-01-05");
  await follow(page, "Review queue");
  await follow(page, "Rules");
  await complete(page.getByRole("row", { name: /daily_card_hours/ }), "Change", {
    Threshold: "50",
  });
  await shows(page, "GPU-hours above 50 in a day");
  const documents = () => gpumeter.rows("invoices", "list").map((row) => [row.number, row.total]);
  assert.deepEqual(documents(), [["INV-000001", "153.14"]]);

  await follow(page, "Prices");
  assert.match(await complete(page, "Add a price", { SKU: "*", Price: "2" }), /exists already/);
  await page.keyboard.press("Escape");
  await act(page, "Change the price", { Price: "2", From: "always" });
  await goAhead(page);
  await shows(page, "$2.00 / GPU-hour");
  await shows(page.getByRole("row", { name: /2\.49/ }), "Corrected");
  await follow(page, "Changes");
  await shows(page, "card_time, *, 2, always: 0 new, 1 changed");
  await follow(page, "Reconciliations");
  await complete(page, "Reconcile now");
  await shows(page, "Done, but needs attention");
  await go(page, "/invoices?held=true");
  await follow(page, "No number yet");
  await complete(page, "Approve");
  await page.getByRole("heading", { name: "Credit note CN-000001" }).waitFor();
  assert.deepEqual(documents()[1], ["CN-000001", "-30.14"]); // 61.5 x 2, less 153.14
});

test("money is recorded once, and a refusal stays in its dialog", async (t) => {
  const gpumeter = await january(t);
  const page = await open(t, gpumeter.link("--page", "/tenants/acme/balance"));
  await act(page, "Record a top-up", { Amount: "ten", Reference: "bank-1" });
  await shows(page.getByRole("dialog").getByRole("alert"), '"ten"');
  await page.keyboard.press("Escape");
  for (let repeat = 0; repeat < 2; repeat++) {
    await complete(page, "Record a top-up", { Amount: "500", Reference: "bank-1" });
    await page.getByRole("dialog").waitFor({ state: "detached" });
  }
  await shows(page, "$346.86"); // 500 less 153.14
  assert.equal(gpumeter.rows("payments", "list").length, 1);
});

test("a viewer is offered nothing that changes anything", async (t) => {
  const page = await open(t, (await january(t)).link("--role", "viewer"));
  const buttons = page.locator("main button:not(.download, th *, .list-tools *)");
  for (const path of ["/tenants/acme/balance", "/nodes", "/invoices", "/prices", "/rules"]) {
    await go(page, path);
    const offered = await buttons.allInnerTexts();
    assert.deepEqual(
      offered,
      path === "/prices" ? ["Preview a file", "Preview a price"] : [],
      path,
    );
  }
});

test("an empty store shows how to enrol the first node, and that works", async (t) => {
  const gpumeter = await Gpumeter.serve(t);
  const page = await open(t, gpumeter.link());
  await page.screenshot({ path: join(BUILD, "screenshots/empty-store.png") });
  await act(page, "Invite a node");
  const commands = await page.getByRole("dialog").locator("pre").innerText();
  const words = /gpumeter-agent (enrol .*)/.exec(commands)[1].split(" ");
  const state = ["--node", "first", "--state-dir", join(gpumeter.folder, "agent")];
  execFileSync(join(BUILD, "gpumeter-agent"), [...state, ...words], { stdio: "pipe" });
  await page.keyboard.press("Escape");
  await shows(page, "0 of 1 nodes are reporting.");
  await follow(page, "Nodes");
  await follow(page, "first");
  await act(page, "Retire");
  await shows(page, "Retired");
  for (const [path, text] of Object.entries({
    "/tenants": "There are no tenants yet",
    "/findings": "No findings are waiting for review",
    "/invoices": "No month has been closed yet",
    "/prices": "There are no prices yet",
    "/reconciliations": "No reconciliation has run yet",
    "/inbox": "There are no messages",
    "/tenants/nobody": "Not found",
    "/findings/7": "Not found",
    "/nodes/none": "Not found",
    "/nothing/here": "There is no such page",
  })) {
    await go(page, path);
    await shows(page.getByRole("main"), text);
  }
});

test("lists page and filter through the URL", async (t) => {
  const gpumeter = await Gpumeter.serve(t);
  const names = Array.from({ length: 120 }, (_, index) => `lab-${1000 + index}`);
  gpumeter.run(["tenants", "load", "-"], "tenant", ...names);
  const page = await open(t, gpumeter.link("--page", "/tenants"));
  const shown = async () => (await cells(page)).map((row) => row[0]);
  assert.deepEqual(await shown(), names.slice(0, 50));
  await follow(page, "Next page");
  await follow(page, "Next page");
  await page.reload();
  await settled(page);
  assert.deepEqual(await shown(), names.slice(100));
  await page.goBack();
  await settled(page);
  assert.deepEqual(await shown(), names.slice(50, 100));
  await page.getByLabel("Name or ID").pressSequentially("B-100");
  await page.waitForURL(/#\/tenants\?search=B-100$/);
  await settled(page);
  assert.deepEqual(await shown(), names.slice(0, 10));
});

test("a tenant is frozen with the keyboard alone", async (t) => {
  const gpumeter = await january(t);
  const page = await open(t, gpumeter.link());
  const press = async (name) => {
    for (let tabs = 0; (await page.evaluate(() => document.activeElement.innerText)) !== name;) {
      assert.ok(tabs++ < 40, `Tab never reaches ${name}`);
      await page.keyboard.press("Tab");
    }
    await page.keyboard.press("Enter");
    await settled(page);
  };
  for (const name of ["Tenants", "acme", "Freeze"]) await press(name);
  await page.keyboard.type("unpaid\n");
  await shows(page, "Frozen");
  assert.equal(gpumeter.rows("audit", "list", "--code", "tenant.frozen")[0].reason, "unpaid");
});

test("the page says when the server is down, and recovers", async (t) => {
  const gpumeter = await january(t);
  const page = await open(t, gpumeter.link());
  await gpumeter.stop();
  await follow(page, "Prices");
  await shows(page.getByRole("alert"), "The server cannot be reached.");
  await gpumeter.listen(t, new URL(gpumeter.url).port);
  await page.getByRole("button", { name: "Try again" }).click();
  await shows(page, "$2.49 / GPU-hour");
  await gpumeter.stop();
});
