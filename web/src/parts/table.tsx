/** Tables, and the lists that the server sorts, filters and pages. */

import type { ComponentChildren, JSX } from "preact";
import { useContext, useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import { changes, get, type Rows } from "../api/client";
import { route } from "../api/declarations";
import { useLoad } from "../api/load";
import type { Query } from "../base/place";
import { useShared } from "../base/shared";
import { say, type Phrase } from "../words/say";
import { fieldOf, fieldsOf, type Column, type Columns } from "./columns";
import { Conditions } from "./conditions";
import { EnclosingList, listState } from "./list_state";
import { csvName, ListTools, Pager } from "./list_tools";
import { SelectionBar, SelectRow, useSelection, type Bulk } from "./selection";
import { Empty, Loaded } from "./states";

export type { Column };

const PAGE_ROWS = 50;

/** A press sorts by the column, with numbers and times highest first. The next reverses that. */
function ColumnHeading<Row>({ column }: { column: Column<Row> }): JSX.Element {
  const [title, , style] = column;
  const list = useContext(EnclosingList);
  const field = list && fieldOf(list.of, column);
  if (!field)
    return (
      <th class={style} scope="col">
        {say(title)}
      </th>
    );
  const [up, down] = [field.name, `-${field.name}`];
  const [sort] = list.sort.split(",");
  const first = field.type === "text" && !field.choices ? up : down;
  return (
    <th
      class={style}
      scope="col"
      aria-sort={sort === up ? "ascending" : sort === down ? "descending" : undefined}
    >
      <button onClick={() => list.setSort(sort === up ? down : sort === down ? up : first)}>
        {say(title)}
      </button>
    </th>
  );
}

/** CSS sees that a cell has no content, but not that its content is blank. */
function markBlankCells(body: HTMLElement | null): void {
  for (const cell of body?.querySelectorAll("td") ?? [])
    cell.toggleAttribute(
      "data-blank",
      cell.hasChildNodes() && !cell.textContent.trim() && !cell.querySelector("input, svg, meter"),
    );
}

/** At phone width each row becomes a card. */
export function Table<Row>(props: {
  rows: Row[];
  columns: Columns<Row>;
  empty?: ComponentChildren;
  bulk?: Bulk<Row>;
}): JSX.Element {
  const columns = props.columns.filter((column) => column !== false);
  const selection = useSelection(props.rows, props.bulk);
  const body = useRef<HTMLTableSectionElement>(null);
  useLayoutEffect(() => markBlankCells(body.current));
  const list = useContext(EnclosingList);
  const tools = list && (
    <ListTools list={list} fields={fieldsOf(list.of, columns)} rows={props.rows} />
  );
  if (props.rows.length === 0) {
    const empty = list?.conditions.length ? undefined : props.empty;
    return (
      <>
        {tools}
        <Empty>{empty ?? say("No records match these filters.")}</Empty>
      </>
    );
  }
  return (
    <>
      {tools}
      {selection && <SelectionBar selection={selection} />}
      <div class={`scroller ${selection ? "selectable" : ""}`}>
        <table>
          <thead>
            <tr>
              {selection && (
                <th class="select" scope="col">
                  {say("Select")}
                </th>
              )}
              {columns.map((column) => (
                <ColumnHeading key={column[0]} column={column} />
              ))}
            </tr>
          </thead>
          <tbody ref={body}>
            {props.rows.map((row, index) => (
              <tr key={index}>
                {selection && (
                  <td class="select">
                    <SelectRow selection={selection} row={row} />
                  </td>
                )}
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
    </>
  );
}

/** Counting reads the whole list, so it has its own request, and the page does not wait for it. */
function useCount(url: string | false): number | undefined {
  const [counted, setCounted] = useState<{ url: string; count?: number }>();
  const changeCount = useShared(changes);
  useEffect(() => {
    if (!url) return;
    const stop = new AbortController();
    get<Rows<unknown>>(url, stop.signal).then(
      ({ matching }) => setCounted({ url, count: matching }),
      () => undefined, // The page's own request reports any failure.
    );
    return () => stop.abort();
  }, [url, changeCount]);
  return counted?.url === url ? counted.count : undefined;
}

interface PagedProps {
  /** The command. */
  of: string;
  /** Its parameters. `sort` is the usual order, and `where` is added to the viewer's conditions. */
  query?: Query;
  /** Tells apart the lists of one view. */
  name?: string;
  /** The start of the exported file's name, if not the command. */
  fileName?: string;
  pauseMs?: number;
  pageRows?: number;
  /** How many rows the query has, if that is known without counting. */
  count?: number;
}

/** One page of a list. A Table among the children gets the controls to sort, filter and export. */
// eslint-disable-next-line @typescript-eslint/no-unnecessary-type-parameters -- as in useLoad
export function Paged<Row, Extras = unknown>(
  props: PagedProps & { children: (reply: Rows<Row> & Extras) => ComponentChildren },
): JSX.Element {
  const { of, query = {}, pageRows = PAGE_ROWS } = props;
  const list = listState(of, props.name, query.sort as string | undefined);
  const after = list.cursors.at(-1);
  const where = [...((query.where as string[] | undefined) ?? []), ...list.conditions];
  // Equal rows follow the sort's direction. The server is also quickest when it reads them that way.
  const isNewestFirst = query["newest-first"] && !/^\w/.test(list.sort);
  const whole = { ...query, where, sort: list.sort, "newest-first": isNewestFirst };
  const load = useLoad<Row, Extras & { as_of?: string; period?: string }>(
    // A sort reads the whole list anyway, so it counts too.
    route(of, { ...whole, limit: pageRows, after, count: Boolean(list.sort) }),
    props.pauseMs,
  );

  // The rows stay while another order or page of them loads, so that a control keeps the focus.
  const last = useRef({ key: "", reply: load.reply });
  const key = route(of, query);
  if (load.reply ?? load.problem ?? key !== last.current.key)
    last.current = { key, reply: load.reply };
  const { reply } = last.current;
  const isReplacing = Boolean(reply) && !load.reply;

  const hasPages = Boolean(after ?? reply?.next);
  const known = list.conditions.length === 0 ? props.count : undefined;
  const counted = useCount(
    hasPages && known === undefined && !list.sort && route(of, { ...whole, limit: 1, count: true }),
  );
  const count = reply?.matching ?? (hasPages ? (known ?? counted) : reply?.data.length);
  const fileName = csvName(props.fileName ?? of, {
    ...query,
    period: query.period ?? reply?.period,
  });
  return (
    <EnclosingList.Provider value={{ ...list, query: whole, fileName, count, asOf: reply?.as_of }}>
      {load.problem && !reply && list.conditions.length > 0 && (
        <div class="list-tools">
          <Conditions list={list} fields={[]} />
        </div>
      )}
      <Loaded from={{ ...load, reply }}>{props.children}</Loaded>
      {isReplacing && <span class="loading replacing" aria-hidden />}
      <Pager list={list} next={load.reply?.next} pageCount={count && Math.ceil(count / pageRows)} />
    </EnclosingList.Provider>
  );
}

/** `empty` is for when there is nothing at all, and not when a filter leaves nothing. */
export function List<Row>(
  props: PagedProps & {
    filter?: Query;
    columns: Columns<Row>;
    empty: Phrase;
    bulk?: Bulk<Row>;
  },
): JSX.Element {
  const isFiltered = Object.values(props.filter ?? {})
    .flat()
    .some(Boolean);
  return (
    <Paged<Row> {...props} query={{ ...props.query, ...props.filter }}>
      {({ data }) => (
        <Table
          rows={data}
          columns={props.columns}
          bulk={props.bulk}
          empty={isFiltered ? undefined : say(props.empty)}
        />
      )}
    </Paged>
  );
}
