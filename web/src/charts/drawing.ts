/** What a chart shows: stacked bars, lines, or both, over a row of categories. */

import type { Decimal } from "../api/rows";
import { money, number } from "../base/format";
import { say } from "../words/say";

export interface Series {
  label: string;
  /** One for each category. Null is unknown. Money stays decimal text, and is shown exactly. */
  values: (Decimal | number | null)[];
}

export interface Line extends Series {
  /** For a forecast, or for what the other series are compared with. */
  style?: "expected" | "compared";
}

export interface Drawing {
  title: string;
  /** What the categories are, if not times. */
  across?: string;
  categories: string[];
  /** Shorter forms of the categories, for the axis. */
  ticks?: string[];
  isMoney?: boolean;
  bars?: Series[];
  lines?: Line[];
  band?: Record<"low" | "mean" | "high", Series["values"]>;
  highlighted?: [first: number, last: number];
}

export const acrossOf = (drawing: Drawing): string => drawing.across ?? say("Time");

export const bandSeries = ({ band }: Drawing): Series[] =>
  band
    ? [
        { label: say("Baseline upper bound"), values: band.high },
        { label: say("Baseline lower bound"), values: band.low },
        { label: say("Mean"), values: band.mean },
      ]
    : [];

export function shownValue(drawing: Drawing, series: Series, index: number): string {
  const value = series.values[index] ?? null;
  return drawing.isMoney && typeof value !== "number" ? money(value) : number(value, 2);
}
