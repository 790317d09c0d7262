/** Controls whose values live in the URL. Changing one goes back to the first page. */

import type { ComponentChildren, JSX } from "preact";
import { useEffect, useId, useState } from "preact/hooks";
import { place, type Query } from "../base/place";
import { say, term, type Phrase } from "../words/say";
import { choose } from "./list_state";

const TYPING_PAUSE_MS = 250;

/** The values of these parameters. */
export function chosen<Name extends string>(...names: Name[]): Partial<Record<Name, string>> {
  const pairs = names.map((name) => [name, place.value.query[name]]);
  return Object.fromEntries(pairs) as Partial<Record<Name, string>>;
}

export function Filters({ children }: { children: ComponentChildren }): JSX.Element {
  return (
    <div class="filters" role="search">
      {children}
    </div>
  );
}

export function TextFilter(props: {
  name: string;
  label: Phrase;
  type?: "date";
  suggestions?: string[];
  onFocus?: () => void;
}): JSX.Element {
  const { name, suggestions } = props;
  const id = useId();
  const value = place.value.query[name] ?? "";
  const [typed, setTyped] = useState(value);
  useEffect(() => setTyped((old) => (old.trim() === value ? old : value)), [value]);
  useEffect(() => {
    if (typed.trim() === value) return;
    const timer = setTimeout(() => choose(name, typed.trim()), TYPING_PAUSE_MS);
    return () => clearTimeout(timer);
  }, [name, typed, value]);
  return (
    <>
      <label>
        {say(props.label)}
        <input
          type={props.type ?? "search"}
          value={typed}
          list={suggestions && id}
          onFocus={props.onFocus}
          onInput={(event) => setTyped(event.currentTarget.value)}
        />
      </label>
      {suggestions && (
        <datalist id={id}>
          {suggestions.map((each) => (
            <option key={each} value={each} />
          ))}
        </datalist>
      )}
    </>
  );
}

/** `usual` is the default choice. Without it, the filter also offers "All". */
export function ChoiceFilter(props: {
  name: string;
  label: Phrase;
  choices: string[];
  usual?: string;
  /** Comes before each choice to make its term, where the bare code means something else. */
  termPrefix?: string;
}): JSX.Element {
  const value = place.value.query[props.name] ?? props.usual ?? "";
  const choices =
    props.choices.includes(value) || !value ? props.choices : [value, ...props.choices];
  return (
    <label>
      {say(props.label)}
      <select value={value} onChange={(event) => choose(props.name, event.currentTarget.value)}>
        {!props.usual && <option value="">{say("All")}</option>}
        {choices.map((choice) => (
          <option key={choice} value={choice}>
            {term((props.termPrefix ?? "") + choice)}
          </option>
        ))}
      </select>
    </label>
  );
}

/** Three years of months, back from the latest that has begun in any zone. */
export function recentMonths(): string[] {
  const eastmost = new Date(Date.now() + 14 * 3_600_000);
  return Array.from({ length: 36 }, (_, back) =>
    new Date(Date.UTC(eastmost.getUTCFullYear(), eastmost.getUTCMonth() - back))
      .toISOString()
      .slice(0, 7),
  );
}

/** Its value is "running" until a month is chosen. */
export function MonthFilter(): JSX.Element {
  return (
    <ChoiceFilter
      name="period"
      label="Month"
      choices={["running", ...recentMonths()]}
      usual="running"
    />
  );
}

export function chosenMonth(): string | undefined {
  const { period } = chosen("period");
  return period === "running" ? undefined : period;
}

function monthAfter(period: string): string {
  const [year = 0, month = 0] = period.split("-").map(Number);
  return `${year + Math.floor(month / 12)}-${String((month % 12) + 1).padStart(2, "0")}`;
}

export const monthRange = (period: string): Query => ({
  from: `${period}-01`,
  to: `${monthAfter(period)}-01`,
});

/** The running month depends on the tenant's zone, so its range starts with the month before. */
export function chosenMonthRange(): Query {
  const period = chosenMonth();
  return period ? monthRange(period) : { from: `${recentMonths()[1] ?? ""}-01` };
}

export function SwitchFilter(props: { name: string; label: Phrase }): JSX.Element {
  return (
    <label class="switch">
      <input
        type="checkbox"
        checked={Boolean(place.value.query[props.name])}
        onChange={(event) => choose(props.name, event.currentTarget.checked)}
      />
      {say(props.label)}
    </label>
  );
}
