import assert from "node:assert/strict";
import test from "node:test";
import { complete, Gpumeter, open, shows } from "./support.js";

test("an event is retracted, and the retraction is undone", async (t) => {
  const gpumeter = await Gpumeter.serve(t);
  const header = "id,tenant,model,time,input_tokens,output_tokens";
  gpumeter.run(["import", "tokens", "-"], `${header}\n<b>1</b>,acme,llama,2026-01-05T00:00Z,70,0`);
  const page = await open(t, gpumeter.link("--page", "/changes"));
  await complete(page, "Retract an event", { "Event ID": "<b>1</b>", Reason: "mistyped" });
  await shows(page, "retracted event <b>1</b>");
  assert.deepEqual(gpumeter.rows("events", "list"), []);

  await complete(page.getByRole("row", { name: "retracted event" }), "Undo", {
    Reason: "it was right",
  });
  await shows(page, "Undone");
  assert.equal(gpumeter.rows("events", "list").length, 1);
});
