import type { JSX } from "preact";
import type { Rule } from "../api/rows";
import { number } from "../base/format";
import { Action } from "../parts/actions";
import { chosen, Filters, TextFilter } from "../parts/filters";
import { Badge, Heading, Panel } from "../parts/layout";
import { TenantName } from "../parts/links";
import { List, type Column } from "../parts/table";
import { say, term } from "../words/say";

const GLOBAL = "*";
const BUILT_IN = ["daily_card_hours", "negative_invoice", "zero_week"];

function RuleActions({ rule }: { rule: Rule }): JSX.Element {
  const tenant = rule.tenant !== GLOBAL && rule.tenant;
  return (
    <div class="actions">
      <Action
        of="rules set"
        label="Change"
        title={rule.rule}
        about={say(
          "An invoice on hold for this rule is issued at once if it no longer breaks the rule.",
        )}
        given={{ rule: rule.rule, tenant }}
        fields={["threshold", "severity", "action", "state"]}
        values={{ ...rule }}
      />
      {(tenant || !BUILT_IN.includes(rule.rule)) && (
        <Action
          of="rules remove"
          label="Remove"
          title={rule.rule}
          about={say(
            "An invoice on hold for this rule is issued at once if it no longer breaks the rule.",
          )}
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
    threshold: number(rule.threshold),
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

export function RulesView(): JSX.Element {
  const about = say("A tenant's own rule replaces the global rule of the same name.");
  return (
    <>
      <Heading title={say("Rules")}>
        <Action of="rules set" label="Add a rule" style="primary" about={about} />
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
