/** Selecting rows of one page, and acting on them all with one form. */

import type { JSX } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import { changes } from "../api/client";
import { may } from "../api/declarations";
import { number } from "../base/format";
import type { Query } from "../base/place";
import { useShared } from "../base/shared";
import { labelOf, type Form } from "../forms/form";
import { say } from "../words/say";
import { Action } from "./actions";

export interface BulkAction<Row> extends Omit<Form, "each"> {
  /** What the operation is given for one row. */
  givenFor: (row: Row) => Query;
  /** What the form says of its rows, if more than their names. */
  summaryOf?: (rows: Row[]) => string;
  /** The action skips the other rows. */
  appliesTo?: (row: Row) => boolean;
}

export interface Bulk<Row> {
  /** Tells a row from all others, and stands for it in the result. */
  nameOf: (row: Row) => string;
  actions: BulkAction<Row>[];
}

export interface Selection<Row> extends Bulk<Row> {
  selectable: Row[];
  selected: Row[];
  set: (rows: Row[], isSelected: boolean) => void;
}

const applies = <Row,>(action: BulkAction<Row>, row: Row) => action.appliesTo?.(row) ?? true;

/** Undefined if the viewer can do nothing with these rows. Any change empties the selection. */
export function useSelection<Row>(rows: Row[], bulk?: Bulk<Row>): Selection<Row> | undefined {
  const [names, setNames] = useState<string[]>([]);
  const changeCount = useShared(changes);
  useEffect(() => setNames((old) => (old.length > 0 ? [] : old)), [changeCount]);

  const actions = bulk?.actions.filter((action) => may(action.of)) ?? [];
  const selectable = rows.filter((row) => actions.some((action) => applies(action, row)));
  if (!bulk || selectable.length === 0) return undefined;
  const { nameOf } = bulk;
  const selected = selectable.filter((row) => names.includes(nameOf(row)));
  const set = (some: Row[], isSelected: boolean) =>
    setNames(
      selectable
        .filter((row) => (some.includes(row) ? isSelected : selected.includes(row)))
        .map(nameOf),
    );
  return { nameOf, actions, selectable, selected, set };
}

export function SelectRow<Row>(props: { selection: Selection<Row>; row: Row }): JSX.Element | null {
  const { selection, row } = props;
  if (!selection.selectable.includes(row)) return null;
  return (
    <input
      type="checkbox"
      aria-label={say("Select {name}", { name: selection.nameOf(row) })}
      checked={selection.selected.includes(row)}
      onChange={(event) => selection.set([row], event.currentTarget.checked)}
    />
  );
}

function BulkButton<Row>(props: {
  action: BulkAction<Row>;
  selection: Selection<Row>;
}): JSX.Element | null {
  const { action, selection } = props;
  const rows = selection.selected.filter((row) => applies(action, row));
  const each = rows.map((row) => ({ name: selection.nameOf(row), given: action.givenFor(row) }));
  if (each.length === 0) return null;
  return (
    <Action
      {...action}
      each={each}
      title={say("{action}: {count} selected", {
        action: labelOf(action),
        count: number(each.length),
      })}
      about={
        <>
          {action.about}
          <strong class="bulk-rows">
            {action.summaryOf?.(rows) ?? each.map(({ name }) => name).join(", ")}
          </strong>
        </>
      }
    />
  );
}

export function SelectionBar<Row>({ selection }: { selection: Selection<Row> }): JSX.Element {
  const { selectable, selected } = selection;
  const hasAll = selected.length === selectable.length;
  const box = useRef<HTMLInputElement>(null);
  useEffect(() => {
    if (box.current) box.current.indeterminate = selected.length > 0 && !hasAll;
  });
  return (
    <div class={`selection ${selected.length > 0 ? "in-use" : ""}`}>
      <label class="switch">
        <input
          ref={box}
          type="checkbox"
          checked={hasAll}
          onChange={() => selection.set(selectable, !hasAll)}
        />
        {say("Select all on this page")}
      </label>
      {selected.length > 0 && (
        <div class="actions" role="group" aria-label={say("Selected rows")}>
          <strong>{say("{count} selected", { count: number(selected.length) })}</strong>
          {selection.actions.map((action, index) => (
            <BulkButton key={index} action={action} selection={selection} />
          ))}
        </div>
      )}
    </div>
  );
}
