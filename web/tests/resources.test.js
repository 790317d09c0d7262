import assert from "node:assert/strict";
import {
  complete,
  button,
  fill,
  go,
  Gpumeter,
  inspect,
  label,
  onBothScreens,
  open,
  shows,
} from "./support.js";

onBothScreens("a split and a monthly price keep their terms when changed", async (t, screen) => {
  const gpumeter = await Gpumeter.serve(t);
  gpumeter.run(["owners", "load", "-"], "owner,tenant,share\nlab,nih,33.33\nlab,nsf,66.67");
  gpumeter.run(["prices", "load", "-"], "meter,sku,price,per\nstorage,*,0.10,month");
  const page = await open(t, gpumeter.link("--page", "/owners"), screen);
  const row = page.getByRole("row", { name: /nsf/ });
  await shows(row, "66.67%");
  await button(row, "Change").click();
  const share = page.getByLabel(label(page, "Its share (%)"));
  assert.equal(await share.inputValue(), "33.33");
  await share.fill("40");
  await fill(page, { "Share (%)": "60" });
  await inspect(page, "split");
  await button(page.getByRole("dialog"), "Change").click();
  await shows(row, "60%");
  await shows(page.getByRole("row", { name: /nih/ }), "40%");

  await go(page, "/prices");
  await complete(page, "Change the price", { Price: "0.12", From: "2190-12" });
  await shows(page, "0.12");
  assert.deepEqual(
    gpumeter.rows("prices", "list").map(({ price, per }) => `${price} ${per}`),
    ["0.10 GiB-month", "0.12 GiB-month"],
  );
});
