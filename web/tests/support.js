/** Drives the built program and Chromium as a user would. */

import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { execFileSync, spawn, spawnSync } from "node:child_process";
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { existsSync, mkdtempSync, readFileSync, renameSync, rmSync, symlinkSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, dirname, join, resolve } from "node:path";
import { env } from "node:process";
import { createInterface } from "node:readline";
import { after, test as testCase } from "node:test";
import { setTimeout } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import axe from "axe-core";
import { chromium } from "playwright-core";
import { chineseOf } from "./words.js";

export const ROOT = fileURLToPath(new URL("../..", import.meta.url));
export const BUILD = resolve(ROOT, env.GPUMETER_BUILD ?? "build");
export const PHONE = { width: 360, height: 740 };

const browser = await chromium.launch({
  executablePath:
    env.CHROMIUM ??
    // The shell has no windows of its own to draw, and takes less than half the time.
    ["chromium-headless-shell", "chromium"]
      .flatMap((name) => env.PATH.split(delimiter).map((folder) => join(folder, name)))
      .find(existsSync),
  args: [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
  ],
});
after(() => browser.close());

/** Gives the lines up to the one that matches. The program is stopped when the test ends. */
export async function start(test, [program, ...rest], lastLine, stream) {
  const child = spawn(program, rest, { stdio: ["ignore", "pipe", "pipe"] });
  const ended = once(child, "exit");
  const stop = () => (child.kill(), ended);
  test.after(stop);
  const lines = [];
  for await (const line of createInterface(child[stream])) {
    lines.push(line);
    if (lastLine.test(line)) return { text: lines.join("\n"), stop };
  }
  assert.fail(lines.join("\n"));
}

/** For what no page shows. */
export async function until(condition) {
  for (const deadline = Date.now() + 20_000; !(await condition()); await setTimeout(200))
    assert.ok(Date.now() < deadline, `It never came about that ${condition}`);
}

/** Gives its URL. It goes away with its server, at the end of the run. */
function newDatabase(serverUrl) {
  const name = `console_${randomBytes(8).toString("hex")}`;
  execFileSync("psql", [serverUrl, "--command", `CREATE DATABASE ${name}`]);
  return `${serverUrl}&dbname=${name}`;
}

export class Gpumeter {
  constructor(store) {
    this.folder = dirname(store);
    this.command = [join(BUILD, "gpumeter"), "--store", store];
  }

  /** A new store, with a server on it. */
  static serve(test, ...settings) {
    return Gpumeter.serveAt(test, null, ...settings);
  }

  /** The same, with the clock set to this instant. */
  static async serveAt(test, instant, ...settings) {
    const folder = mkdtempSync(join(tmpdir(), "gpumeter-"));
    const product = new Gpumeter(
      test.postgres ? newDatabase(test.postgres) : join(folder, "store"),
    );
    product.folder = folder;
    if (instant) product.setClock(instant);
    product.run(["init", ...settings]);
    await product.listen(test, 0);
    test.after(() => rmSync(folder, { recursive: true }));
    return product;
  }

  /** From now on, commands and servers take the date from here. Time passes at its usual rate. */
  setClock(instant) {
    const link = join(this.folder, "clock");
    symlinkSync(String(Math.round((Date.parse(instant) - Date.now()) / 1000)), `${link}.new`);
    renameSync(`${link}.new`, link);
    if (this.command[0] !== "env")
      this.command.unshift(
        "env",
        `LD_PRELOAD=${join(BUILD, "tests/libshifted_clock.so")}`,
        `CLOCK_SHIFT_LINK=${link}`,
        "ASAN_OPTIONS=verify_asan_link_order=0",
      );
  }

  async listen(test, port, ...flags) {
    const command = [...this.command, "serve", "--listen", `127.0.0.1:${port}`, ...flags];
    const { text, stop } = await start(test, command, /listening/, "stderr");
    Object.assign(this, { url: /http:\S+/.exec(text)[0], stop });
  }

  run(command, ...lines) {
    const [program, ...rest] = [...this.command, ...command];
    const done = spawnSync(program, rest, { input: lines.join("\n"), encoding: "utf8" });
    assert.ok([0, 3].includes(done.status), done.stderr);
    return done.stdout.trim();
  }

  rows(...command) {
    return JSON.parse(this.run([...command, "--format", "json"])).data;
  }

  jobs(...lines) {
    this.run(["import", "jobs", "-"], "id,tenant,gpu_model,gpus,start,end", ...lines);
  }

  prices(...lines) {
    this.run(["prices", "load", "-"], "meter,sku,price", ...lines);
  }

