import { spawn } from "node:child_process";
import { join } from "node:path";
import { env } from "node:process";
import { createInterface } from "node:readline";
import { ROOT } from "./support.js";

/** Adds a channel, and gives a function that waits for the next email. */
export async function mailServer(t, gpumeter) {
  const server = spawn(env.PYTHON ?? "python3", [join(ROOT, "web/tests/mail_server.py")], {
    stdio: ["ignore", "pipe", "inherit"],
  });
  t.after(() => server.kill());
  const lines = createInterface(server.stdout)[Symbol.asyncIterator]();
  const next = async () => JSON.parse((await lines.next()).value);
  gpumeter.run([
    "notify",
    "add",
    "mail",
    "--kind",
    "smtp",
    "--no-tls",
    "--sender",
    "billing@example.com",
    "--url",
    `smtp://127.0.0.1:${await next()}`,
  ]);
  return next;
}
