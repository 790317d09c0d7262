/** A document's lines, its notes and its payments, and what each API key cost. */

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { after } from "node:test";
import {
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
  shows,
} from "./support.js";

const HASHED_KEY = "88dc28d0f030c55ed4ab77ed8faf098196cb1c05df778539800c9f1243fe6b4b";
const TOKENS = "id,tenant,model,time,input_tokens,output_tokens,api_key";

const gpumeter = await Gpumeter.serve({ after });
gpumeter.run(
  ["tenants", "load", "-"],
  "tenant,tax_rate,language",
  "acme,0.08875,",
  "bolt,0.06,",
  "cora,0,zh",
  "dune,0,en",
);
gpumeter.run(
  ["prices", "load", "-"],
  "meter,sku,above,price",
  ...["card_time,H100,0,3", "card_time,H100,100,1", "card_time,A100,0,2.5"],
  ...["input_tokens,*,0,1", "output_tokens,*,0,10"],
);
gpumeter.jobs(
  "first,acme,H100,8,2026-01-05T00:00Z,2026-01-05T10:00Z",
  "second,acme,H100,8,2026-01-06T00:00Z,2026-01-06T10:00Z",
  "third,acme,H100,1,2026-01-07T00:00Z,2026-01-07T10:00Z",
  "kept,bolt,A100,1,2026-01-07T00:00Z,2026-01-07T04:00Z",
  "cut,bolt,A100,1,2026-01-08T00:00Z,2026-01-08T05:00Z",
  "c,cora,A100,4,2026-01-07T00:00Z,2026-01-07T10:00Z",
  "d,dune,A100,4,2026-01-07T00:00Z,2026-01-07T10:00Z",
);
gpumeter.run(
  ["import", "tokens", "-"],
  TOKENS,
  `r1,acme,llama-70b,2026-01-05,1000000,0,${HASHED_KEY}`,
  `r2,acme,llama-70b,2026-01-06,2000000,0,${HASHED_KEY}`,
  "r3,acme,llama-70b,2026-01-06,500000,100000,web",
  "r4,acme,llama-70b-instruct,2026-01-07,7000000,0,batch",
);
gpumeter.run(["close", "2026-01"]);
gpumeter.run(
  ["import", "jobs", "-", "--amend"],
  "id,tenant,gpu_model,gpus,start,end",
  "late,acme,H100,2,2026-01-20T00:00Z,2026-01-20T10:00Z",
  "cut,bolt,A100,1,2026-01-08T00:00Z,2026-01-08T03:00Z",
);
gpumeter.run(["reconcile"]);

const panel = (page, name) => page.getByRole("region", { name: label(page, name) });
const figuresOf = (cell) => cell.replace(/ \D+$/, "");

/** Some cells of each row, without their units. */
async function columns(within, ...indexes) {
  return (await cells(within)).map((row) => indexes.map((index) => figuresOf(row.at(index))));
}

const followLine = (page, index, name) =>
  follow(panel(page, "Lines").locator("tbody tr").nth(index), name);

const pdfText = async (page) =>
  execFileSync("pdftotext", [(await download(page, "PDF")).path, "-"], { encoding: "utf8" });

