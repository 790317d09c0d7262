/** The overview's charts, its map of the fleet, and its checklist. */

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import test from "node:test";
import {
  act,
  BUILD,
  button,
  complete,
  download,
  figure,
  follow,
  go,
  goAhead,
  Gpumeter,
  inspect,
  label,
  onBothScreens,
  open,
  PHONE,
  settled,
  shows,
  start,
  until,
  upload,
  words,
} from "./support.js";

const JOBS = "id,tenant,gpu_model,gpus,start,end";

const panel = (page, name) => page.getByRole("region", { name: label(page, name) });

onBothScreens("a checklist takes an empty store to an invoice with a From", async (t, screen) => {
  const gpumeter = await Gpumeter.serve(t);
  const page = await open(t, gpumeter.link(), screen);
  const checklist = panel(page, "Steps to your first invoice");
  const areDone = (count) =>
    page.waitForFunction((n) => document.querySelectorAll(".checklist .done").length === n, count);
  await inspect(page, "checklist-empty");
  await complete(page, "Add a GPU price", { Price: "2.49" });
  await areDone(1);
  await complete(page, "Import jobs", {
    File: upload(JOBS, "a,acme,H100,2,2026-01-05T10:00Z,2026-01-05T13:00Z"),
  });
  await areDone(2);

  await act(page, "Close a month");
  const dialog = page.getByRole("dialog");
  await shows(dialog, ["would have nothing under “From”", "“开具方”将为空"]);
  await inspect(page, "closing-with-no-issuer");
  await button(dialog, "Cancel").click();
  await complete(page, "Set the name", { Name: "Example Cloud" });
  await areDone(3);
  await inspect(page, "checklist-ready");

  await act(page, "Close a month");
  await shows(dialog, "Nothing has been changed yet.");
  assert.doesNotMatch(await dialog.innerText(), /“From”|开具方/);
  await goAhead(page);
  await checklist.waitFor({ state: "detached" });
  await go(page, "/invoices/INV-000001");
  await shows(page, "$14.94");
  const { path } = await download(page, "PDF");
  const text = execFileSync("pdftotext", ["-layout", path, "-"]).toString();
  assert.match(text, /^(From|开具方) .*\n+Example Cloud /m);
});

/** The real agent, on simulated GPUs. Each GPU is [percent busy, whether acme uses it]. */
async function startAgent(t, gpumeter, node, model, gpus) {
  const root = join(gpumeter.folder, node);
  const files = {
    "proc/sys/kernel/random/boot_id": "b007b007\n",
    "etc/passwd": "acme:x:1000:100::/:/bin/sh\n",
    gpus: "",
  };
  gpus.forEach(([busy, isUsed], index) => {
    const [device, pid] = [`GPU-${node}-${index}`, 100 + index];
    files.gpus += `card ${device} ok ${busy} -1 ${model}\n`;
    if (!isUsed) return;
    files.gpus += `process ${device} compute ${pid} 1000 0 ${2 ** 33}\n`;
    files[`proc/${pid}/status`] = "Name:\ttrain\nUid:\t1000\n";
    files[`proc/${pid}/stat`] = `${pid} (train) R${" 1".repeat(49)}`;
  });
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(root, name)), { recursive: true });
    writeFileSync(join(root, name), content);
  }
  const command = [
    ...gpumeter.command.slice(0, -3),
    ...[`LD_LIBRARY_PATH=${BUILD}/simulated`, `SIMULATED_GPUS=${join(root, "gpus")}`],
    ...[join(BUILD, "gpumeter-agent"), "--node", node, "--state-dir", join(root, "state"), "run"],
    ...["--server", gpumeter.url, "--host-root", root, "--interval", "1"],
    ...["--batch-interval", "1", "--credential", gpumeter.run(["nodes", "invite"])],
  ];
  return start(t, command, /reads its/, "stderr");
}

