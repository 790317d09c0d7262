/** A table's columns, and the fields of the server's rows by which they sort and filter. */

import type { ComponentChildren } from "preact";
import { declarationOf, type ResultColumn } from "../api/declarations";
import type { Phrase } from "../words/say";

export type Column<Row> = [
  title: Phrase,
  cell: (row: Row) => ComponentChildren,
  style?: "number" | "time" | "wide" | "buttons",
  /** What it sorts and filters by, where fieldOf() would choose wrongly; or false for nothing. */
  field?: string | false,
];

/** A column that is false is left out. */
export type Columns<Row> = (Column<Row> | false)[];

export interface TitledField extends ResultColumn {
  title: Phrase;
}

/** Runs the cell on a stand-in for a row, and notes which members it reads. */
function namesReadBy<Row>(cell: Column<Row>[1], fields: ResultColumn[]): string[] {
  const names: string[] = [];
  const standIn = new Proxy(Object.fromEntries(fields.map(({ name }) => [name, "1"])), {
    get: (_, name) => (names.push(String(name)), "1"),
  });
  try {
    cell(standIn as Row);
  } catch {
    // The cell has refused a made-up value, and so it has read that member.
  }
  return names;
}

/** The field that the title names if the cell reads it, or else the first that the cell reads. So
 * ["Due by", (row) => row.due_date] sorts by due_date, and no page has to say so. */
export function fieldOf<Row>(command: string, column: Column<Row>): TitledField | undefined {
  const [title, cell, style, stated] = column;
  if (stated === false || style === "buttons") return undefined;
  const fields = declarationOf(command).columns ?? [];
  const read = stated ? [stated] : namesReadBy(cell, fields);
  const titled = title.toLowerCase().replaceAll(" ", "_");
  const found = fields.find(({ name }) => name === (read.includes(titled) ? titled : read[0]));
  return found && { ...found, title };
}

/** Each field once, under the title of its first column. */
export function fieldsOf<Row>(command: string, columns: Columns<Row>): TitledField[] {
  return columns
    .flatMap((column) => (column && fieldOf(command, column)) || [])
    .filter((field, index, all) => all.findIndex(({ name }) => name === field.name) === index);
}