onBothScreens("each line opens its own sessions, whatever came later", async (t, screen) => {
  const page = await open(
    t,
    gpumeter.link("--tenant", "acme", "--page", "/invoices/INV-000001"),
    screen,
  );
  await shows(page, "8.875%");
  assert.match(await pdfText(page), /8\.875%/);
  await followLine(page, 0, "Sessions");
  assert.deepEqual(await columns(page, 0, 3, -1), [
    ["first", "80.0000", "$240.00"],
    ["second", "20.0000", "$60.00"],
  ]);
  await follow(page, /INV-000001/);
  await followLine(page, 1, "Sessions");
  assert.deepEqual(await columns(page, 0, 3, -1), [
    ["second", "60.0000", "$60.00"],
    ["third", "10.0000", "$10.00"],
  ]);
  assert.equal((await download(page, "Export")).name, "line-2-acme-INV-000001-2026-01.csv");
  await follow(page, /INV-000001/);

  await follow(panel(page, "Other documents of this month"), "DN-000001");
  assert.deepEqual((await columns(panel(page, "What changed"), 0, -1))[0], ["late", "$20.00"]);
  await inspect(page, "debit-note");
  await followLine(page, 0, "Sessions");
  assert.deepEqual(await columns(page, 0, 3, -1), [["late", "20.0000", "$20.00"]]);

  await go(page, "/invoices/INV-000001");
  await followLine(page, 2, "By API key");
  assert.deepEqual(await columns(page, 0, 3, -1), [
    [HASHED_KEY, "3,000,000", "$3.00"],
    ["web", "500,000", "$0.50"],
  ]);
  await inspect(page, "line-by-key");
  await follow(page, HASHED_KEY);
  assert.deepEqual(await columns(page, 0, 3, -1), [
    ["r2", "2,000,000", "$2.00"],
    ["r1", "1,000,000", "$1.00"],
  ]);
  await inspect(page, "line-by-request");

  await go(page, "/tokens?period=2026-01");
  assert.equal(figuresOf(await figure(page, "Cost of tokens")), "$11.50");
  assert.deepEqual(await columns(page, 1, -1), [
    [HASHED_KEY, "$3.00"],
    ["web", "$1.50"],
    ["batch", "$7.00"],
  ]);
  const key = await page.getByRole("link", { name: HASHED_KEY }).boundingBox();
  assert.ok(key.x >= 0 && key.x + key.width <= page.viewportSize().width);
  assert.equal((await download(page, "Export")).name, "tokens-acme-2026-01.csv");
  await inspect(page, "tokens");
  await follow(page, HASHED_KEY);
  assert.deepEqual(await columns(page, 0, 3), [
    ["r2", "2,000,000"],
    ["r1", "1,000,000"],
  ]);
  await inspect(page, "requests");
});

onBothScreens(
  "an operator exports a note, and records and reverses a payment",
  async (t, screen) => {
    const page = await open(t, gpumeter.link("--page", "/invoices/CN-000001"), screen);
    const { name, bytes } = await download(page, "CSV by session");
    const [header, ...rows] = bytes
      .toString()
      .trimEnd()
      .split(/\r?\n/)
      .map((line) => line.split(","));
    assert.deepEqual([name, header[0]], ["CN-000001.csv", "\ufeffnumber"]);
    assert.deepEqual(
      rows.map((row) => [row[header.indexOf("name")], row[header.indexOf("amount")]]),
      [
        ["cut", "-5.00"],
        ["", "-0.30"],
      ], // 2 hours at $2.50, and 6% of tax
    );
    await shows(page, /-\$5\.30/);

    // Each screen has the tenant whose language is not its own.
    const [number, tenant, title] = page.isChinese
      ? ["INV-000004", "dune", /Invoice/i]
      : ["INV-000003", "cora", /账单/];
    await go(page, `/invoices/${number}`);
    assert.match(await pdfText(page), title);
    const due = () => gpumeter.rows("invoices", "list", "--tenant", tenant)[0].due;
    await complete(page, "Record a payment", {
      Amount: "40",
      Reference: `bank-${tenant}`,
      Date: "2026-02-10",
    });
    await shows(panel(page, "Payments"), "2026-02-10 00:00");
    assert.equal(due(), "60.00");
    await inspect(page, "invoice-with-a-payment");
    await complete(page, "Reverse");
    await shows(panel(page, "Payments"), "Reversed");
    await shows(panel(page, "Payments"), page.isChinese ? /冲正 MOV-/ : /Reversal of MOV-/);
    assert.deepEqual(await columns(panel(page, "Payments"), 4), [["$40.00"], ["-$40.00"]]);
    assert.equal(due(), "100.00");
  },
);
