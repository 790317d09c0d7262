import assert from "node:assert/strict";
import { isDeepStrictEqual } from "node:util";
import {
  button,
  cells,
  complete,
  follow,
  go,
  Gpumeter,
  inspect,
  label,
  onBothScreens,
  open,
  shows,
  until,
  words,
} from "./support.js";

const NOW = "2026-03-20T12:00Z";

/** In March, vision costs $6 + $2 + $3 of tokens, speech $10 + $5 of tokens, and $2 has no project. */
async function lab(t) {
  const gpumeter = await Gpumeter.serveAt(t, NOW);
  gpumeter.prices("card_time,*,2", "input_tokens,*,1");
  gpumeter.run(
    ["import", "jobs", "-"],
    "id,tenant,gpu_model,gpus,start,end,project,user",
    "v1,lab,H100,1,2026-03-05T00:00Z,2026-03-05T03:00Z,vision,ann",
    'v2,lab,H100,1,2026-03-06T00:00Z,2026-03-06T01:00Z,vision,"<b>Lee, 5%"',
    "s1,lab,H100,1,2026-03-06T00:00Z,2026-03-06T05:00Z,speech,ann",
    "n1,lab,H100,1,2026-03-07T00:00Z,2026-03-07T01:00Z,,",
  );
  gpumeter.run(
    ["import", "tokens", "-"],
    "id,tenant,model,time,input_tokens,output_tokens,project,api_key",
    "a,lab,m,2026-03-05,3000000,0,vision,web",
    "b,lab,m,2026-03-05,5000000,0,speech,web",
  );
  return gpumeter;
}

const field = (page, name) => page.getByLabel(label(page, name));

/** Waits until the first and last cells of the rows are these. */
function showsRows(within, expected) {
  const ends = async () =>
    (await cells(within)).map((row) => [row[0], row.at(-1).replace("US$", "$")]);
  return until(async () => isDeepStrictEqual(await ends(), expected)).catch(async () =>
    assert.deepEqual(await ends(), expected),
  );
}

const costs = (page) =>
  page.locator(".panel", { has: page.getByRole("heading", { name: label(page, "Cost") }) });

onBothScreens(
  "an operator groups and filters by labels, and gives them in forms",
  async (t, screen) => {
    const gpumeter = await lab(t);
    const page = await open(t, gpumeter.link(), screen);
    await page.clock.setFixedTime(NOW);
    await go(page, "/tenants/lab");
    await field(page, "Group by label").fill("Project");
    await showsRows(costs(page), [
      ["speech", "$15.00"],
      ["vision", "$11.00"],
      [words(page, "No label"), "$2.00"],
    ]);
    await shows(page.locator(".u-legend"), /speech/);
    await inspect(page, "by-project");

    await go(page, "/tenants/lab/sessions");
    await field(page, "With label (name=value)").focus();
    const suggestion = await page.locator("datalist option[value*=Lee]").getAttribute("value");
    await field(page, "With label (name=value)").fill(suggestion);
    await showsRows(page, [["v2\nproject=vision · user=<b>Lee, 5%", "$2.00"]]);

    await go(page, "/prices");
    await complete(page, "Add a price", { SKU: "*", Price: "4", Labels: "qos=high" });
    const row = page.getByRole("row", { name: /qos=high/ });
    await complete(row, "Change the price", { Price: "5", From: "2026-05" });
    await shows(page, /5\.00/);
    await complete(row.filter({ hasText: "4.00" }), "End the price");
    await until(() => gpumeter.rows("prices", "list").some(({ status }) => status === "ended"));
    assert.deepEqual(
      gpumeter
        .rows("prices", "list")
        .filter(({ meter }) => meter === "card_time")
        .map(({ price, labels, status }) => [price, labels, status]),
      [
        ["2.00", null, "in_force"],
        ["4.00", "qos=high", "ended"],
        ["5.00", "qos=high", "upcoming"],
      ],
    );

    await go(page, "/leases");
    await complete(page, "Open a lease", {
      ID: "r",
      "Tenant ID": "new",
      GPUs: "1",
      Labels: "user=kim,qos=x",
    });
    await shows(page, /qos=x · user=kim/);
    await go(page, "/tenants/lab");
    await complete(page, "Edit", { Labels: "department=physics" });
    await until(() => gpumeter.rows("tenants", "list")[0].labels === "department=physics");
    await go(page, "/tenants?label=department%3Dphysics");
    assert.deepEqual(
      (await cells(page)).map(([name]) => name),
      ["lab"],
    );
  },
);

onBothScreens("a login for one project sees that project and nothing else", async (t, screen) => {
  const gpumeter = await lab(t);
  const admin = await open(t, gpumeter.link("--page", "/tenants/lab"), screen);
  await button(admin, "Create a portal link").click();
  await field(admin, "Only this project").fill("vision");
  await button(admin.getByRole("dialog"), "Create a portal link").click();
  const page = await open(t, await admin.locator("dialog pre").innerText(), screen);
  const refused = [];
  page.on("response", (reply) => reply.status() < 400 || refused.push(reply.url()));
  await page.clock.setFixedTime(NOW);
  await page.reload();

  await showsRows(costs(page), [[words(page, "Usage"), "$11.00"]]);
  assert.deepEqual(
    await page.locator(".menu a").allInnerTexts(),
    ["Usage", "Sessions", "Tokens"].map((name) => words(page, name)),
  );
  await shows(page.locator(".who"), /lab · vision/);
  await inspect(page, "project");
  await follow(page, "Sessions");
  assert.doesNotMatch(await page.locator("main").innerText(), /s1|n1|speech/);
  await follow(page, /^v1$/);
  await shows(page, /6\.00/);
  await follow(page, "Tokens");
  await showsRows(page, [["m", "$3.00"]]);
  await follow(page, /^web$/);
  assert.deepEqual(
    (await cells(page)).map(([name]) => name.split("\n")[0]),
    ["a"],
  );
  await go(page, "/balance");
  await shows(page, "There is no such page.");
  assert.deepEqual(refused, []);
});