  /** For damage that no command can do. */
  sql(query) {
    const store = this.command.at(-1);
    const sqlite = "import sqlite3, sys; sqlite3.connect(sys.argv[1]).executescript(sys.argv[2])";
    if (store.startsWith("postgres")) execFileSync("psql", [store, "--command", query]);
    else execFileSync(env.PYTHON ?? "python3", ["-c", sqlite, join(store, "gpumeter.db"), query]);
  }

  link(...flags) {
    return this.run(["login", "--url", this.url, ...flags]);
  }
}

/** The test fails on any exception, alert, breach of the CSP or request to another server. */
export async function open(test, url, options = {}, otherSites = []) {
  const context = await browser.newContext({
    viewport: { width: 1280, height: 800 },
    locale: "en-US",
    timezoneId: "UTC",
    ...options,
  });
  context.setDefaultTimeout(Number(env.GPUMETER_WAIT_MS ?? 20_000));
  const page = await context.newPage();
  const faults = [];
  page.on("pageerror", (error) => faults.push(error.message));
  page.on("dialog", (dialog) => (faults.push(`a dialog: ${dialog.message()}`), dialog.dismiss()));
  page.on("console", (message) => {
    const isRefusal = message.text().startsWith("Failed to load resource");
    if (message.type() === "error" && !isRefusal) faults.push(message.text());
  });
  page.on("request", (request) => {
    const isKnown = (site) => new URL(site).origin === new URL(request.url()).origin;
    if (![url, ...otherSites].some(isKnown)) faults.push(request.url());
  });
  test.after(async () => {
    await context.close();
    assert.deepEqual(faults, []);
  });
  page.isChinese = options.locale === "zh-CN";
  await page.goto(url);
  await settled(page);
  return page;
}

/** All of these screens or, with SCREENS=one, the one that the test's name picks. */
export function screensOf(name, screens) {
  const all = Object.entries(screens);
  return env.SCREENS === "one" ? [all[name.length % all.length]] : all;
}

/** Runs a test on a desktop in English, and on a phone in Chinese. The body gets the test, and the
 * options to pass to open(). The second run has its store on PostgreSQL, if there is a server. */
export function onBothScreens(name, body) {
  const screens = {
    "a desktop in English": [{}],
    "a phone in Chinese": [{ locale: "zh-CN", viewport: PHONE }, env.GPUMETER_POSTGRES],
  };
  for (const [screen, [options, postgres]] of screensOf(name, screens))
    testCase(`${name}, on ${screen}`, (test) => body(Object.assign(test, { postgres }), options));
}

const pageOf = (within) => within.page?.() ?? within;

/** Takes an English label of the console, or a pair [English, Chinese] for any other text. */
export function words(within, text) {
  const { isChinese } = pageOf(within);
  if (Array.isArray(text)) return text[isChinese ? 1 : 0];
  return isChinese && typeof text === "string" ? chineseOf(text)[0] : text;
}

/** Matches a whole label. The functions below take their labels and texts as words() does. */
export function label(within, text) {
  const all =
    typeof text === "string" && pageOf(within).isChinese ? chineseOf(text) : [words(within, text)];
  if (all[0] instanceof RegExp) return all[0];
  return new RegExp(`^(${all.map((each) => each.replace(/[^\p{L}\d ]/gu, escape)).join("|")})$`);
}

const escape = (sign) => ("\\^$.*+?()[]{}|".includes(sign) ? `\\${sign}` : sign);

export const button = (within, name) => within.getByRole("button", { name: label(within, name) });

export async function settled(page) {
  const twoFrames = () =>
    new Promise((done) => window.requestAnimationFrame(() => window.requestAnimationFrame(done)));
  do {
    await page.locator(".loading").first().waitFor({ state: "detached" });
    await page.evaluate(twoFrames);
  } while (await page.locator(".loading").count());
}

export async function go(page, path) {
  await page.goto(new URL(`#${path}`, page.url()).href);
  await settled(page);
}

export async function follow(within, name) {
  await within
    .getByRole("link", { name: label(within, name) })
    .first()
    .click();
  await settled(pageOf(within));
}

/** Fills in the open dialog. A file is a path, or the { name, mimeType, buffer } of an upload. */
export async function fill(page, fields) {
  for (const [name, value] of Object.entries(fields)) {
    const field = page.getByRole("dialog").getByLabel(label(page, name)).first();
    const type = await field.evaluate((element) => element.type);
    if (type === "select-one") await field.selectOption(value);
    else if (type === "checkbox") await field.setChecked(value);
    else if (type === "file") await field.setInputFiles(value);
    else await field.fill(value);
  }
}

