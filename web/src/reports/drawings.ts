/** Turns the rows of reports into drawings. */

import type { Decimal } from "../api/rows";
import { sumOf } from "../base/format";
import type { Drawing, Series } from "../charts/drawing";
import { SERIES_MAX } from "../charts/plot";
import { labelValues } from "../parts/label_filters";
import { say } from "../words/say";

const CATEGORIES_MAX = 12;
const TICK_CHARACTERS_MAX = 12;

/** The row's own names and then its labels, or `blank` if it has none. */
export const nameOf = (row: object, blank: string, ...names: (string | null | undefined)[]) =>
  [...names, ...labelValues(row)].filter(Boolean).join(" · ") || blank;

/** One category for each of the first rows. */
export function byRow<Row>(
  rows: Row[],
  name: (row: Row) => string,
): {
  axis: Pick<Drawing, "categories" | "ticks">;
  series: (label: string, value: (row: Row) => Series["values"][number]) => Series;
} {
  const shown = rows.slice(0, CATEGORIES_MAX);
  const categories = shown.map(name);
  const ticks = categories.map((each) =>
    each.length > TICK_CHARACTERS_MAX ? `…${each.slice(1 - TICK_CHARACTERS_MAX)}` : each,
  );
  return {
    axis: { categories, ticks },
    series: (label, value) => ({ label, values: shown.map(value) }),
  };
}

/** A bar for each month, with a part for each name. The smallest parts share one colour. */
export function byMonth<Row extends { period: string; amount: Decimal }>(
  rows: Row[],
  name: (row: Row) => string,
): Pick<Drawing, "categories" | "bars"> {
  const categories = [...new Set(rows.map((row) => row.period))];
  const groups = new Map<string, Row[]>();
  for (const row of rows) if (!groups.get(name(row))?.push(row)) groups.set(name(row), [row]);
  const size = (group: Row[]) => group.reduce((sum, row) => sum + Math.abs(Number(row.amount)), 0);
  const sorted = [...groups].sort(([, left], [, right]) => size(right) - size(left));
  if (sorted.length > SERIES_MAX) {
    const others = sorted.splice(SERIES_MAX - 1).flatMap(([, group]) => group);
    sorted.push([say("Others"), others]);
  }
  const bars = sorted.map(([label, group]) => ({
    label,
    values: categories.map((period) =>
      sumOf(group.filter((row) => row.period === period).map((row) => row.amount)),
    ),
  }));
  return { categories, bars };
}
