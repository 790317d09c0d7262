/** A form is an operation's declaration, with what the page knows and says about it. */

import type { ComponentChildren } from "preact";
import type { Rows } from "../api/client";
import { declarationOf, type Parameter } from "../api/declarations";
import type { Query } from "../base/place";
import { Shared } from "../base/shared";
import { commandLabel, parameterLabel, say, type Phrase } from "../words/say";

export type Values = Record<string, string>;

/** How a page changes one declared parameter. */
export interface Adjustment extends Partial<Parameter> {
  name: string;
  label?: Phrase;
  /** Comes before each choice to make its term, where the bare code means something else. */
  termPrefix?: string;
  /** Values that are offered while typing. */
  suggestions?: string[];
  /** Is sent if the field is left empty. */
  whenEmpty?: string;
}

export interface Field extends Parameter, Omit<Adjustment, keyof Parameter | "label"> {
  label: string;
  value: string;
  isFolded: boolean;
}

export interface Form<Row = unknown> {
  /** The command. */
  of: string;
  /** Values that the page has decided, and for which the form has no fields. */
  given?: Query;
  /** For a bulk action: the operation runs once for each of these, added to `given`. */
  each?: { name: string; given: Query }[];
  /** What the fields start with. */
  values?: Query;
  /** The fields and their order, if not all. The reason is always there. */
  fields?: (string | Adjustment)[];
  /** Changes some fields, and leaves the choice and the order of them all as it is. */
  adjustments?: Adjustment[];
  /** Asks for one row of the operation's file. An edit sends only the cells that have changed. */
  asRow?: "new" | "edit";
  /** The server refuses it if it would replace something of the same name. */
  onlyAdds?: boolean;
  /** More controls, and the rows of the file that they make of the one row. */
  extra?: ComponentChildren;
  toRows?: (row: Values, form: FormData) => Values[];
  label?: Phrase;
  title?: string;
  about?: ComponentChildren;
  /** Keeps the dialog open, to show this. */
  result?: (row: Row, reply: Rows<Row>) => ComponentChildren;
  style?: "primary" | "danger";
}

/** The one form that is open. It outlives the button that opened it, which a reload may remove. */
export const openForm = new Shared<Form | null>(null);

export const labelOf = (form: Pick<Form, "of" | "label">): string =>
  form.label ? say(form.label) : commandLabel(form.of);

/** The console sets these itself. */
const UNASKED = ["format", "limit", "after", "dry-run", "approve", "sort", "where", "count", "bom"];
const OF_FILES = ["timezone", "encoding", "date-order"];

/** With `asRow`, these are the row's columns, and then the operation's own parameters. */
export function fieldsOf(form: Form): Field[] {
  const { parameters, row = [] } = declarationOf(form.of);
  const hasFile = parameters[0]?.type === "file";
  const declared = (
    form.asRow
      ? [...row, ...parameters.slice(1).filter(({ name }) => !OF_FILES.includes(name))]
      : parameters
  ).filter(({ name }) => !UNASKED.includes(name) && !(form.given && name in form.given));
  const isGivenByEach = (name: string) => form.each?.some((one) => name in one.given);
  const chosen = (form.fields ?? declared.map(({ name }) => name)).map((field) =>
    typeof field === "string"
      ? (form.adjustments?.find(({ name }) => name === field) ?? { name: field })
      : field,
  );
  if (!chosen.some(({ name }) => name === "reason")) chosen.push({ name: "reason" });
  return chosen.flatMap(({ label, ...adjustment }: Adjustment) => {
    const parameter = declared.find(({ name }) => name === adjustment.name);
    if (!parameter || isGivenByEach(parameter.name)) return [];
    const value = form.values?.[parameter.name] ?? parameter.default ?? "";
    return {
      ...parameter,
      ...adjustment,
      label: label ? say(label) : parameterLabel(form.of, parameter.name),
      value: String(value),
      isFolded: hasFile && !form.asRow && OF_FILES.includes(parameter.name),
    };
  });
}
