import assert from "node:assert/strict";
import {
  act,
  button,
  complete,
  go,
  Gpumeter,
  inspect,
  onBothScreens,
  open,
  shows,
  upload,
  words,
} from "./support.js";

const JOBS = "id,tenant,gpu_model,gpus,start,end";
const job = (id, gpus) => `${id},acme,H100,${gpus},2026-01-05T00:00Z,2026-01-05T10:00Z`;

onBothScreens("the server's messages are in the viewer's language", async (t, screen) => {
  const gpumeter = await Gpumeter.serve(t);
  gpumeter.prices("card_time,*,2");
  gpumeter.jobs(job("train", 1));
  gpumeter.run(["close", "2026-01"]);
  const page = await open(t, gpumeter.link("--page", "/imports"), screen);
  const dialog = page.getByRole("dialog");

  await t.test("a refused upload names each line and column", async () => {
    await act(page, "Import jobs", { File: upload(JOBS, job("a", -1), job("", 1)) });
    const lines = (await dialog.locator(".error").innerText()).split("\n");
    assert.deepEqual(
      lines,
      words(page, [
        [
          "Nothing was stored, because the file has 2 faults:",
          'line 2, column gpus: "-1" is negative; give 0 or more',
          "line 3, column id: the cell is empty, and needs a value",
        ],
        [
          "文件有 2 处错误，未保存任何内容：",
          "第 2 行，gpus 列：“-1”是负数；请填写 0 或更大的数",
          "第 3 行，id 列：该单元格为空，但必须填写",
        ],
      ]),
    );
    await inspect(page, "refused-upload");
    await button(dialog, "Cancel").click();
  });

  await t.test("a file of another kind gets a button to the right form", async () => {
    await act(page, "Import tokens", { File: upload(JOBS, job("a", 1)) });
    await shows(dialog, ["This looks like a jobs file", "文件像是作业文件"]);
    await button(dialog, "Import jobs").click();
    await dialog.getByRole("heading", { name: words(page, "Import jobs") }).waitFor();
    await button(dialog, "Cancel").click();
  });

  await t.test("a message names a field in place of a flag", async () => {
    await act(page, "Import jobs", { File: upload(JOBS, job("train", 2)) });
    await shows(dialog, ["give Amend known records to change it", "请选用 修订已有记录"]);
    await button(dialog, "Cancel").click();
  });

  await t.test("an import that leaves a column out needs attention", async () => {
    const file = upload(`${JOBS},colour`, `${job("train", 1)},red`);
    const result = await complete(page, "Import jobs", { File: file });
    assert.match(result, words(page, [/were not read: colour\./, /未被读取：colour。/]));
    assert.equal(await page.locator(".outcome .banner.warning").count(), 1);
    await inspect(page, "needs-attention");
  });

  await t.test("a refused action says why", async () => {
    await go(page, "/invoices/INV-000001");
    await act(page, "Record a payment", { Amount: "-5", Reference: "bank-1" });
    await shows(dialog, [
      "Cannot take back $5.00: only $0.00 was paid on that document",
      "无法冲正 $5.00：该单据通过付款只收到 $0.00",
    ]);
    await inspect(page, "refused-action");
    await button(dialog, "Cancel").click();
  });

  await t.test("a correction shows its basis", async () => {
    gpumeter.jobs(job("late", 1));
    gpumeter.run(["reconcile"]);
    await go(page, "/invoices/DN-000001");
    await shows(page, [/^reconciliation \d+: session late$/, /^第 \d+ 次对账：会话 late$/]);
  });
});
