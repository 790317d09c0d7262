import type { JSX } from "preact";
import { SLOWLY_MS } from "../api/load";
import type { Finding } from "../api/rows";
import { minute, money } from "../base/format";
import { linkTo } from "../base/place";
import { language } from "../base/viewer";
import { ChoiceFilter, chosen, Filters, SwitchFilter, TextFilter } from "../parts/filters";
import { Badge, Heading, Panel } from "../parts/layout";
import { TenantName } from "../parts/links";
import { List, type Column } from "../parts/table";
import { say, term } from "../words/say";

export const SEVERITIES = ["high", "medium", "low"];
const KINDS = [
  "spike",
  "baseline",
  "zero",
  "rule",
  "invoice",
  "gap",
  "mismatch",
  "breaker",
  "books",
];

const COLUMNS: Column<Finding>[] = [
  [
    "Finding",
    (row) => (
      <a href={linkTo(["findings", row.id])}>
        #{row.id}: {row.message}
      </a>
    ),
    "wide",
  ],
  ["Severity", (row) => <Badge code={row.severity} />],
  ["Kind", (row) => term(row.kind), "time"],
  ["Tenant", (row) => <TenantName tenant={row.tenant} />],
  ["Start", (row) => minute(row.start), "time"],
  ["State", (row) => term(row.state), "time"],
  ["Amount at risk", (row) => money(row.amount), "number"],
];

export function FindingsView(): JSX.Element {
  return (
    <>
      <Heading title={say("Review queue")} />
      <Panel>
        <Filters>
          <TextFilter name="tenant" label="Tenant ID" />
          <ChoiceFilter name="severity" label="Severity" choices={SEVERITIES} />
          <ChoiceFilter name="kind" label="Kind" choices={KINDS} />
          <SwitchFilter name="all" label="Include closed findings" />
        </Filters>
        <List
          of="findings list"
          query={{ "newest-first": true, language: language.value, ...chosen("all") }}
          filter={chosen("tenant", "severity", "kind")}
          pauseMs={SLOWLY_MS}
          columns={COLUMNS}
          empty="No findings are waiting for review."
        />
      </Panel>
    </>
  );
}
