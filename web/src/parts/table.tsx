import type { ComponentChildren, JSX } from "preact";
import { type Rows } from "../api/client";
import { route } from "../api/declarations";
import { useLoad } from "../api/load";
import { linkWith, place, type Query } from "../base/place";
import { say, type Phrase } from "../words/say";
import { Empty, Loaded } from "./states";

const PAGE_ROWS = 50;

export type Column<Row> = [
  title: Phrase,
  cell: (row: Row) => ComponentChildren,
  style?: "number" | "time" | "wide" | "buttons",
];

/** A column that is false is left out. At phone width each row becomes a block. */
export function Table<Row>(props: {
  rows: Row[];
  columns: (Column<Row> | false)[];
  empty?: ComponentChildren;
}): JSX.Element {
  const columns = props.columns.filter((column) => column !== false);
  if (props.rows.length === 0)
    return <Empty>{props.empty ?? say("No records match these filters.")}</Empty>;
  return (
    <div class="scroller">
      <table>
        <thead>
          <tr>
            {columns.map(([title, , style]) => (
              <th key={title} class={style} scope="col">
                {say(title)}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {props.rows.map((row, index) => (
            <tr key={index}>
              {columns.map(([title, cell, style]) => (
                <td key={title} class={style} data-title={say(title)}>
                  {cell(row)}
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}

/** Every parameter that holds a page's cursor starts with this. */
export const CURSOR = "after";

/** One page of a route. `name` tells apart the cursors of the lists in one view. */
// eslint-disable-next-line @typescript-eslint/no-unnecessary-type-parameters -- as in useLoad
export function Paged<Row, Extras = unknown>(props: {
  of: string;
  query?: Query;
  name?: string;
  pauseMs?: number;
  children: (reply: Rows<Row> & Extras) => ComponentChildren;
}): JSX.Element {
  const cursor = props.name ? `${CURSOR}-${props.name}` : CURSOR;
  const after = place.value.query[cursor];
  const url = route(props.of, { ...props.query, limit: PAGE_ROWS, after });
  return (
    <Loaded from={useLoad<Row, Extras>(url, props.pauseMs)}>
      {(reply) => (
        <>
          {props.children(reply)}
          {(after ?? reply.next) && (
            <nav class="pager" aria-label={say("Pages")}>
              {after && (
                <a class="button" href={linkWith({ [cursor]: null })}>
                  {say("First page")}
                </a>
              )}
              {reply.next && (
                <a class="button" href={linkWith({ [cursor]: reply.next })}>
                  {say("Next page")}
                </a>
              )}
            </nav>
          )}
        </>
      )}
    </Loaded>
  );
}

/** `empty` is for when there is nothing at all, and not when `filter` leaves nothing. */
export function List<Row>(props: {
  of: string;
  query?: Query;
  filter?: Query;
  name?: string;
  pauseMs?: number;
  columns: (Column<Row> | false)[];
  empty: Phrase;
}): JSX.Element {
  const isFiltered = Object.values(props.filter ?? {}).some(Boolean);
  return (
    <Paged<Row> {...props} query={{ ...props.query, ...props.filter }}>
      {({ data }) => (
        <Table
          rows={data}
          columns={props.columns}
          empty={isFiltered ? undefined : say(props.empty)}
        />
      )}
    </Paged>
  );
}
