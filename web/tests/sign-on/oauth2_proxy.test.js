/** Both files of examples/sign-on, on the real nginx and the real oauth2-proxy. */

import assert from "node:assert/strict";
import { existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { env } from "node:process";
import test from "node:test";
import { example, SECRET, startSite } from "../proxies.js";
import { button, complete, follow, open, shows, start, until } from "../support.js";
import { startProvider } from "./provider.js";

async function startOauth2Proxy(t, provider, { gpumeter, origin, folder }) {
  const [socket, file] = [join(folder, "proxy.socket"), join(folder, "oauth2-proxy.cfg")];
  const replacements = {
    "127.0.0.1:4180": `unix://${socket},mode=0777`,
    "http://127.0.0.1:8480": gpumeter.url,
    "https://id.example.com": provider,
    "https://example.com": origin,
    'cookie_refresh = "1m"': 'cookie_refresh = "1s"',
  };
  writeFileSync(file, example("oauth2-proxy.cfg", replacements));
  const secrets = [
    "OAUTH2_PROXY_CLIENT_SECRET=client",
    `OAUTH2_PROXY_COOKIE_SECRET=${"c0".repeat(16)}`,
    `OAUTH2_PROXY_BASIC_AUTH_PASSWORD=${SECRET}`,
  ];
  await start(
    t,
    ["env", ...secrets, env.OAUTH2_PROXY, "--config", file],
    /Cookie settings/,
    "stdout",
  );
  await until(() => existsSync(socket));
  return `unix:${socket}:`;
}

test("staff sign in through oauth2-proxy", async (t) => {
  // With this many groups, the session no longer fits in one cookie.
  const others = Array.from({ length: 150 }, (_, index) => `team-${Math.sin(index)}`);
  const person = { email: "ada@example.com", groups: [...others, "ops"] };
  const provider = await startProvider(t, person);
  const { gpumeter, origin } = await startSite(t, (site) => startOauth2Proxy(t, provider, site));
  const page = await open(t, `${origin}/staff/#/invoices`, { ignoreHTTPSErrors: true }, [provider]);
  const signIn = () => page.getByRole("button", { name: /^Sign in/ }).click();
  const ask = (path, options) =>
    page.evaluate(
      async (request) => {
        const reply = await fetch(...request);
        return { status: reply.status, ...(await reply.json()) };
      },
      [`${origin}${path}`, options],
    );

  await signIn();
  await shows(page, "ada@example.com · Admin");
  assert.equal(page.url(), `${origin}/staff/#/invoices`);
  assert.ok((await page.context().cookies()).length > 1);
  await follow(page, "Overview");
  await complete(page, "Set the name", { Name: "Example Cloud" });
  assert.equal(gpumeter.rows("audit", "list").at(-1).actor, "sso:ada@example.com");
  const unproven = await ask("/staff/api/v1/reconciliations", { method: "POST" });
  assert.match(unproven.detail, /Gpumeter-Csrf/);

  const headers = { "X-Forwarded-Email": "bo@example.com", "X-Forwarded-Groups": "ops" };
  assert.equal((await ask("/meter/api/v1/login", { headers })).status, 401);
  const Authorization = `Bearer ${gpumeter.run(["credentials", "create", "--role", "viewer"])}`;
  assert.equal((await ask("/meter/api/v1/login", { headers: { Authorization } })).role, "viewer");

  // The provider changes the groups, and oauth2-proxy notices when it refreshes the session.
  const login = () => ask("/staff/api/v1/login", { headers });
  person.groups = ["finance"];
  await until(async () => (await login()).role === "viewer");
  assert.equal((await login()).user, "ada@example.com");
  person.groups = ["staff"];
  await until(async () => (await login()).status === 403);
  await page.reload();
  await shows(page, "none of your groups (staff)");
  await page.getByRole("link", { name: "Log out" }).click();

  Object.assign(person, { email: "cy@example.com", groups: ["finance"] });
  await signIn();
  await shows(page, "cy@example.com · Viewer");
  await button(page, "Log out").click();
  await page.getByRole("button", { name: /^Sign in/ }).waitFor();
  assert.equal((await ask("/staff/api/v1/login")).status, 401);

  // A session that ends under an open page leads back to the proxy's page.
  await signIn();
  await shows(page, "cy@example.com · Viewer");
  await page.context().clearCookies();
  await page.getByRole("button", { name: /^Sign in/ }).waitFor();
});
