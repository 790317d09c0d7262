/** The real agent, on simulated GPUs and the clock of tests/tools/virtual_clock.c. */

import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { env } from "node:process";
import { setTimeout as pause } from "node:timers/promises";
import { BUILD } from "./support.js";

export const AGENT = join(BUILD, "gpumeter-agent");

/** Adds the node, and runs its agent from one instant to another, on a host with these files. The
 * agent then waits. Gives its flags, and a function that sends it a signal and gives how it ended. */
export async function runAgent(test, gpumeter, node, files, [startMs, endMs]) {
  const root = mkdtempSync(join(tmpdir(), "gpumeter-node-"));
  const clock = new BigInt64Array([BigInt(startMs), BigInt(endMs), 0n]);
  for (const [name, content] of Object.entries({ ...files, clock })) {
    mkdirSync(dirname(join(root, name)), { recursive: true });
    writeFileSync(join(root, name), content);
  }
  const flags = ["--node", node, "--state-dir", join(root, "state"), "--host-root", root];
  const key = execFileSync(AGENT, [...flags, "key"], { encoding: "utf8", stdio: "pipe" });
  gpumeter.run(["nodes", "add", ...key.trim().split(/\s+/)]);
  const agent = spawn(AGENT, [...flags, "run", "--server", gpumeter.url], {
    stdio: "ignore",
    env: {
      ...env,
      LD_LIBRARY_PATH: join(BUILD, "simulated"),
      SIMULATED_GPUS: join(root, "gpus"),
      LD_PRELOAD: join(BUILD, "tests/libvirtual_clock.so"),
      VIRTUAL_CLOCK: join(root, "clock"),
    },
  });
  const ended = once(agent, "exit");
  const stop = (signal) => (agent.kill(signal), ended);
  test.after(async () => {
    await stop("SIGKILL");
    rmSync(root, { recursive: true });
  });
  const waitingAtMs = () => Number(readFileSync(join(root, "clock")).readBigInt64LE(16));
  while (agent.exitCode === null && waitingAtMs() !== endMs) await pause(10);
  return { flags, stop };
}