export const upload = (...lines) => ({
  name: "upload.csv",
  mimeType: "text/csv",
  buffer: Buffer.from(lines.join("\n")),
});

/** Presses a button, fills its dialog in and sends it. */
export async function act(within, name, fields = {}) {
  await button(within, name).first().click();
  await pageOf(within).getByRole("dialog").waitFor();
  await fill(pageOf(within), fields);
  await button(pageOf(within).getByRole("dialog"), name).click();
}

/** Agrees to what the dry run of an action has shown. */
export async function goAhead(page) {
  await button(page.getByRole("dialog"), "Make this change").click();
  await page.getByRole("dialog").waitFor({ state: "detached" });
}

/** Like act(), and agrees to the dry run if it is shown. Gives the text of the result. */
export async function complete(within, name, fields = {}) {
  const page = pageOf(within);
  await act(within, name, fields);
  const question = button(page.getByRole("dialog"), "Make this change");
  const result = page.locator(".outcome .banner, dialog .banner.bad, dialog .error").first();
  await question.or(result).first().waitFor();
  if (await question.count()) await question.click();
  return result.innerText();
}

/** Runs in the page. Each fault of its layout or text is a line. */
function layoutFaults(isPhone) {
  const all = (selector) => [...document.querySelectorAll(selector)];
  const named = (fault) => (element) => `${fault}: ${element.outerHTML.slice(0, 120)}`;
  const isCutOff = (element) =>
    element.scrollWidth > element.clientWidth + 1 &&
    element.clientWidth > 1 &&
    window.getComputedStyle(element).overflowX === "hidden";
  const hidesItsChoice = (select) => {
    const canvas = document.createElement("canvas").getContext("2d");
    canvas.font = window.getComputedStyle(select).font;
    return canvas.measureText(select.selectedOptions[0].text).width + 24 > select.clientWidth;
  };
  // The help of one setting quotes a placeholder.
  const { innerText } = document.body;
  const text =
    window.location.hash === "#/settings" ? innerText.replace("{tenant}", "") : innerText;
  return [
    ...(document.documentElement.scrollWidth > window.innerWidth ? ["spills sideways"] : []),
    ...(text.match(/undefined|NaN|\bnull\b|Invalid Date|\{\w+\}/g) ?? []),
    ...all(".view *").filter(isCutOff).map(named("cut off")),
    ...all("select")
      .filter((select) => select.clientWidth && select.selectedOptions.length)
      .filter(hidesItsChoice)
      .map(named("cut off")),
    ...all(".menu a, .tabs a")
      .filter((link) => isPhone && link.getBoundingClientRect().height < 44)
      .map(named("too small to touch")),
  ];
}

/** Saves a screenshot, and fails on a fault of layout or a serious finding by axe. */
export async function inspect(page, name) {
  const isPhone = page.viewportSize().width === PHONE.width;
  const file = `${isPhone ? "phone" : "desktop"}-${page.isChinese ? "zh" : "en"}-${name}.png`;
  const fullPage = (await page.getByRole("dialog").count()) === 0;
  await page.screenshot({ path: join(BUILD, "screenshots", file), fullPage });
  if (!(await page.evaluate(() => "axe" in window))) await page.evaluate(axe.source);
  const serious = await page.evaluate(async () =>
    (await window.axe.run({ resultTypes: ["violations"] })).violations
      .filter(({ impact }) => ["serious", "critical"].includes(impact))
      .map(({ id, nodes }) => `${id}: ${nodes[0].html}`),
  );
  assert.deepEqual([...(await page.evaluate(layoutFaults, isPhone)), ...serious], [], file);
}

export async function download(page, name) {
  const started = page.waitForEvent("download");
  await button(page, name).first().click();
  const file = await started;
  const path = await file.path();
  return { name: file.suggestedFilename(), path, bytes: readFileSync(path) };
}

/** The text of each cell of each row, without the box that selects the row. */
export function cells(within) {
  return within
    .locator(".scroller tbody tr")
    .evaluateAll((rows) =>
      rows.map((row) =>
        [...row.querySelectorAll("td:not(.select)")].map((cell) => cell.innerText.trim()),
      ),
    );
}

export const figure = (page, name) =>
  page
    .getByRole("region", { name: label(page, name) })
    .locator(".value")
    .innerText();

export const shows = (within, text) => within.getByText(words(within, text)).first().waitFor();

export const fact = (page, name) =>
  page
    .locator(".facts div")
    .filter({ has: page.locator("dt").getByText(label(page, name)) })
    .locator("dd");
