/** Turns a filled form into requests, and their replies into one result. */

import { post, problemOf, type Problem, type Rows, type Sending } from "../api/client";
import { declarationOf } from "../api/declarations";
import type { DryRun } from "../api/rows";
import { number } from "../base/format";
import type { Query } from "../base/place";
import type { Outcome } from "../parts/outcome";
import { say } from "../words/say";
import { fieldsOf, type Form, type Values } from "./form";
import { hasChanged, valueOf } from "./inputs";

export interface Request {
  name?: string; // among several
  values: Query;
  file?: File;
}

const NAMED_CELLS = 4;

/** The history of changes shows the file's name, so that is the start of its first row. */
function csvOf(rows: Values[]): File {
  const columns = [...new Set(rows.flatMap(Object.keys))];
  const line = (cells: string[]) =>
    `${cells.map((cell) => `"${cell.replaceAll('"', '""')}"`).join(",")}\n`;
  return new File(
    [columns, ...rows.map((row) => columns.map((name) => row[name] ?? ""))].map(line),
    Object.values(rows[0] ?? {})
      .slice(0, NAMED_CELLS)
      .join(", "),
  );
}

function requestOf(form: Form, given: Query, data: FormData): Request {
  const fields = fieldsOf(form).filter(({ type }) => type !== "file");
  const values = { ...given };
  for (const field of fields) values[field.name] = valueOf(field, data) || field.whenEmpty;
  if (!form.asRow) return { values, file: (data.get("file") as File | null) ?? undefined };

  const row: Values = {};
  for (const { name, required } of declarationOf(form.of).row ?? []) {
    const field = fields.find((each) => each.name === name);
    const cell = String(values[name] ?? "");
    if (form.asRow === "edit" && field && !required ? hasChanged(field, cell) : cell)
      row[name] = cell;
    values[name] = undefined;
  }
  return { values, file: csvOf(form.toRows?.(row, data) ?? [row]) };
}

export const requestsOf = (form: Form, data: FormData): Request[] =>
  (form.each ?? [{ name: undefined, given: {} }]).map(({ name, given }) => ({
    ...requestOf(form, { ...form.given, ...given }, data),
    name,
  }));

export interface Replies<Reply> {
  replies: Reply[];
  refusals: string[];
}

/** Of several requests, one that is refused does not stop the rest. */
export async function sendAll<Reply extends Rows<unknown>>(
  command: string,
  requests: Request[],
  more: Query,
  sending: Sending,
): Promise<Replies<Reply>> {
  const replies: Reply[] = [];
  const refused: [Request, Problem][] = [];
  for (const request of requests)
    try {
      const values = { ...request.values, ...more };
      replies.push((await post(command, values, { ...sending, file: request.file })) as Reply);
    } catch (thrown) {
      refused.push([request, problemOf(thrown)]);
    }
  const problem = refused[0]?.[1];
  if (problem && refused.every(([, other]) => other.message === problem.message) && !replies.length)
    throw problem;
  return { replies, refusals: refused.map(([{ name }, { message }]) => `${name}: ${message}`) };
}

export const joinedDryRun = ({ replies, refusals }: Replies<DryRun>): DryRun => ({
  data: replies.flatMap((each) => each.data),
  suspended: [...new Set(replies.flatMap((each) => each.suspended))],
  suspended_labels: replies.flatMap((each) => each.suspended_labels),
  cautions: Object.assign({}, ...replies.map((each) => each.cautions)) as DryRun["cautions"],
  needs_confirmation: refusals.length > 0 || replies.some((each) => each.needs_confirmation),
  command_messages: [...refusals, ...replies.flatMap((each) => each.command_messages)],
});

export function outcomeOf(form: Form, { replies, refusals }: Replies<Rows<unknown>>): Outcome {
  const needsAttention =
    refusals.length > 0 || replies.some((reply) => reply.state === "needs_attention");
  const count = say("{done} of {all} were done.", {
    done: number(replies.length),
    all: number(replies.length + refusals.length),
  });
  // "1 finding is dismissed" would belie the count, if several replies say it.
  const all = replies.flatMap((reply) => reply.messages ?? []);
  const messages = new Set(
    replies.flatMap(({ messages = [], state }) =>
      messages.filter((text) => state !== "done" || all.indexOf(text) === all.lastIndexOf(text)),
    ),
  );
  return {
    of: form.of,
    state: replies.length === 0 ? "failed" : needsAttention ? "needs_attention" : "done",
    messages: [...(form.each ? [count] : []), ...refusals, ...messages],
  };
}
