import type { JSX } from "preact";
import { post } from "../api/client";
import { route } from "../api/declarations";
import { useLoad } from "../api/load";
import type { Price } from "../api/rows";
import { duration, minute, money, number } from "../base/format";
import { Action } from "../parts/actions";
import { ChoiceFilter, chosen, Filters, TextFilter } from "../parts/filters";
import { Badge, Heading, Panel } from "../parts/layout";
import { TenantName } from "../parts/links";
import { List, type Column } from "../parts/table";
import { say, term } from "../words/say";

function termsOf(price: Price): string {
  const { plan, above, minimum_seconds, increment_seconds } = price;
  return [
    plan && say("plan {plan}", { plan }),
    term(price.class),
    above && say("above {quantity}", { quantity: number(above) }),
    term(price.tier_mode),
    minimum_seconds && say("at least {time}", { time: duration(minimum_seconds) }),
    increment_seconds && say("in steps of {time}", { time: duration(increment_seconds) }),
  ]
    .filter(Boolean)
    .join(" · ");
}

const STATUSES = ["in_force", "upcoming", "replaced", "ended", "waiting"];

function dateOf(time: string | null, month: string | null): string | null {
  return month ? say("Start of {month}", { month }) : time && minute(time);
}

function EndPrice({ price }: { price: Price }): JSX.Element {
  const { meter, sku, tenant, plan } = price;
  return (
    <Action
      of="prices end"
      label="End the price"
      title={[term(meter), sku, tenant ?? plan, term(price.class)].filter(Boolean).join(" · ")}
      about={say(
        "This ends the price with all its tiers, and the next most specific price then applies. A price that starts later is not ended.",
      )}
      given={{ meter, sku, tenant, plan, class: price.class }}
      fields={[{ name: "at", type: "text" }]}
      values={{ at: price.status === "upcoming" ? (price.from_month ?? price.from) : null }}
    />
  );
}

const canEnd = (price: Price) =>
  ["in_force", "upcoming"].includes(price.status) && !Number(price.above);

const COLUMNS: Column<Price>[] = [
  ["Meter", (row) => term(row.meter)],
  ["SKU", (row) => (row.sku === "*" ? say("Any other") : row.sku)],
  ["Tenant", (row) => (row.tenant ? <TenantName tenant={row.tenant} /> : say("All"))],
  ["From", (row) => dateOf(row.from, row.from_month) ?? say("Always"), "time"],
  ["Until", (row) => dateOf(row.until, row.until_month), "time"],
  ["Terms", termsOf],
  ["Price", (row) => `${money(row.price)} / ${term(row.per)}`, "number"],
  ["Status", (row) => <Badge code={row.status} />],
  ["Actions", (row) => canEnd(row) && <EndPrice price={row} />, "buttons"],
];

export function PricesView(): JSX.Element {
  const meters = useLoad<{ meter: string }>(route("meters list")).reply?.data.map(
    (row) => row.meter,
  );
  const warning = say(
    "Changing a price for a month that is already invoiced leads to a credit note or a debit note.",
  );
  return (
    <>
      <Heading title={say("Prices")}>
        <Action of="prices load" label="Import a file" about={warning} />
        <Action
          of="prices load"
          label="Add a price"
          style="primary"
          about={warning}
          asRow="new"
          values={{ meter: "card_time" }}
          fields={[{ name: "meter", choices: meters }, "sku", "price", "from", "until", "tenant"]}
        />
      </Heading>
      <Panel
        hint={say(
          "The most specific price applies. Among equally specific prices, the one that took effect last applies.",
        )}
      >
        <Filters>
          <TextFilter name="search" label="Meter, SKU or tenant" />
          <ChoiceFilter name="status" label="Status" choices={STATUSES} />
        </Filters>
        <List
          of="prices list"
          filter={chosen("search", "status")}
          columns={COLUMNS}
          empty="There are no prices yet, so nothing can be billed."
        />
      </Panel>
    </>
  );
}
