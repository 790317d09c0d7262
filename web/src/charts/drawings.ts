/** Turns rows of usage and of baselines into drawings. */

import type { BaselineDay, Decimal, Usage } from "../api/rows";
import { isTimed, minute, shownUnit } from "../base/format";
import { zone } from "../base/viewer";
import { say, term, type Phrase } from "../words/say";
import type { Drawing } from "./drawing";
import { SERIES_MAX } from "./plot";

export const HOUR_MS = 3_600_000;
export const DAY_MS = 24 * HOUR_MS;
const WINDOW_MS = { "5m": HOUR_MS / 12, hour: HOUR_MS, day: DAY_MS };
const WINDOW_MONTHS = { month: 1, quarter: 3, year: 12 };
type LongWindow = keyof typeof WINDOW_MONTHS;
export type Window = keyof typeof WINDOW_MS | LongWindow;

const isLong = (window: Window): window is LongWindow => window in WINDOW_MONTHS;

/** Whether windows start at a tenant's midnight, and so are known by their dates. */
export const isDated = (window: Window): boolean => window === "day" || isLong(window);

/** Time is placed on an axis of months for long windows, and of milliseconds for the others. */
const stepOf = (window: Window) => (isLong(window) ? WINDOW_MONTHS[window] : WINDOW_MS[window]);

function placeAt(timeMs: number, window: Window): number {
  const date = new Date(timeMs);
  return isLong(window) ? date.getUTCFullYear() * 12 + date.getUTCMonth() : timeMs;
}

const timeAt = (place: number, window: Window) =>
  isLong(window) ? Date.UTC(Math.floor(place / 12), place % 12) : place;

/** The start of the last `count` windows, of which the last is the current one. */
export function startOfLast(count: number, window: Window): number {
  const step = stepOf(window);
  return timeAt((Math.floor(placeAt(Date.now(), window) / step) - count + 1) * step, window);
}

export const dateOf = (timeMs: number): string => new Date(timeMs).toISOString().slice(0, 10);

/** The four kinds of token are charted together, as detection also adds them up. */
export const measureOf = (meter: string): string => (meter.endsWith("_tokens") ? "tokens" : meter);

/** A day is placed by the date that it has for its tenant, however long it is. */
const placeOf = (start: string, window: Window) =>
  placeAt(Date.parse(isDated(window) ? start.slice(0, 10) : start), window);

function nameAt(place: number, window: Window): string {
  const timeMs = timeAt(place, window);
  const year = dateOf(timeMs).slice(0, "2026".length);
  if (window === "year") return year;
  if (window === "quarter") return `${year}-Q${Math.floor((place % 12) / 3) + 1}`;
  if (window === "month") return dateOf(timeMs).slice(0, "2026-03".length);
  return window === "day" ? dateOf(timeMs) : minute(timeMs);
}

type Values = (number | null)[];

/** Every window of the range, with those in which nothing was used. */
class Slots {
  readonly times: string[];
  private readonly first: number;

  constructor(
    private readonly window: Window,
    starts: string[],
    [fromMs, toMs]: [number, number],
  ) {
    const step = stepOf(window);
    const places = starts.map((start) => placeOf(start, window));
    const last = places.reduce((most, each) => Math.max(most, each), -Infinity);
    const least = places.reduce((lowest, each) => Math.min(lowest, each), last);
    // A zone's hours may start at half past, so steps are counted from a window that exists.
    const earlier = Math.floor((last - placeAt(fromMs, window)) / step);
    this.first = last - step * Math.max(Math.ceil((last - least) / step), earlier);
    const length = Math.floor((Math.max(last, placeAt(toMs - 1, window)) - this.first) / step) + 1;
    this.times = Array.from({ length }, (_, index) => nameAt(this.first + index * step, window));
  }

  axis(): Pick<Drawing, "categories" | "ticks"> {
    const cut = isLong(this.window) ? 0 : "2026-".length;
    return { categories: this.times, ticks: this.times.map((time) => time.slice(cut)) };
  }

