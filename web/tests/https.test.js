/** Logging in over HTTPS, behind a real nginx and under a path. A stand-in takes the place of
 * oauth2-proxy here. `make test-sign-on` has the real one. */

import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { execFile } from "node:child_process";
import { request } from "node:http";
import { join } from "node:path";
import test from "node:test";
import { promisify } from "node:util";
import { listen, SECRET, startSite } from "./proxies.js";
import {
  act,
  BUILD,
  button,
  complete,
  follow,
  go,
  inspect,
  open,
  PHONE,
  shows,
} from "./support.js";

/** It passes on every request as one of `person`, until that person signs out. */
function standIn(person, upstream) {
  return (incoming, reply) => {
    if (incoming.url === "/staff/oauth2/sign_out") person.email = null;
    if (!person.email) return reply.writeHead(401, { "Content-Type": "text/html" }).end("Sign in");
    const headers = {
      ...incoming.headers,
      authorization: `Basic ${Buffer.from(`id:${SECRET}`).toString("base64")}`,
      "x-forwarded-email": person.email,
      "x-forwarded-groups": person.groups,
    };
    const onward = request(
      upstream + incoming.url,
      { method: incoming.method, headers },
      (answer) => answer.pipe(reply.writeHead(answer.statusCode, answer.headers)),
    );
    incoming.pipe(onward.on("error", () => reply.destroy()));
  };
}

test("behind nginx with TLS", async (site) => {
  const person = {};
  const { gpumeter, origin, certificate } = await startSite(
    site,
    async (started) => `127.0.0.1:${await listen(site, standIn(person, started.gpumeter.url))}`,
  );
  gpumeter.run(["tenants", "load", "-"], "tenant", "acme");

  for (const screen of [{}, { locale: "zh-CN", viewport: PHONE }]) {
    const options = { ...screen, ignoreHTTPSErrors: true };
    const language = screen.locale ?? "en";

    await site.test(`a link gives a Secure cookie for its path, in ${language}`, async (t) => {
      const page = await open(t, gpumeter.run(["login", "--tenant", "acme"]), {
        ...options,
        extraHTTPHeaders: { "X-Forwarded-Email": "ada@example.com", "X-Forwarded-Groups": "ops" },
      });
      assert.equal(page.url(), `${origin}/meter/#/`);
      const [{ secure, httpOnly, path }] = await page.context().cookies();
      assert.deepEqual([secure, httpOnly, path], [true, true, "/meter/"]);
      await page.reload();
      assert.equal(await page.locator(".who").innerText(), "acme");
      await button(page, "Log out").click();
      await button(page, "Log in").waitFor();
      assert.deepEqual(await page.context().cookies(), []);
    });

    await site.test(`staff sign on, with the role of their groups, in ${language}`, async (t) => {
      Object.assign(person, { email: "ada@example.com", groups: "staff,ops" });
      const page = await open(t, `${origin}/staff/`, options);
      await shows(page.locator(".who"), "ada@example.com");
      await complete(page, "Set the address", { Address: `1 Main Street, ${language}` });
      assert.equal(gpumeter.rows("audit", "list").at(-1).actor, "sso:ada@example.com");

      await act(page, "Invite a node");
      const commands = await page.getByRole("dialog").locator("pre").innerText();
      await promisify(execFile)(join(BUILD, "gpumeter-agent"), [
        ...["--node", language, "--state-dir", `${gpumeter.command[2]}-${language}`],
        ...`${/gpumeter-agent (enrol .*)/.exec(commands)[1]} --ca-file ${certificate}`.split(" "),
      ]);
      await button(page.getByRole("dialog"), "Close").click();

      person.groups = "finance";
      await act(page, "Set the name", { Name: "Not allowed" });
      await shows(page.locator(".who"), "Viewer");
      await shows(page, "An admin can take these steps.");
      person.groups = "staff";
      await go(page, "/nodes");
      await shows(page, ["none of your groups (staff)", "你所在的组（staff）"]);
      await inspect(page, "sign-on-refused");
      await follow(page, "Log out");
      await shows(page, "Sign in");
    });
  }
});
