/** GPU time that nobody metered, and the decisions on it. */

import type { JSX } from "preact";
import { route } from "../api/declarations";
import { SLOWLY_MS, useLoad } from "../api/load";
import type { Gap } from "../api/rows";
import { minute, money, quantity } from "../base/format";
import type { Query } from "../base/place";
import type { Form } from "../forms/form";
import { Action } from "../parts/actions";
import { chosen, Filters, SwitchFilter, TextFilter } from "../parts/filters";
import { Heading, Panel } from "../parts/layout";
import { NodeName, TenantName } from "../parts/links";
import type { Bulk } from "../parts/selection";
import { List, type Column } from "../parts/table";
import { say, term, type Phrase } from "../words/say";

interface Decision {
  kind: Gap["kind"];
  action: string;
  label: Phrase;
  about: Phrase;
  /** Whether it can stop at a time within the gap. */
  takesEnd?: boolean;
}

const DECISIONS: Decision[] = [
  {
    kind: "unbilled",
    action: "bill",
    label: "Bill the gap",
    about:
      "The tenant pays as if its sessions had run through the gap, or up to the time that you give.",
    takesEnd: true,
  },
  {
    kind: "unbilled",
    action: "waive",
    label: "Waive the gap",
    about: "The tenant pays nothing for the gap, unless the node reports that time later.",
  },
  {
    kind: "leased",
    action: "refund",
    label: "Refund the gap",
    about: "The tenant gets back what its lease billed while the node was down.",
    takesEnd: true,
  },
  {
    kind: "leased",
    action: "bill",
    label: "Keep the charge",
    about: "The lease stays billed for the time in which the node was down.",
  },
];

const formOf = ({ action, label, about, takesEnd }: Decision): Form => ({
  of: "gaps resolve",
  label,
  about: say(about),
  given: { action },
  fields: takesEnd ? [{ name: "until", label: "Only up to" }] : [],
});

const fits = (decision: Decision, gap: Gap) =>
  gap.state === "proposed" && gap.kind === decision.kind;

/** A button for each decision that fits any of the gaps. */
function Decisions({ gaps }: { gaps: Gap[] }): JSX.Element {
  return (
    <>
      {DECISIONS.map((decision) => {
        const each = gaps
          .filter((gap) => fits(decision, gap))
          .map(({ id, session }) => ({ name: session, given: { id } }));
        const form = formOf(decision);
        return (
          each.length > 0 && (
            <Action
              key={decision.label}
              {...form}
              {...(each.length > 1 ? { each } : { given: { ...form.given, ...each[0]?.given } })}
            />
          )
        );
      })}
    </>
  );
}

/** For all the unbilled gaps that the query selects. */
export function DecideOnGaps({ query }: { query: Query }): JSX.Element {
  const gaps = useLoad<Gap>(route("gaps list", query), SLOWLY_MS).reply?.data ?? [];
  return <Decisions gaps={gaps.filter(({ kind }) => kind === "unbilled")} />;
}

const COLUMNS: Column<Gap>[] = [
  ["Start", (row) => minute(row.start), "time"],
  ["End", (row) => minute(row.end), "time"],
  [
    "Node",
    (row) => (
      <span>
        <NodeName node={row.node} /> <small>{term(row.cause)}</small>
      </span>
    ),
  ],
  [
    "Tenant",
    (row) => (
      <span>
        <TenantName tenant={row.tenant} /> <small>{row.session}</small>
      </span>
    ),
  ],
  ["Quantity", (row) => quantity(row.quantity, row.unit), "number"],
  ["Amount", (row) => money(row.amount), "number"],
  [
    "Decision",
    (row) =>
      row.state === "proposed" ? (
        <div class="actions">
          <Decisions gaps={[row]} />
        </div>
      ) : (
        <span>
          {term(`gap.${row.action}`)} <small>{row.reason}</small>
        </span>
      ),
    "buttons",
  ],
];

const bulk = (): Bulk<Gap> => ({
  nameOf: (gap) => gap.id,
  actions: DECISIONS.map((decision) => ({
    ...formOf(decision),
    givenFor: ({ id }) => ({ id }),
    appliesTo: (gap) => fits(decision, gap),
  })),
});

export function GapList(props: { query?: Query; filter?: Query }): JSX.Element {
  return (
    <List
      {...props}
      of="gaps list"
      name="gaps"
      pauseMs={SLOWLY_MS}
      columns={COLUMNS}
      bulk={bulk()}
      empty="No gaps are waiting for a decision."
    />
  );
}

export function GapsView(): JSX.Element {
  return (
    <>
      <Heading title={say("Gaps")} />
      <Panel
        hint={say(
          "These are the sessions that were running while their node did not report. A negative amount is a refund.",
        )}
      >
        <Filters>
          <TextFilter name="tenant" label="Tenant ID" />
          <SwitchFilter name="all" label="Include decided gaps" />
        </Filters>
        <GapList query={chosen("all")} filter={chosen("tenant")} />
      </Panel>
    </>
  );
}
