/** The controls above and below a list. */

import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { route } from "../api/declarations";
import { number, time } from "../base/format";
import type { Query } from "../base/place";
import { say } from "../words/say";
import { Download } from "./actions";
import type { TitledField } from "./columns";
import { canBeFiltered, ConditionForm, Conditions } from "./conditions";
import type { ListState, ShownList } from "./list_state";

/** Such as invoices-acme-2026-03.csv. A list of no month or range of dates has today's date. */
export function csvName(list: string, query: Query): string {
  const textOf = (name: string) => String(query[name] ?? "");
  const dates = ["from", "to"].filter(textOf).map((name) => `${name}-${textOf(name).slice(0, 10)}`);
  const when = textOf("period") || dates.join("-") || time(Date.now()).slice(0, 10);
  const parts = [
    list.replace(/ list$/, ""),
    ...["tenant", "node", "number", "session"].map(textOf),
    when,
  ];
  return `${parts
    .filter(Boolean)
    .join("-")
    .replace(/[^\p{L}\p{N}_.-]+/gu, "-")}.csv`;
}

/** Saves every matching row, in the form that Excel opens. `query` has no limit. */
export function Export(props: { of: string; query: Query; fileName: string }): JSX.Element {
  const url = route(props.of, { ...props.query, format: "csv", bom: true });
  return <Download label="Export" url={url} fileName={props.fileName} />;
}

/** Takes the place of the headings on a phone, where rows are cards. */
function SortChoice({ list, fields }: { list: ListState; fields: TitledField[] }): JSX.Element {
  const choices = fields.flatMap(({ name, title }) => [
    [`-${name}`, say("{column}, descending", { column: say(title) })],
    [name, say("{column}, ascending", { column: say(title) })],
  ]);
  return (
    <select
      class="sort-choice"
      aria-label={say("Sort by")}
      value={choices.some(([sort]) => sort === list.sort) ? list.sort : ""}
      onChange={(event) => list.setSort(event.currentTarget.value)}
    >
      {[["", say("Usual order")], ...choices].map(([sort, label]) => (
        <option key={sort} value={sort}>
          {label}
        </option>
      ))}
    </select>
  );
}

export function ListTools(props: {
  list: ShownList;
  fields: TitledField[];
  rows: unknown[];
}): JSX.Element | null {
  const { list, fields, rows } = props;
  const { count, asOf } = list;
  const [isAdding, setIsAdding] = useState(false);
  const [first, ...others] = fields.filter(canBeFiltered);
  if (rows.length === 0 && list.conditions.length === 0) return null;
  return (
    <>
      <div class="list-tools">
        <p class="hint" aria-live="polite">
          <span class="row-count">
            {count !== undefined &&
              say(count === 1 ? "1 row" : "{count} rows", { count: number(count) })}
          </span>
        </p>
        {asOf && <p class="hint">{say("Usage up to {time}", { time: time(asOf).slice(11) })}</p>}
        <Conditions list={list} fields={fields} />
        <div class="actions">
          {fields.length > 0 && <SortChoice list={list} fields={fields} />}
          {first && (
            <button aria-expanded={isAdding} onClick={() => setIsAdding(!isAdding)}>
              {say("Add a filter")}
            </button>
          )}
          {rows.length > 0 && <Export {...list} />}
        </div>
      </div>
      {first && isAdding && (
        <ConditionForm
          list={list}
          fields={[first, ...others]}
          rows={rows as Record<string, unknown>[]}
          onDone={() => setIsAdding(false)}
        />
      )}
    </>
  );
}

export function Pager(props: {
  list: ListState;
  next?: string;
  pageCount?: number;
}): JSX.Element | null {
  const { cursors, linkToPage } = props.list;
  if (cursors.length === 0 && !props.next) return null;
  const page = cursors.length + 1;
  return (
    <nav class="pager" aria-label={say("Pages")}>
      {props.pageCount !== undefined && (
        <p class="hint">
          {say("Page {page} of {count}", {
            page: number(page),
            count: number(Math.max(page, props.pageCount)),
          })}
        </p>
      )}
      {page > 2 && (
        <a class="button" href={linkToPage([])}>
          {say("First page")}
        </a>
      )}
      {page > 1 && (
        <a class="button" href={linkToPage(cursors.slice(0, -1))}>
          {say("Previous page")}
        </a>
      )}
      {props.next && (
        <a class="button" href={linkToPage([...cursors, props.next])}>
          {say("Next page")}
        </a>
      )}
    </nav>
  );
}
