import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:http";
import { join } from "node:path";
import test from "node:test";
import {
  act,
  BUILD,
  cells,
  download,
  figure,
  follow,
  go,
  Gpumeter,
  open,
  PHONE,
  settled,
  shows,
} from "./support.js";

async function twoTenants(t) {
  const gpumeter = await Gpumeter.serve(t);
  gpumeter.run(["tenants", "load", "-"], "tenant,tax_rate,prepaid", "acme,0.2,yes", "rival,0,no");
  gpumeter.prices("card_time,*,2.49");
  gpumeter.run(["wallets", "top-up", "acme", "--amount", "1000", "--id", "bank-1"]);
  gpumeter.jobs(
    "bert-7,acme,H100,4,2026-01-05T22:00Z,2026-01-06T03:00Z",
    "bert-8,rival,H100,1,2026-01-05T00:00Z,2026-01-06T00:00Z",
    "resnet,acme,H100,1,2026-01-09T00:00Z,2026-01-09T10:00Z",
  );
  gpumeter.run(["close", "2026-01"]);
  return gpumeter;
}

test("a tenant finds what one job cost, on a phone", async (t) => {
  const link = (await twoTenants(t)).link("--tenant", "acme");
  const page = await open(t, link, { viewport: PHONE });
  await shows(page.getByRole("region", { name: "Spend this month" }), "Provisional");
  await follow(page, "Sessions");
  await page.getByLabel("Month").selectOption("2026-01");
  await page.getByLabel("Job or session").fill("bert");
  await shows(page, "2026-01: 1 listed");
  const csv = await download(page, "Export");
  assert.match(csv.bytes.toString(), /\nsession,bert-7,.*,49\.80,9\.96,59\.76,,\r?\n$/);
  await follow(page, "bert-7");
  assert.equal(await figure(page, "Cost, including tax"), "$59.76"); // 4 x 5 x 2.49 x 1.2
  assert.equal(await figure(page, "GPU-hours"), "20.0000");
  assert.equal(await figure(page, "Idle"), "–");
  assert.equal(await page.getByText("Provisional").count(), 0);
});

test("a tenant sees its balance, its tokens, and nothing of another's", async (t) => {
  const gpumeter = await twoTenants(t);
  gpumeter.run(
    ["import", "tokens", "-"],
    "id,tenant,model,time,input_tokens,output_tokens,api_key,reasoning_tokens",
    ...["1,acme,llama,2026-02-01,1000,20,web,12", "2,acme,llama,2026-02-02,500,5,web,3"],
    ...["3,acme,qwen,2026-02-03,7,1,batch,", "4,rival,llama,2026-02-03,9,9,web,"],
  );
  const page = await open(t, gpumeter.link("--tenant", "acme", "--page", "/balance"));
  assert.equal(await figure(page, "Balance"), "$910.36"); // 1000 less 30 x 2.49 x 1.2
  await go(page, "/tokens?period=2026-02");
  assert.deepEqual(
    (await cells(page)).map((row) => row.slice(0, 5)),
    [
      ["llama", "web", "2", "1,500", "25\nReasoning tokens included: 15"],
      ["qwen", "batch", "1", "7", "1"],
    ],
  );
  await follow(page, "Invoices");
  assert.deepEqual(
    (await cells(page)).map((row) => row[0]),
    ["INV-000001"],
  );
  for (const path of ["/invoices/INV-000002", "/sessions/bert-8", "/tenants/rival", "/audit"]) {
    await go(page, path);
    await shows(page.getByRole("main"), "Not found");
  }
});

test("a frozen tenant is told so on every page, and in its inbox", async (t) => {
  const gpumeter = await twoTenants(t);
  gpumeter.run(["tenants", "freeze", "acme"]);
  const page = await open(t, gpumeter.link("--tenant", "acme"));
  for (const name of ["Sessions", "Invoices", "Inbox 1"]) {
    await follow(page, name);
    await shows(page.getByRole("alert"), "No new work can start since the freeze");
  }
  await page.getByRole("button", { name: "简体中文" }).click();
  await shows(page, "账户 acme 已被冻结");
  await page.getByRole("button", { name: "标为已读" }).click();
  await page.getByRole("link", { name: "消息", exact: true }).waitFor();
  assert.deepEqual(gpumeter.rows("inbox", "list", "--tenant", "acme", "--unread"), []);
});

