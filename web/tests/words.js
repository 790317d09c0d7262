/** Tests name things in English. This gives what a page in Chinese shows in their place. */

import { Buffer } from "node:buffer";
import { fileURLToPath } from "node:url";
import { buildSync } from "esbuild";

const [bundle] = buildSync({
  stdin: {
    contents: ["chinese", "labels", "terms"].map((name) => `export * from "./${name}";`).join(""),
    resolveDir: fileURLToPath(new URL("../src/words", import.meta.url)),
  },
  bundle: true,
  format: "esm",
  write: false,
}).outputFiles;

export const { CHINESE, COMMANDS, PARAMETERS, TERMS } = await import(
  `data:text/javascript;base64,${Buffer.from(bundle.contents).toString("base64")}`
);

const PAIRS = [
  ...Object.entries(CHINESE),
  ...Object.values(COMMANDS),
  ...Object.values(PARAMETERS),
  ...TERMS.values(),
];

/** Every translation of the text, or the text itself if it has none, as a tenant's name has not. */
export function chineseOf(english) {
  const found = PAIRS.filter(([each]) => each === english).map(([, chinese]) => chinese);
  return found.length > 0 ? found : [english];
}
