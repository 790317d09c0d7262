/** Compares the operations that the server declares with those that the console uses. */

import assert from "node:assert/strict";
import { join } from "node:path";
import test from "node:test";
import { build } from "esbuild";
import { Gpumeter, ROOT } from "./support.js";
import { COMMANDS, PARAMETERS } from "./words.js";

const SET_BY_THE_CONSOLE = [
  "format",
  "limit",
  "after",
  "dry-run",
  "approve",
  "sort",
  "where",
  "count",
  "bom",
];

/** The commands that the pages request. Bundling drops all code that no view leads to. */
async function commandsInPages() {
  const { outputFiles } = await build({
    entryPoints: [join(ROOT, "web/src/main.tsx")],
    bundle: true,
    packages: "external",
    format: "esm",
    write: false,
  });
  const uses = outputFiles[0].text.matchAll(/(?:\bof: |\b(?:route|post|url)\d*\(\s*)([^,)}\n]+)/g);
  return new Set(
    [...uses].flatMap(([, use]) =>
      use.split('"').filter((text, index) => index % 2 && /^[a-z]/.test(text)),
    ),
  );
}

test("every operation", async (t) => {
  const gpumeter = await Gpumeter.serve(t);
  const credential = gpumeter.run(["credentials", "create", "--role", "admin"]);
  const reply = await globalThis.fetch(`${gpumeter.url}/api/v1/operations`, {
    headers: { Authorization: `Bearer ${credential}` },
  });
  const operations = (await reply.json()).data;
  const used = await commandsInPages();

  await t.test("is on a page, unless it is declared to have none", () => {
    const wrong = operations.filter(
      ({ command, has_no_page }) => used.has(command) === has_no_page,
    );
    assert.deepEqual(
      wrong.map(({ command }) => command),
      [],
    );
  });

  await t.test("that a page names exists", () => {
    const declared = operations.map(({ command }) => command);
    assert.deepEqual(
      [...used].filter((command) => !declared.includes(command)),
      [],
    );
  });

  await t.test("with a form has a label in both languages, and so has each field", () => {
    const unlabelled = operations
      .filter(({ method, has_no_page }) => method === "POST" && !has_no_page)
      .flatMap(({ command, parameters, row = [] }) => [
        ...(COMMANDS[command] ? [] : [command]),
        ...[...parameters, ...row]
          .filter(({ name }) => !SET_BY_THE_CONSOLE.includes(name) && !PARAMETERS[name])
          .map(({ name }) => `${command} ${name}`)
          .filter((name) => !PARAMETERS[name]),
      ]);
    assert.deepEqual(unlabelled, []);
  });
});
