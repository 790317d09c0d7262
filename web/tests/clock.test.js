/** A server that does not trust its clock. */

import assert from "node:assert/strict";
import test from "node:test";
import { act, Gpumeter, open, shows } from "./support.js";

test("an admin confirms the clock of a server that starts a month later", async (t) => {
  const gpumeter = await Gpumeter.serve(t);
  await gpumeter.stop();
  gpumeter.setClock(new Date(Date.now() + 30 * 86_400_000).toISOString());
  await gpumeter.listen(t, 0);
  const page = await open(t, gpumeter.link("--page", "/findings/1"));
  await act(page, "Trust the server's clock");
  await shows(page, "The time is confirmed");
  assert.deepEqual(gpumeter.rows("findings", "list"), []);
});
