/** What can be priced: the meters, and the names of SKUs. */

import type { JSX } from "preact";
import { Action } from "../parts/actions";
import { Heading, Panel } from "../parts/layout";
import { List, type Column } from "../parts/table";
import { say, term } from "../words/say";

interface Meter {
  meter: string;
  unit: string;
  priced_per: string;
  event_type: string | null;
  value_field: string | null;
}

interface Alias {
  model: string;
  sku: string;
}

const METER_COLUMNS: Column<Meter>[] = [
  [
    "Meter",
    (row) => (
      <span>
        {term(row.meter)} <small>{row.meter}</small>
      </span>
    ),
    "wide",
  ],
  ["Price per", (row) => term(row.priced_per)],
  ["Event type", (row) => row.event_type],
  ["Value field", (row) => row.value_field],
];

export function MetersView(): JSX.Element {
  return (
    <>
      <Heading title={say("Meters")}>
        <Action of="meters add" style="primary" />
      </Heading>
      <Panel>
        <List of="meters list" columns={METER_COLUMNS} empty="There are no records." />
      </Panel>
    </>
  );
}

const ALIAS_COLUMNS: Column<Alias>[] = [
  ["Reported as", (row) => row.model, "wide"],
  ["SKU", (row) => row.sku],
  [
    "Actions",
    ({ model, sku }) => (
      <Action
        of="aliases load"
        label="Change"
        title={model}
        asRow="new"
        given={{ model }}
        values={{ sku }}
        toRows={(row) => [{ sku: "", ...row }]}
      />
    ),
    "buttons",
  ],
];

export function AliasesView(): JSX.Element {
  return (
    <>
      <Heading title={say("Aliases")}>
        <Action of="aliases load" />
        <Action
          of="aliases load"
          label="Add an alias"
          style="primary"
          asRow="new"
          onlyAdds
          fields={["model", { name: "sku", required: true }]}
        />
      </Heading>
      <Panel
        hint={say(
          "An alias gives one SKU, and so one price, to a model that sources spell differently.",
        )}
      >
        <List of="aliases list" columns={ALIAS_COLUMNS} empty="There are no aliases." />
      </Panel>
    </>
  );
}
