import assert from "node:assert/strict";
import { runAgent } from "./agent.js";
import {
  cells,
  complete,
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

/** acme has one of two GPUs, and keeps it 25% busy. */
const HOST = {
  "proc/sys/kernel/random/boot_id": "b007b007-0000\n",
  "etc/passwd": "acme:x:1000:100::/:/bin/sh\n",
  "proc/500/status": "Name:\ttrain\nUid:\t1000\n",
  "proc/500/stat": `500 (train) R${" 1".repeat(49)}`,
  gpus: `card GPU-0 ok 25 -1 NVIDIA H100\ncard GPU-1 ok 0 -1 NVIDIA H100
process GPU-0 compute 500 1024 0 4000000000\n`,
};

async function assertRows(page, name, ...expected) {
  await settled(page);
  await page.locator(".chart canvas").waitFor();
  const rows = (await cells(page)).map((row) => row.join(" "));
  assert.equal(rows.length, expected.length, rows.join("\n"));
  rows.forEach((row, index) => assert.match(row, expected[index]));
  await inspect(page, name);
}

onBothScreens("each report has its figures and a chart", async (t, screen) => {
  const gpumeter = await Gpumeter.serveAt(t, "2026-03-02T12:00Z", "--simulated");
  gpumeter.prices("card_time,*,200");
  const span = ["2026-01-05T10:00Z", "2026-01-05T10:06Z"].map(Date.parse);
  await (await runAgent(t, gpumeter, "n1", HOST, span)).stop();
  gpumeter.run(
    ["import", "jobs", "-"],
    "id,tenant,gpu_model,gpus,start,end,project",
    "a,bolt,A100,1,2026-01-06T00:00Z,2026-01-06T00:15Z,vision",
    "b,bolt,A100,1,2026-02-06T00:00Z,2026-02-06T00:30Z,speech",
  );
  for (const month of ["2026-01", "2026-02"]) gpumeter.run(["close", month]);
  gpumeter.run(["wallets", "top-up", "bolt", "--amount", "400", "--id", "first"]);

  const page = await open(t, gpumeter.link("--page", "/revenue"), screen);
  await assertRows(page, "revenue", /2026-02.*A100 \$100.00/, /A100 \$50.00/, /H100 \$20.00/);
  await page.getByLabel(label(page, "Tenant ID")).fill("bolt");
  await page.waitForURL(/tenant=/);
  await page.getByLabel(label(page, "Group by label")).fill("Project");
  await page.waitForURL(/by=/);
  await assertRows(page, "revenue-by-label", /speech \$100.00/, /vision \$50.00/);
  await follow(page, "Receivables");
  await assertRows(page, "receivables", /^acme \$20.00( \$0.00){5} \$20.00$/);
  await follow(page, "Wallet liability");
  await assertRows(page, "liability", /^bolt \$250.00 \$0.00 \$250.00$/);

  await follow(page, "GPU costs");
  await complete(page, "Set a cost", { SKU: "H100", "Cost of a GPU-hour": "120" });
  await shows(page, "120.00");
  await go(page, "/utilisation?period=2026-01&per=node");
  await assertRows(page, "utilisation", /^A100 +– – 0.25/, /^H100 n1 0.20 0.00 0.10 .* 50% 25%$/);
  await go(page, "/idle?period=2026-01");
  await assertRows(page, "idle", /^acme .* 75% \$15.00$/, /^bolt a 0.25 0.00 – – –$/);
  await go(page, "/margin?period=2026-01");
  await assertRows(page, "margin", /A100 0.25 \$50.00 –/, /\$20.00 \$12.00 \$8.00 40% \$12.00$/);
});
