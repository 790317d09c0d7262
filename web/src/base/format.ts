/** Money and quantities stay decimal strings all the way, so what is shown is what is billed. */

import type { Decimal } from "../api/rows";
import { term } from "../words/say";
import { locale, login, zone } from "./viewer";

/** Shown where a value is unknown, which is not zero. */
export const UNKNOWN = "–";

const PLACES = 12;
const HOUR_SECONDS = 3600n;

function formatted(value: Decimal | number | null, options: Intl.NumberFormatOptions): string {
  return value === null ? UNKNOWN : new Intl.NumberFormat(locale(), options).format(value);
}

export function number(value: Decimal | number | null, places = 3): string {
  return formatted(value, { maximumFractionDigits: places });
}

export function percent(share: Decimal | null): string {
  return formatted(share, { style: "percent", maximumFractionDigits: 2 });
}

/** A rate that is part of a bill, such as 8.875%, which must not be rounded. */
export function rate(share: Decimal | null): string {
  return formatted(share, { style: "percent", maximumFractionDigits: PLACES });
}

/** Formats amounts with the sign or the code that the server uses, or as plain numbers if it is a unit. */
export const moneyStyle = (): Intl.NumberFormatOptions =>
  login.value?.is_unit
    ? {}
    : {
        style: "currency",
        currency: login.value?.currency,
        currencyDisplay: login.value?.has_sign ? "narrowSymbol" : "code",
      };

/** Never rounds, so it serves for prices too. */
export function money(amount: Decimal | null): string {
  const text = formatted(amount, {
    ...moneyStyle(),
    minimumFractionDigits: login.value?.minor_places,
    maximumFractionDigits: PLACES,
  });
  return amount !== null && login.value?.is_unit ? `${text}\u00a0${login.value.currency}` : text;
}

function toSteps(value: Decimal): bigint {
  const [whole = "", fraction = ""] = value.split(".");
  return BigInt(whole + fraction.padEnd(PLACES, "0").slice(0, PLACES));
}

export const sumOf = (values: Decimal[]): Decimal =>
  `${values.reduce((sum, value) => sum + toSteps(value), 0n)}e-${PLACES}` as Decimal;

export const isTimed = (unit: string): boolean => unit.endsWith("-seconds");

/** Time is shown in hours, though it is metered in seconds. */
export const shownUnit = (unit: string): string =>
  term(unit === "tokens" ? "of tokens" : unit.replace(/-seconds$/, "-hours"));

export function hours(seconds: Decimal | null, places = 2): string {
  if (seconds === null) return UNKNOWN;
  return formatted(`${toSteps(seconds) / HOUR_SECONDS}e-${PLACES}` as Decimal, {
    minimumFractionDigits: places,
    maximumFractionDigits: places,
  });
}

export function quantity(value: Decimal | null, unit: string | null, places = 2): string {
  if (value === null || unit === null) return UNKNOWN;
  return `${isTimed(unit) ? hours(value, places) : number(value)} ${shownUnit(unit)}`;
}

/** Such as 2026-03-04 18:00:05, in the viewer's zone. The Swedish locale has this format. */
export function time(instant: string | number | null): string {
  return instant === null
    ? UNKNOWN
    : new Date(instant).toLocaleString("sv-SE", { timeZone: zone.value });
}

export const minute = (instant: string | number | null): string => time(instant).slice(0, 16);

export function duration(seconds: Decimal | null): string {
  if (seconds === null) return UNKNOWN;
  const size = Math.abs(Number(seconds));
  const [unit, unitSeconds] =
    size < 120 ? ["second", 1] : size < 7200 ? ["minute", 60] : ["hour", 3600];
  return formatted(Number(seconds) / unitSeconds, {
    style: "unit",
    signDisplay: "negative",
    unit,
    maximumFractionDigits: 1,
  });
}
