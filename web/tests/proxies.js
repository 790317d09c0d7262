/** The example of examples/sign-on, on a real nginx with TLS. */

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { chmodSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Gpumeter, ROOT, start } from "./support.js";

export const SECRET = "5ecre7".repeat(6);

/** The text of an example, with each key replaced by its value. */
export function example(name, replacements) {
  let text = readFileSync(join(ROOT, "examples/sign-on", name), "utf8");
  for (const [from, to] of Object.entries(replacements)) {
    assert.ok(text.includes(from), `${name} has no ${from}`);
    text = text.replaceAll(from, to);
  }
  return text;
}

/** Gives the port that the system chose. The server stops when the test ends. */
export async function listen(test, answer) {
  const server = createServer(answer).listen(0, "127.0.0.1");
  await once(server, "listening");
  test.after(() => (server.closeAllConnections(), server.close()));
  return server.address().port;
}

/** nginx cannot choose a port. It starts its workers only once it has this one. */
async function freePort() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address();
  await once(server.close(), "close");
  return port;
}

async function startNginx(test, folder, site) {
  const key = "-newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -keyout key.pem";
  const request = `req -x509 ${key} -out cert.pem -subj /CN=test -addext subjectAltName=IP:127.0.0.1`;
  execFileSync("openssl", request.split(" "), { cwd: folder, stdio: "pipe" });
  const paths = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"].map(
    (kind) => `${kind}_temp_path ${join(folder, kind)};`,
  );
  const file = join(folder, "nginx.conf");
  writeFileSync(
    file,
    `pid nginx.pid; daemon off; error_log stderr notice; events {}
     http { access_log off; ${paths.join(" ")}\n${site} }`,
  );
  const command = ["/usr/sbin/nginx", "-p", folder, "-c", file, "-e", "stderr"];
  await start(test, command, /start worker process \d/, "stderr");
}

/** Starts gpumeter and nginx. In between, `startProxy` starts the sign-on proxy, and gives its
 * address as nginx writes one. Admins are in the group ops, and viewers in finance. */
export async function startSite(test, startProxy) {
  const folder = mkdtempSync(join(tmpdir(), "gpumeter-"));
  chmodSync(folder, 0o755); // for nginx's workers
  const port = await freePort();
  const origin = `https://127.0.0.1:${port}`;
  const gpumeter = new Gpumeter(join(folder, "store"));
  gpumeter.run(["init", "--console-url", `${origin}/meter/`]);
  writeFileSync(join(folder, "secret"), `${SECRET}\n`);
  const groups = ["--admin-groups", "ops", "--viewer-groups", "finance"];
  await gpumeter.listen(test, 0, "--sign-on-secret-file", join(folder, "secret"), ...groups);
  const site = example("nginx.conf", {
    "listen 443": `listen 127.0.0.1:${port}`,
    "/etc/gpumeter": folder,
    "http://127.0.0.1:8480": gpumeter.url,
    "127.0.0.1:4180": await startProxy({ gpumeter, origin, folder }),
  });
  await startNginx(test, folder, site);
  test.after(() => rmSync(folder, { recursive: true }));
  return { gpumeter, origin, certificate: join(folder, "cert.pem") };
}
