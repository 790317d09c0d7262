/** A tenant answers a question by a link and in the portal. The SMTP server is real. */

import assert from "node:assert/strict";
import { mailServer } from "./mail.js";
import {
  button,
  complete,
  fact,
  go,
  Gpumeter,
  inspect,
  onBothScreens,
  open,
  settled,
  shows,
  words,
} from "./support.js";

const KEY = "production-gateway-key-with-a-long-name-0123456789abcdef";

onBothScreens("a tenant says that a surge is its own, and then stops it", async (t, screen) => {
  const gpumeter = await Gpumeter.serve(t, "--detect-seconds", "0");
  gpumeter.run(["settings", "set", "console_url", gpumeter.url]);
  gpumeter.prices("input_tokens,*,1");
  gpumeter.run(
    ["tenants", "load", "-"],
    "tenant,email,language,exposure_limit",
    `acme,ada@x.example,${screen.locale ? "zh" : "en"},100`,
  );
  const nextEmail = await mailServer(t, gpumeter);
  const sent = await fetch(`${gpumeter.url}/api/v1/events`, {
    method: "POST",
    headers: {
      Authorization: `Bearer ${gpumeter.run(["credentials", "create", "--role", "events"])}`,
      "Content-Type": "application/json",
    },
    body: JSON.stringify({
      specversion: "1.0",
      id: "1",
      source: "gateway",
      type: "request",
      subject: "acme",
      data: { model: "llama", input_tokens: 60_000_000, api_key: KEY },
    }),
  });
  assert.equal(sent.status, 204);
  gpumeter.run(["detect"]);
  const [mine] = (await nextEmail()).text.match(/http\S+#\/answer\/\S+/g);
  const answer = () => gpumeter.rows("questions", "list")[0].answer;

  const portal = await open(t, gpumeter.link("--tenant", "acme"), screen);
  const banner = portal.locator(".question");
  await shows(banner, [`${KEY} has spent $60.00 more`, "比预期多 $60.00"]);
  await inspect(portal, "portal-question");

  // The page takes the tenant's language, and not the browser's.
  const page = await open(t, mine, { ...screen, locale: "en-US" });
  page.isChinese = portal.isChinese;
  await shows(page, ["for a 7-day period", "继续 7 天"]);
  await inspect(page, "answer-link");
  assert.equal(answer(), null);
  await button(page, "This is mine").click();
  await shows(page, "Your answer is recorded.");
  assert.equal(answer(), "mine");
  await page.reload();
  await shows(page, ["This link has been used", "此链接已使用"]);
  assert.deepEqual(await page.context().cookies(), []);

  await go(portal, "/balance");
  await portal.reload();
  await settled(portal);
  await shows(banner, ["this usage is expected until", "视为预期用量"]);
  await complete(banner, "Stop it");
  await banner.waitFor({ state: "detached" });
  await complete(portal, "Lower the limit", { Amount: "40" });
  await shows(fact(portal, "Exposure limit"), ["$40.00", "$40.00"]);
  await inspect(portal, "portal-exposure-limit");

  const operator = await open(t, gpumeter.link("--page", "/findings/1"), screen);
  await shows(fact(operator, "Answer"), "Stop it");
  await shows(operator, ["the tenant has no phone number", "该租户没有电话号码"]);
  await inspect(operator, "finding-question");
  await complete(operator, "This is mine");
  await shows(fact(operator, "Answer"), "This is mine");
  assert.ok(
    (await fact(operator, "Answered").innerText()).includes(
      words(operator, ["Recorded by an operator", "由运营人员记录"]),
    ),
  );
});