test("times follow the chosen zone, which is shown and kept", async (t) => {
  const link = (await twoTenants(t)).link("--tenant", "acme", "--page", "/sessions?period=2026-01");
  const page = await open(t, link, { timezoneId: "America/New_York" });
  const span = async () => (await cells(page))[1].slice(0, 3);
  assert.equal(await page.getByLabel("Time zone").inputValue(), "America/New_York");
  assert.deepEqual(await span(), ["bert-7", "2026-01-05 17:00", "2026-01-05 22:00"]);
  await page.getByLabel("Time zone").selectOption("Asia/Shanghai");
  await page.reload();
  await settled(page);
  assert.deepEqual(await span(), ["bert-7", "2026-01-06 06:00", "2026-01-06 11:00"]);
});

test("another site sends a tenant in with a link, which works once", async (t) => {
  const gpumeter = await twoTenants(t);
  const link = gpumeter.link("--tenant", "acme", "--page", "/invoices");
  const site = createServer((_, reply) =>
    reply.setHeader("Content-Type", "text/html").end(`<a href="${link}">Bills</a>`),
  );
  await once(site.listen(0, "127.0.0.1"), "listening");
  t.after(() => site.close());
  const siteUrl = `http://localhost:${site.address().port}/`;
  const page = await open(t, gpumeter.url, {}, [siteUrl]);
  await page.goto(siteUrl);
  await follow(page, "Bills");
  await shows(page, "INV-000001");
  assert.equal(page.url(), `${gpumeter.url}/#/invoices`);
  assert.equal(await page.evaluate(() => document.cookie), "");

  const second = await open(t, link);
  await shows(second, "This link has been used");
  await second.screenshot({ path: join(BUILD, "screenshots/login.png") });
  await page.getByRole("button", { name: "Log out" }).click();
  await page.getByLabel("Or enter a credential").fill("gpm_wrong");
  await page.keyboard.press("Enter");
  await page.getByRole("alert").waitFor();
  const credential = gpumeter.run([
    "credentials",
    "create",
    "--role",
    "tenant",
    "--tenant",
    "rival",
  ]);
  await page.getByLabel("Or enter a credential").fill(credential);
  await page.keyboard.press("Enter");
  await shows(page, "INV-000002");
});

test("names that look like markup or like URLs are shown as text", async (t) => {
  const gpumeter = await Gpumeter.serve(t);
  const [markup, slashes] = ["<img src=x onerror=alert(1)>", "a/b?c=d&e#f %41+"];
  const now = Math.floor(Date.now() / 1000);
  gpumeter.prices("card_time,*,1");
  for (const name of [markup, slashes])
    gpumeter.jobs(
      `${name},${name},${name},1,2026-01-05,2026-01-06`,
      `${name}2,${name},${name},1,${now - 60},${now}`,
    );
  gpumeter.run(["close", "2026-01"]);
  const page = await open(t, gpumeter.link());
  for (const name of [markup, slashes]) {
    await follow(page, "Tenants");
    await follow(page, name);
    assert.equal(await page.getByRole("heading", { level: 1 }).innerText(), name);
    await shows(page.locator(".u-legend"), name);
    await act(page, "Freeze", { Reason: name });
    await shows(page, "Frozen");
    await follow(page.locator(".tabs"), "Invoices");
    await follow(page, /^INV-/);
    await follow(page, "Sessions");
    await follow(page, name);
    assert.equal(await figure(page, "Cost, including tax"), "$24.00");
    for (const path of ["/", "/audit", "/invoices"]) {
      await go(page, path);
      await shows(page.getByRole("main"), name);
      assert.equal(await page.locator("main img").count(), 0);
    }
    const portal = await open(t, gpumeter.link("--tenant", name, "--page", "/inbox"));
    await shows(portal, `The account ${name} is frozen`);
  }
});

test("an amount past a double's precision is shown to the cent", async (t) => {
  const gpumeter = await twoTenants(t);
  gpumeter.run(["wallets", "top-up", "rival", "--amount", "99999999999999.99", "--id", "bank-2"]);
  const page = await open(t, gpumeter.link("--tenant", "rival", "--page", "/balance"));
  await shows(page, "$99,999,999,999,999.99");
});
