/** The control for each type of parameter, and the value that it gives. */

import type { JSX } from "preact";
import { useId } from "preact/hooks";
import { time } from "../base/format";
import { login, zone, ZONES } from "../base/viewer";
import { recentMonths } from "../parts/filters";
import { Message } from "../parts/message";
import { say, term } from "../words/say";
import type { Field } from "./form";

const ENCODINGS = ["UTF-8", "GB18030", "Big5", "Shift_JIS", "Windows-1252", "UTF-16"];
const ON = ["true", "yes"];
const CLOCK = ".clock";

interface Common {
  id: string;
  name: string;
  required?: boolean;
  "aria-describedby": string;
  "aria-invalid": boolean;
}

function Choice({ field, common }: { field: Field; common: Common }): JSX.Element {
  const isLanguage = field.type === "language";
  const choices = field.choices ?? ["en", "zh"];
  const prefix = field.termPrefix ?? (isLanguage ? "language." : "");
  return (
    <select {...common}>
      {!field.default && <option value="">{say(field.required ? "Choose…" : "Not set")}</option>}
      {choices.map((choice) => (
        <option key={choice} value={choice} selected={choice === field.value}>
          {term(prefix + choice)}
        </option>
      ))}
    </select>
  );
}

/** A date alone is left to the server, for which it is midnight in the tenant's zone. */
function DateAndTime({ field, common }: { field: Field; common: Common }): JSX.Element {
  const [date, clock] = (field.value.includes("T") ? time(field.value) : field.value).split(" ");
  return (
    <div class="pair">
      <input {...common} type="date" defaultValue={date} />
      <input
        name={field.name + CLOCK}
        type="time"
        step={1}
        defaultValue={clock}
        aria-label={say("Time of day in {zone} (optional)", { zone: zone.value })}
        title={say("Time of day in {zone} (optional)", { zone: zone.value })}
      />
    </div>
  );
}

function suggestionsOf({ type, name, suggestions }: Field): string[] | undefined {
  if (type === "month") return recentMonths();
  return type === "zone" ? ZONES : name === "encoding" ? ENCODINGS : suggestions;
}

function Control({ field, common }: { field: Field; common: Common }): JSX.Element {
  const { type } = field;
  if (field.choices ?? type === "language") return <Choice field={field} common={common} />;
  if (type === "time") return <DateAndTime field={field} common={common} />;
  if (type === "file") return <input {...common} type="file" />;
  if (type === "switch")
    return <input {...common} type="checkbox" defaultChecked={ON.includes(field.value)} />;
  const suggestions = suggestionsOf(field);
  return (
    <div class="pair">
      <input
        {...common}
        type={type === "secret" ? "password" : "text"}
        inputMode={type === "count" ? "numeric" : type === "decimal" ? "decimal" : undefined}
        placeholder={type === "month" ? recentMonths()[1] : undefined}
        defaultValue={field.value}
        list={suggestions && `${common.id}-list`}
        autocomplete={type === "secret" ? "new-password" : "off"}
      />
      {type === "money" && <span>{login.value?.currency}</span>}
      {suggestions && (
        <datalist id={`${common.id}-list`}>
          {suggestions.map((each) => (
            <option key={each} value={each} />
          ))}
        </datalist>
      )}
    </div>
  );
}

export function Input(props: { of: string; field: Field; error?: string }): JSX.Element {
  const { field, error } = props;
  const id = useId();
  const common = {
    id,
    name: field.name,
    required: field.required,
    "aria-describedby": `${id}-about`,
    "aria-invalid": Boolean(error),
  };
  const help = field.name !== "reason" || field.required ? field.help : undefined;
  return (
    <div class="field" data-type={field.type}>
      <label for={id}>{field.label}</label>
      <Control field={field} common={common} />
      <div id={`${id}-about`}>
        {error && (
          <p class="error" role="alert">
            <Message text={error} of={props.of} />
          </p>
        )}
        {help && (
          <p class="hint">
            <Message text={help} of={props.of} isPlain />
          </p>
        )}
      </div>
    </div>
  );
}

/** The time on the viewer's clock, with the offset that the viewer's zone then has. */
function withOffset(local: string): string {
  const asUtcMs = Date.parse(`${local}Z`);
  const offsetAt = (ms: number) => Date.parse(`${time(ms).replace(" ", "T")}Z`) - ms;
  return new Date(asUtcMs - offsetAt(asUtcMs - offsetAt(asUtcMs))).toISOString();
}

export function valueOf({ name, type, value }: Field, form: FormData): string {
  const textOf = (key: string) => {
    const entry = form.get(key);
    return typeof entry === "string" ? entry.trim() : "";
  };
  if (type === "switch") return form.has(name) ? "true" : "";
  if (type !== "time" || !textOf(name) || !textOf(name + CLOCK)) return textOf(name);
  const instant = withOffset(`${textOf(name)}T${textOf(name + CLOCK)}`);
  return value.includes("T") && time(value) === time(instant) ? value : instant;
}

export const hasChanged = (field: Field, value: string): boolean =>
  field.type === "switch" ? ON.includes(field.value) !== Boolean(value) : field.value !== value;
