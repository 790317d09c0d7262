import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import test from "node:test";
import {
  act,
  button,
  complete,
  fill,
  go,
  goAhead,
  Gpumeter,
  inspect,
  onBothScreens,
  open,
  shows,
  upload,
  words,
} from "./support.js";

const JOBS = "id,tenant,gpu_model,gpus,start,end";

onBothScreens("jobs, sacct and tokens are imported, and an import is undone", async (t, screen) => {
  const gpumeter = await Gpumeter.serve(t);
  gpumeter.prices("card_time,*,2");
  const usage = () => gpumeter.rows("usage").map((row) => [row.tenant, row.meter, row.quantity]);
  const page = await open(t, gpumeter.link("--page", "/tenants"), screen);
  const dialog = page.getByRole("dialog");
  const jobs = upload(JOBS, "1,acme,H100,2,2026-01-05T00:00Z,2026-01-05T10:00Z");
  const misplaced = await complete(page, "Import tenants", { File: jobs });
  assert.ok(!misplaced.startsWith(words(page, "Done.")), misplaced);
  await page.keyboard.press("Escape");

  await go(page, "/imports");
  const [before, after] = [`${JOBS}\n1,`, ",H100,2,2026-01-05T00:00Z,2026-01-05T10:00Z"];
  const inGb18030 = Buffer.concat([
    Buffer.from(before),
    Buffer.from("c7e0d4c6", "hex"),
    Buffer.from(after),
  ]);
  await act(page, "Import jobs", { File: { ...jobs, buffer: inGb18030 } });
  await dialog.getByRole("alert").waitFor();
  await inspect(page, "import-refused");
  await fill(page, { Encoding: "GB18030" });
  await button(dialog, "Import jobs").click();
  await shows(dialog, "$40.00");
  assert.deepEqual(usage(), []);
  await goAhead(page);

  await complete(page, "Import sacct", {
    File: upload(
      "JobID|Account|AllocTRES|Start|End|State",
      "7|lab|gres/gpu=1|2026-01-06T00:00:00|2026-01-06T01:00:00|COMPLETED",
    ),
  });
  await complete(page, "Import tokens", {
    File: upload(
      "id,tenant,model,time,input_tokens,output_tokens",
      "1,bolt,llama,2026-01-05T00:00Z,70,0",
    ),
  });
  const rest = [
    ["lab", "card_time", "3600"],
    ["青云", "card_time", "72000"],
  ];
  assert.deepEqual(usage(), [["bolt", "input_tokens", "70"], ...rest]);
  await inspect(page, "imports");
  await complete(page.getByRole("table"), "Undo", { Reason: "the wrong file" });
  assert.deepEqual(usage(), rest);
});

test("events are imported from a file", async (t) => {
  const gpumeter = await Gpumeter.serve(t);
  const page = await open(t, gpumeter.link("--page", "/imports"));
  const data = { model: "llama", input_tokens: 70, output_tokens: 0 };
  const event = {
    specversion: "1.0",
    type: "request",
    source: "gateway",
    id: "1",
    subject: "acme",
    data,
  };
  const file = { ...upload(JSON.stringify([event])), mimeType: "application/json" };
  assert.match(await complete(page, "Import events", { File: file }), /^Done\./);
  assert.equal(gpumeter.rows("usage")[0].quantity, "70");
});

test("a long import shows how far it has come", async (t) => {
  const gpumeter = await Gpumeter.serve(t);
  const page = await open(t, gpumeter.link("--page", "/imports"));
  const rows = Array.from(
    { length: 60_000 },
    (_, id) => `${id},acme,H100,1,2026-01-05T00:00Z,2026-01-05T00:01Z`,
  );
  await act(page, "Import jobs", { File: upload(JOBS, rows.join("\n")) });
  await shows(page.getByRole("dialog"), /(Reading|Storing) \d+%/);
});