/** On 21 April. March cost $48 on the 1st and $144 on the 30th, and April costs $72 a day. */
async function startBusiness(t) {
  const gpumeter = await Gpumeter.serveAt(t, "2026-04-21T12:00Z", "--simulated");
  gpumeter.prices("card_time,B200,3", "card_time,H100,0", "card_time,A100,0");
  gpumeter.jobs(
    "march,acme,B200,1,2026-03-01T00:00Z,2026-03-01T16:00Z",
    "steady,bolt,B200,1,2026-04-01T00:00Z,2026-04-21T02:00Z",
    "end,acme,B200,2,2026-03-30T00:00Z,2026-03-31T00:00Z",
  );
  const busy = [90, true];
  const agents = [
    await startAgent(t, gpumeter, "n1", "NVIDIA H100", [busy, busy, [0, true], [-1, true], [0]]),
    await startAgent(t, gpumeter, "n2", "NVIDIA A100", [[0], [0]]),
  ];
  await until(() => gpumeter.rows("gpus", "list", "--state", "free").length === 3);
  await agents[1].stop();
  return { gpumeter, agent: agents[0] };
}

async function checkSpending(page) {
  const spending = panel(page, "Spend by day");
  // 20 days of $72 and 2 hours make $1,446. The forecast is 30 days of $72.
  assert.deepEqual(
    [await figure(page, "Spend this month"), ...(await spending.locator("dd").allInnerTexts())],
    ["$1,446.00", "$2,160.00", "$48.00", "$192.00"],
  );
  for (const summary of await spending.locator("summary").all()) await summary.click();
  const row = (chart, day) =>
    spending
      .getByRole("group", { name: words(page, chart) })
      .getByRole("row")
      .nth(day)
      .getByRole("cell")
      .allInnerTexts();
  await spending.locator("table").nth(1).waitFor();
  assert.deepEqual(await row("Spend on each day", 1), ["$72.00", "$48.00"]);
  assert.deepEqual(await row("Spend on each day", 30), ["–", "$144.00"]);
  assert.deepEqual(await row("Running total", 21), ["$1,446.00", "$1,512.00", "$48.00"]);
}

async function checkMap(page) {
  const fleet = panel(page, "Fleet");
  const tiles = () =>
    fleet.locator("a.tile").evaluateAll((all) =>
      all.map((tile) => ({
        state: tile.ariaLabel.split(" · ")[0],
        sign: window.getComputedStyle(tile, "::before").content,
        link: tile.hash.split("/").slice(1, 4).join("/"),
      })),
    );
  const [busy, idle, unknown, free, silent] = ["Busy", "Idle", "No readings", "Free", "Silent"].map(
    (state) => words(page, state),
  );
  const found = await tiles();
  assert.deepEqual(
    found.map(({ state, link }) => [state, link]),
    [
      ...[`${busy} 90%`, `${busy} 90%`, idle, unknown].map((each) => [
        each,
        "tenants/acme/sessions",
      ]),
      [free, "nodes/n1"],
      [silent, "nodes/n2"],
      [silent, "nodes/n2"],
    ],
  );
  assert.equal(new Set(found.map(({ sign }) => sign)).size, 5);
  await fleet.locator("summary").click();
  await shows(fleet.getByRole("table"), "GPU-n2-1");
  await inspect(page, "overview-as-tables");

  await follow(fleet.getByRole("navigation"), new RegExp(`${idle} 1`));
  assert.equal((await tiles()).length, 1);
  await fleet.locator("a.tile").click();
  await settled(page);
  await shows(page, "GPU-n1-2");
}

test("the overview", async (overview) => {
  const { gpumeter, agent } = await startBusiness(overview);
  for (const screen of [{}, { locale: "zh-CN", viewport: PHONE }])
    await overview.test(`has spend by day and a map, in ${screen.locale ?? "en"}`, async (t) => {
      const page = await open(t, gpumeter.link(), screen);
      await inspect(page, "overview");
      await checkSpending(page);
      await checkMap(page);
    });
  await agent.stop();
});
