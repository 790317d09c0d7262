/** Turns rows of usage and of baselines into drawings. */

import type { BaselineDay, Decimal, Usage } from "../api/rows";
import { isTimed, minute, shownUnit } from "../base/format";
import { zone } from "../base/viewer";
import { say, term } from "../words/say";
import type { Drawing } from "./drawing";
import { SERIES_MAX } from "./plot";

export const HOUR_MS = 3_600_000;
export const DAY_MS = 24 * HOUR_MS;
export const WINDOW_MS = { "5m": HOUR_MS / 12, hour: HOUR_MS, day: DAY_MS };
export type Window = keyof typeof WINDOW_MS;

export const dateOf = (timeMs: number): string => new Date(timeMs).toISOString().slice(0, 10);

/** The four kinds of token are charted together, as detection also adds them up. */
export const measureOf = (meter: string): string => (meter.endsWith("_tokens") ? "tokens" : meter);

/** A day is placed by the date that it has for its tenant, however long it is. */
const placeMs = (start: string, window: Window) =>
  Date.parse(window === "day" ? start.slice(0, 10) : start);

type Values = (number | null)[];

/** Every window of the range, with those in which nothing was used. */
class Slots {
  readonly times: string[];
  private readonly firstMs: number;

  constructor(
    private readonly window: Window,
    starts: string[],
    [fromMs, toMs]: [number, number],
  ) {
    const stepMs = WINDOW_MS[window];
    const placesMs = starts.map((start) => placeMs(start, window));
    const lastMs = placesMs.reduce((most, each) => Math.max(most, each), -Infinity);
    const leastMs = placesMs.reduce((least, each) => Math.min(least, each), lastMs);
    // A zone's hours may start at half past, so steps are counted from a window that exists.
    this.firstMs =
      lastMs -
      stepMs *
        Math.max(Math.ceil((lastMs - leastMs) / stepMs), Math.floor((lastMs - fromMs) / stepMs));
    const length = Math.floor((Math.max(lastMs, toMs - 1) - this.firstMs) / stepMs) + 1;
    this.times = Array.from({ length }, (_, index) =>
      (window === "day" ? dateOf : minute)(this.firstMs + index * stepMs),
    );
  }

  axis(): Pick<Drawing, "categories" | "ticks"> {
    return { categories: this.times, ticks: this.times.map((time) => time.slice("2026-".length)) };
  }

  indexOf(start: string): number {
    return Math.floor((placeMs(start, this.window) - this.firstMs) / WINDOW_MS[this.window]);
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

function titleOf(unit: string, window: Window): string {
  return window === "day"
    ? say("{unit} per day, in the tenant's own time zone", { unit })
    : say(window === "hour" ? "{unit} per hour, in {zone}" : "{unit} per 5 minutes, in {zone}", {
        unit,
        zone: zone.value,
      });
}

/** The largest first. Series beyond the number of colours are merged into one. */
function groupsOf(rows: Usage[]): [label: string, rows: Usage[]][] {
  const groups = new Map<string, Usage[]>();
  for (const row of rows) {
    const label = measureOf(row.meter) === row.meter ? row.sku : `${row.sku} · ${term(row.meter)}`;
    if (!groups.get(label)?.push(row)) groups.set(label, [row]);
  }
  const size = (group: Usage[]) => group.reduce((total, row) => total + Number(row.quantity), 0);
  const sorted = [...groups].sort(([, left], [, right]) => size(right) - size(left));
  if (sorted.length <= SERIES_MAX) return sorted;
  const others = sorted.splice(SERIES_MAX - 1).flatMap(([, group]) => group);
  return [...sorted, [say("Others"), others]];
}

/** There is at least one row, and all have one unit. */
export function usageDrawing(
  rows: Usage[],
  days: BaselineDay[],
  window: Window,
  rangeMs: [number, number],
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
    bars: groupsOf(rows).map(([label, group]) => ({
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