  indexOf(start: string): number {
    return Math.floor((placeOf(start, this.window) - this.first) / stepOf(this.window));
  }

  spread<Row extends { start: string }>(rows: Row[], valueOf: (row: Row) => number | null): Values {
    const values: Values = this.times.map(() => null);
    for (const row of rows) {
      const [index, value] = [this.indexOf(row.start), valueOf(row)];
      if (value !== null) values[index] = (values[index] ?? 0) + value;
    }
    return values;
  }
}

const drawn = (value: Decimal | null) => (value === null ? null : Number(value));

function bandOf(slots: Slots, days: BaselineDay[]): Drawing["band"] {
  if (!days.some((day) => day.mean !== null)) return undefined;
  const edge = (name: "low" | "mean" | "high") => slots.spread(days, (day) => drawn(day[name]));
  return { low: edge("low"), mean: edge("mean"), high: edge("high") };
}

const TITLES: Record<Window, Phrase> = {
  "5m": "{unit} per 5 minutes, in {zone}",
  hour: "{unit} per hour, in {zone}",
  day: "{unit} per day, in the tenant's own time zone",
  month: "{unit} per month, in the tenant's own time zone",
  quarter: "{unit} per quarter, in the tenant's own time zone",
  year: "{unit} per year, in the tenant's own time zone",
};

const titleOf = (unit: string, window: Window) => say(TITLES[window], { unit, zone: zone.value });

const skuOf = ({ meter, sku }: Usage) =>
  measureOf(meter) === meter ? sku : `${sku} · ${term(meter)}`;

/** The largest first. Series beyond the number of colours are merged into one. */
function groupsOf(rows: Usage[], nameOf: (row: Usage) => string): [label: string, rows: Usage[]][] {
  const groups = new Map<string, Usage[]>();
  for (const row of rows) {
    const label = nameOf(row);
    if (!groups.get(label)?.push(row)) groups.set(label, [row]);
  }
  const size = (group: Usage[]) => group.reduce((total, row) => total + Number(row.quantity), 0);
  const sorted = [...groups].sort(([, left], [, right]) => size(right) - size(left));
  if (sorted.length <= SERIES_MAX) return sorted;
  const others = sorted.splice(SERIES_MAX - 1).flatMap(([, group]) => group);
  return [...sorted, [say("Others"), others]];
}

/** There is at least one row, and all have one unit. Rows with one name make a series. */
export function usageDrawing(
  rows: Usage[],
  days: BaselineDay[],
  window: Window,
  rangeMs: [number, number],
  nameOf = skuOf,
): Drawing {
  const slots = new Slots(
    window,
    [...rows, ...days].map((row) => row.start),
    rangeMs,
  );
  const unit = rows[0]?.unit ?? "";
  const amountOf = (row: Usage) => Number(row.quantity) / (isTimed(unit) ? 3600 : 1);
  return {
    title: titleOf(shownUnit(unit), window),
    ...slots.axis(),
    bars: groupsOf(rows, nameOf).map(([label, group]) => ({
      label,
      values: slots.spread(group, amountOf),
    })),
    band: bandOf(slots, days),
  };
}

/** There is at least one day, and all have one measure. Days in the span are highlighted. */
export function baselineDrawing(
  days: BaselineDay[],
  span: { start: string; end: string },
): Drawing {
  const slots = new Slots(
    "day",
    days.map((day) => day.start),
    [Infinity, -Infinity],
  );
  const label = term(days[0]?.measure ?? "");
  const touched = days
    .filter(
      (day) =>
        Date.parse(day.start) < Date.parse(span.end) &&
        Date.parse(day.end) > Date.parse(span.start),
    )
    .map((day) => slots.indexOf(day.start));
  return {
    title: titleOf(label, "day"),
    ...slots.axis(),
    bars: [{ label, values: slots.spread(days, (day) => drawn(day.value)) }],
    band: bandOf(slots, days),
    highlighted: touched.length ? [Math.min(...touched), Math.max(...touched)] : undefined,
  };
}
