/** Filtering a list by any of its columns. */

import type { JSX, TargetedSubmitEvent } from "preact";
import { useEffect, useId, useRef, useState } from "preact/hooks";
import type { Decimal } from "../api/rows";
import { money } from "../base/format";
import { say, term, type Phrase } from "../words/say";
import type { TitledField } from "./columns";
import type { ListState } from "./list_state";

type Comparisons = Record<string, Phrase>;

const OF_TEXT: Comparisons = { "=": "is", "!=": "is not", "~": "contains" };
const OF_TIMES: Comparisons = { ">=": "is on or after", "<=": "is on or before", "=": "is on" };
const OF_NUMBERS: Comparisons = {
  ">": "is above",
  ">=": "is at least",
  "<": "is below",
  "<=": "is at most",
  "=": "is",
};

const DATE_FIELDS = ["due_date"];
const isDate = ({ type, name }: TitledField) => type === "time" || DATE_FIELDS.includes(name);

const comparisonsOf = (field: TitledField) =>
  isDate(field) ? OF_TIMES : field.type === "text" ? OF_TEXT : OF_NUMBERS;

/** Quantities and shares are shown in other units than the server's, so a typed number would be
 * ambiguous. */
export const canBeFiltered = ({ type }: TitledField): boolean =>
  ["text", "count", "time", "money"].includes(type);

/** "$1,000" is 1000. A comma that does not mark thousands stays, for the server to refuse. */
const plainNumber = (typed: string) =>
  typed.replace(/[\p{Sc}\s]/gu, "").replace(/(?<=\d),(?=\d{3}(?!\d))/g, "");

function describe(condition: string, fields: TitledField[]): string {
  const [, name, sign = "", value = ""] = /^(\w+)(!=|<=|>=|[=<>~])(.*)$/.exec(condition) ?? [];
  const field = fields.find((each) => each.name === name);
  const comparison = field && comparisonsOf(field)[sign];
  if (!comparison) return condition;
  const isAmount = field.type === "money" && /^-?\d+(\.\d+)?$/.test(value);
  return `${say(field.title)} ${say(comparison)} ${isAmount ? money(value as Decimal) : term(value)}`;
}

export function Conditions(props: { list: ListState; fields: TitledField[] }): JSX.Element {
  const { conditions, setConditions } = props.list;
  return (
    <>
      {conditions.map((condition) => (
        <button
          key={condition}
          class="condition"
          aria-label={say("Remove the filter: {text}", { text: describe(condition, props.fields) })}
          onClick={() => setConditions(conditions.filter((each) => each !== condition))}
        >
          {describe(condition, props.fields)}
        </button>
      ))}
    </>
  );
}

/** The values on the page are offered while typing, each by the name that the page shows. */
export function ConditionForm(props: {
  list: ListState;
  fields: [TitledField, ...TitledField[]];
  rows: Record<string, unknown>[];
  onDone: () => void;
}): JSX.Element {
  const { list, fields } = props;
  const id = useId();
  const first = useRef<HTMLSelectElement>(null);
  useEffect(() => first.current?.focus(), []);
  const [name, setName] = useState(fields[0].name);
  const field = fields.find((each) => each.name === name) ?? fields[0];
  const isText = comparisonsOf(field) === OF_TEXT;
  const known = field.choices ?? [...new Set(props.rows.map((row) => row[name]))];
  const offered = isText ? known.filter((value) => typeof value === "string") : [];

  const onSubmit = (event: TargetedSubmitEvent<HTMLFormElement>) => {
    event.preventDefault();
    const form = new FormData(event.currentTarget);
    const typed = (form.get("value") as string).trim();
    const value = isText
      ? (offered.find((code) => term(code) === typed) ?? typed)
      : plainNumber(typed);
    list.setConditions([...list.conditions, name + (form.get("sign") as string) + value]);
    props.onDone();
  };
  return (
    <form class="filters new-condition" aria-label={say("Add a filter")} onSubmit={onSubmit}>
      <label>
        {say("Column")}
        <select ref={first} value={name} onChange={(event) => setName(event.currentTarget.value)}>
          {fields.map((each) => (
            <option key={each.name} value={each.name}>
              {say(each.title)}
            </option>
          ))}
        </select>
      </label>
      <label key={`sign ${name}`}>
        {say("Comparison")}
        <select name="sign">
          {Object.entries(comparisonsOf(field)).map(([sign, phrase]) => (
            <option key={sign} value={sign}>
              {say(phrase)}
            </option>
          ))}
        </select>
      </label>
      <label key={`value ${name}`}>
        {say("Value")}
        <input name="value" type={isDate(field) ? "date" : "text"} list={id} required />
        <datalist id={id}>
          {offered.map((code) => (
            <option key={code} value={term(code)} />
          ))}
        </datalist>
      </label>
      <button class="primary">{say("Apply")}</button>
    </form>
  );
}
