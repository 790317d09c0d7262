import type { JSX } from "preact";
import { SLOWLY_MS } from "../api/load";
import type { Finding } from "../api/rows";
import { minute, money, number } from "../base/format";
import { linkTo, place } from "../base/place";
import { Action } from "../parts/actions";
import { ChoiceFilter, chosen, Filters, SwitchFilter, TextFilter } from "../parts/filters";
import { Badge, Facts, Heading, Panel } from "../parts/layout";
import { TenantName } from "../parts/links";
import { listState } from "../parts/list_state";
import type { Bulk } from "../parts/selection";
import { Message } from "../parts/message";
import { List, type Column } from "../parts/table";
import { say, term } from "../words/say";
import { canBeReopened, canBeResolved, holdsInvoice, RESOLUTIONS } from "./resolutions";

export const SEVERITIES = ["high", "medium", "low"];
const KINDS = [
  "surge",
  "spike",
  "baseline",
  "zero",
  "rule",
  "invoice",
  "gap",
  "mismatch",
  "skew",
  "breaker",
  "books",
];

/** A finding's link carries the queue's filters, order and page, for the way back. */
const findingLink = (id: number) =>
  linkTo(["findings", id], { queue: new URLSearchParams(place.value.query).toString() });

export const queueLink = (): string =>
  linkTo(["findings"], Object.fromEntries(new URLSearchParams(place.value.query.queue)));

const COLUMNS: Column<Finding>[] = [
  [
    "Finding",
    (row) => (
      <a href={findingLink(row.id)}>
        #{row.id}: <Message text={row.message} isPlain />
      </a>
    ),
    "wide",
  ],
  ["Severity", (row) => <Badge code={row.severity} />],
  ["Kind", (row) => term(row.kind), "time"],
  ["Tenant", (row) => <TenantName tenant={row.tenant} />],
  ["Start", (row) => minute(row.start), "time"],
  [
    "State",
    (row) => (holdsInvoice(row) ? <Badge code="holds_invoice" /> : term(row.state)),
    "time",
  ],
  ["Amount at risk", (row) => money(row.amount), "number"],
];

const bulk = (): Bulk<Finding> => ({
  nameOf: (row) => `#${row.id}`,
  actions: [
    ...RESOLUTIONS.map(([as, label, about]) => ({
      of: "findings resolve",
      label,
      about: say(about),
      given: { as },
      fields: [],
      givenFor: (row: Finding) => ({ ids: row.id }),
      // Closing a breaker's finding freezes tenants, which its own page explains.
      appliesTo: (row: Finding) => canBeResolved(row) && row.kind !== "breaker",
    })),
    { of: "findings reopen", givenFor: (row) => ({ id: row.id }), appliesTo: canBeReopened },
  ],
});

type Detected = Record<"raised" | "escalated" | "cleared" | "frozen", number>;

function Detect(): JSX.Element {
  return (
    <Action<Detected>
      of="detect"
      result={(row) => (
        <Facts
          of={[
            ["New findings", number(row.raised)],
            ["Escalated findings", number(row.escalated)],
            ["Cleared findings", number(row.cleared)],
            ["Tenants frozen", number(row.frozen)],
          ]}
        />
      )}
    />
  );
}

export function FindingsView(): JSX.Element {
  const filter = chosen("tenant", "severity", "kind");
  const { blocking } = chosen("blocking");
  // The server resolves by these filters alone, and knows none of the list's further conditions.
  const isOnlyFiltered =
    Object.values(filter).some(Boolean) &&
    !blocking &&
    listState("findings list").conditions.length === 0;
  return (
    <>
      <Heading title={say("Review queue")}>
        {isOnlyFiltered && (
          <Action
            of="findings resolve"
            label="Resolve all that match"
            about={say(
              "This closes every open finding that matches the filters, on all pages. An invoice on hold for one of them is issued.",
            )}
            given={filter}
            fields={["as"]}
          />
        )}
        <Detect />
      </Heading>
      <Panel>
        <Filters>
          <TextFilter name="tenant" label="Tenant ID" />
          <ChoiceFilter name="severity" label="Severity" choices={SEVERITIES} />
          <ChoiceFilter name="kind" label="Kind" choices={KINDS} />
          <SwitchFilter name="blocking" label="Only those that hold an invoice" />
          <SwitchFilter name="all" label="Include closed findings" />
        </Filters>
        <List
          of="findings list"
          query={{ sort: "-severity,-blocks,-id", ...chosen("all") }}
          filter={{ ...filter, where: blocking ? ["blocks=yes", "state=open"] : [] }}
          pauseMs={SLOWLY_MS}
          columns={COLUMNS}
          bulk={bulk()}
          empty="No findings are waiting for review."
        />
      </Panel>
    </>
  );
}
