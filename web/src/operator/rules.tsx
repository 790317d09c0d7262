import type { JSX } from "preact";
import type { Rule } from "../api/rows";
import { minute, money, number } from "../base/format";
import { Action } from "../parts/actions";
import { chosen, Filters, TextFilter } from "../parts/filters";
import { Badge, Heading, Panel } from "../parts/layout";
import { TenantName } from "../parts/links";
import { List, Table, type Column } from "../parts/table";
import { say, term } from "../words/say";

const GLOBAL = "*";
const BUILT_IN = ["daily_card_hours", "negative_invoice", "zero_week"];

function RuleActions({ rule }: { rule: Rule }): JSX.Element {
  const tenant = rule.tenant !== GLOBAL && rule.tenant;
  const isBuiltIn = BUILT_IN.includes(rule.rule);
  const about = say(
    "An invoice on hold for this rule is issued at once if it no longer breaks the rule.",
  );
  const fields = [
    ...(isBuiltIn ? [] : ["measure", "window", "comparison"]),
    "threshold",
    "action",
    "severity",
    "state",
  ].map((name) => ({ name, required: true }));
  const change = { of: "rules change", title: rule.rule, about, values: { ...rule, tenant: "" } };
  return (
    <div class="actions">
      <Action {...change} given={{ rule: rule.rule, tenant }} fields={fields} />
      {!tenant && (
        <Action
          {...change}
          label="Change for one tenant"
          onlyAdds
          given={{ rule: rule.rule }}
          fields={[{ name: "tenant", required: true }, ...fields]}
        />
      )}
      {(tenant || !isBuiltIn) && (
        <Action
          of="rules remove"
          title={rule.rule}
          about={about}
          given={{ rule: rule.rule, tenant }}
          fields={[]}
        />
      )}
    </div>
  );
}

function conditionOf(rule: Rule): string {
  if (rule.rule === "daily_card_hours" && Number(rule.threshold) === 0) return say("No limit");
  return say("{measure} {comparison} {threshold} in a {window}", {
    measure: term(rule.measure),
    comparison: term(rule.comparison),
    threshold: (["amount", "invoice_total"].includes(rule.measure) ? money : number)(
      rule.threshold,
    ),
    window: term(rule.window),
  });
}

const COLUMNS: Column<Rule>[] = [
  ["Name", (row) => <code>{row.rule}</code>],
  ["Tenant", (row) => (row.tenant === GLOBAL ? say("All") : <TenantName tenant={row.tenant} />)],
  ["Condition", conditionOf],
  ["Severity", (row) => <Badge code={row.severity} />],
  ["Response", (row) => term(row.action)],
  ["State", (row) => <Badge code={row.state} />],
  ["Actions", (row) => <RuleActions rule={row} />, "buttons"],
];

interface Reaction {
  time: string;
  tenant: string;
  action: string;
  message: string;
}

const BACKTEST_COLUMNS: Column<Reaction>[] = [
  ["Time", (row) => minute(row.time), "time"],
  [
    "Finding",
    (row) => (
      <span>
        <strong>{row.tenant}</strong> {row.message} <small>{term(row.action)}</small>
      </span>
    ),
  ],
];

export function RulesView(): JSX.Element {
  const about = say("A tenant's own rule replaces the global rule of the same name.");
  return (
    <>
      <Heading title={say("Rules")}>
        <Action<Reaction>
          of="backtest"
          result={(_, { data }) => (
            <Table
              rows={data}
              columns={BACKTEST_COLUMNS}
              empty={say("These jobs would have raised no finding.")}
            />
          )}
        />
        <Action of="rules add" style="primary" />
      </Heading>
      <Panel hint={about}>
        <Filters>
          <TextFilter name="search" label="Rule or tenant" />
        </Filters>
        <List
          of="rules list"
          filter={chosen("search")}
          columns={COLUMNS}
          empty="There are no records."
        />
      </Panel>
    </>
  );
}
