/** Budgets and frozen API keys in the portal, and the credit for a leak in the console. */

import assert from "node:assert/strict";
import {
  button,
  complete,
  follow,
  Gpumeter,
  inspect,
  onBothScreens,
  open,
  shows,
} from "./support.js";

onBothScreens("a tenant limits its keys, and an operator credits a leak", async (t, screen) => {
  const gpumeter = await Gpumeter.serve(t, "--detect-seconds", "0");
  gpumeter.prices("input_tokens,*,1");
  gpumeter.run(["tenants", "load", "-"], "tenant,exposure_limit", "acme,100");
  const sent = await globalThis.fetch(`${gpumeter.url}/api/v1/events`, {
    method: "POST",
    headers: {
      Authorization: `Bearer ${gpumeter.run(["credentials", "create", "--role", "events"])}`,
      "Content-Type": "application/json",
    },
    body: JSON.stringify(
      Object.entries({ website: 6e6, batch: 240e6 }).map(([key, tokens]) => ({
        specversion: "1.0",
        id: key,
        source: "gateway",
        type: "request",
        subject: "acme",
        data: { model: "llama", input_tokens: tokens, api_key: key },
      })),
    ),
  });
  assert.equal(sent.status, 204);
  gpumeter.run(["detect"]);
  const causes = () => gpumeter.rows("api-keys", "list").map((key) => key.cause);

  const portal = await open(t, gpumeter.link("--tenant", "acme"), screen);
  await follow(portal, "Limits");
  await complete(portal, "Set a budget", {
    "Applies to": "api_key=website",
    Window: "day",
    Amount: "5",
  });
  await shows(portal, ["It has spent its budget", "预算已用完"]);
  await shows(portal, ["It seems to have leaked", "疑似泄露"]);
  assert.equal(await button(portal, "Unfreeze the key").count(), 0);
  await inspect(portal, "portal-limits");
  await complete(portal, "Remove");
  await complete(portal, "Freeze a key", { "API key": "website", Reason: "lost" });
  assert.deepEqual(causes(), ["leak", "tenant"]);
  await complete(portal, "Unfreeze the key");
  assert.deepEqual(causes(), ["leak"]);

  gpumeter.run(["findings", "resolve", "1", "--as", "confirmed", "--reason", "it leaked"]);
  const operator = await open(t, gpumeter.link("--page", "/findings/1"), screen);
  await shows(operator, ["The API key batch is frozen.", "API 密钥 batch 已被冻结。"]);
  await shows(operator, ["other API keys of acme still work", "acme 的其他 API 密钥仍可使用"]);
  assert.equal(await operator.getByText(/acme (is frozen|已被冻结)/).count(), 0);
  await complete(operator, "Credit the leak", { Percentage: "75", Reason: "Leaked key" });
  await shows(operator, ["$180.00", "$180.00"]);
  await inspect(operator, "finding-credit");
  assert.equal(gpumeter.rows("adjustments", "list")[0].amount, "-180.00");
});
