/** A tenant's frozen API keys, and the budgets of its keys, projects and users. */

import type { JSX } from "preact";
import { may } from "../api/declarations";
import type { Decimal } from "../api/rows";
import { minute, money } from "../base/format";
import { isOperator } from "../base/viewer";
import { Action } from "../parts/actions";
import { Badge, Panel } from "../parts/layout";
import { List } from "../parts/table";
import { say, term } from "../words/say";

interface RefusedKey {
  api_key: string;
  state: string;
  cause: string;
  since: string;
}

interface Budget {
  label: string;
  window: string;
  set_by: string;
  amount: Decimal;
  spent: Decimal;
  state: string;
  resets: string;
}

export function FreezeKey(props: { tenant: string; apiKey?: string }): JSX.Element {
  const { tenant, apiKey } = props;
  return (
    <Action
      of="api-keys freeze"
      about={say("A gateway that checks keys refuses this key. Other keys are not affected.")}
      given={apiKey ? { tenant, "api-key": apiKey } : { tenant }}
    />
  );
}

export function UnfreezeKey({ tenant, apiKey }: { tenant: string; apiKey: string }): JSX.Element {
  return (
    <Action
      of="api-keys unfreeze"
      label="Unfreeze the key"
      about={say("The API key {key} can then be used again.", { key: apiKey })}
      given={{ tenant, "api-key": apiKey }}
    />
  );
}

export function SetBudget({ tenant, apiKey }: { tenant: string; apiKey?: string }): JSX.Element {
  const label = apiKey && `api_key=${apiKey.replaceAll("%", "%25").replaceAll(",", "%2C")}`;
  return (
    <Action
      of="budgets set"
      given={label ? { tenant, label } : { tenant }}
      adjustments={[
        { name: "label", label: "Applies to", suggestions: ["api_key=", "project=", "user="] },
        { name: "window", termPrefix: "budget." },
      ]}
    />
  );
}

/** Operators and the tenant each change only their own, but an operator can remove both. */
function BudgetActions({ tenant, budget }: { tenant: string; budget: Budget }): JSX.Element {
  const { label, window, set_by, amount } = budget;
  const isOwn = (set_by === "operator") === isOperator();
  const given = { tenant, label, window };
  return (
    <>
      {isOwn && <Action of="budgets set" label="Edit" given={given} values={{ amount }} />}
      {(isOwn || isOperator()) && (
        <Action of="budgets remove" about={label} given={{ ...given, "set-by": set_by }} />
      )}
    </>
  );
}

export function LimitsSection({ tenant }: { tenant: string }): JSX.Element {
  const mayUnfreeze = ({ cause }: RefusedKey) =>
    cause === "tenant" || (cause !== "budget" && isOperator());
  return (
    <>
      <Panel title={say("Stopped API keys")} actions={<FreezeKey tenant={tenant} />}>
        <List<RefusedKey>
          of="api-keys list"
          query={{ tenant }}
          columns={[
            ["API key", (row) => <span class="unbroken">{row.api_key}</span>, "wide"],
            ["Status", (row) => <Badge code={row.state} />],
            ["Reason", (row) => term(`stopped.${row.cause}`)],
            ["Since", (row) => minute(row.since), "time"],
            may("api-keys unfreeze") && [
              "Actions",
              (row) => mayUnfreeze(row) && <UnfreezeKey tenant={tenant} apiKey={row.api_key} />,
              "buttons",
            ],
          ]}
          empty="No API key is stopped."
        />
      </Panel>
      <Panel
        title={say("Budgets")}
        hint={say(
          "An API key, a project or a user that has spent its budget is refused until the day or the month ends. Amounts include tax.",
        )}
        actions={<SetBudget tenant={tenant} />}
      >
        <List<Budget>
          of="budgets list"
          query={{ tenant }}
          columns={[
            ["Applies to", (row) => <span class="unbroken">{row.label}</span>, "wide"],
            ["Window", (row) => term(`budget.${row.window}`)],
            ["Budget", (row) => money(row.amount), "number"],
            ["Spent", (row) => money(row.spent), "number"],
            ["Status", (row) => <Badge code={row.state} />],
            ["Starts again", (row) => minute(row.resets), "time"],
            ["Set by", (row) => term(`budget.${row.set_by}`)],
            may("budgets set") && [
              "Actions",
              (row) => <BudgetActions tenant={tenant} budget={row} />,
              "buttons",
            ],
          ]}
          empty="There are no budgets."
        />
      </Panel>
    </>
  );
}
