import type { JSX } from "preact";
import { may, route } from "../api/declarations";
import { useLoad } from "../api/load";
import type { Decimal, Price } from "../api/rows";
import { duration, minute, money, number } from "../base/format";
import { openForm, type Form } from "../forms/form";
import { Action } from "../parts/actions";
import { ChoiceFilter, chosen, Filters, recentMonths, TextFilter } from "../parts/filters";
import { Badge, Heading, Panel } from "../parts/layout";
import { TenantName } from "../parts/links";
import { Message } from "../parts/message";
import { announceFailure } from "../parts/outcome";
import { List, Table, type Column } from "../parts/table";
import { say, term } from "../words/say";
import { priceForm, scopeOf, successorForm } from "./price_form";

function termsOf(price: Price): string {
  const { plan, above, minimum_seconds, increment_seconds } = price;
  return [
    plan && say("plan {plan}", { plan }),
    term(price.class),
    price.labels,
    above && say("above {quantity}", { quantity: number(above) }),
    term(price.tier_mode),
    minimum_seconds && say("at least {time}", { time: duration(minimum_seconds) }),
    increment_seconds && say("in steps of {time}", { time: duration(increment_seconds) }),
  ]
    .filter(Boolean)
    .join(" · ");
}

const STATUSES = ["in_force", "upcoming", "replaced", "corrected", "ended", "waiting"];

function dateOf(time: string | null, month: string | null): string | null {
  return month ? say("Start of {month}", { month }) : time && minute(time);
}

const titleOf = ({ meter, sku, tenant, plan, class: priceClass, labels }: Price) =>
  [term(meter), sku, tenant ?? plan, term(priceClass), labels].filter(Boolean).join(" · ");

const WARNING =
  "Changing a price for a month that is already invoiced leads to a credit note or a debit note.";

function PriceActions({ price }: { price: Price }): JSX.Element | null {
  const change = async () =>
    openForm.set({ ...(await successorForm(price)), title: titleOf(price), about: say(WARNING) });
  if (!may("prices load")) return null;
  return (
    <div class="actions">
      <button onClick={() => void change().catch(announceFailure)}>
        {say("Change the price")}
      </button>
      <Action
        of="prices end"
        title={titleOf(price)}
        about={say(
          "This ends the price with all its tiers, and the next most specific price then applies. A price that starts later is not ended.",
        )}
        given={{ ...scopeOf(price), labels: null, label: price.labels }}
        fields={[{ name: "at", type: "text" }]}
        values={{ at: price.status === "upcoming" ? (price.from_month ?? price.from) : null }}
      />
    </div>
  );
}

const canChange = (price: Price) =>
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
  ["Actions", (row) => canChange(row) && <PriceActions price={row} />, "buttons"],
];

interface Previewed {
  tenant: string;
  before: Decimal | null;
  after: Decimal | null;
  change: Decimal | null;
  note: string | null;
}

const PREVIEW_COLUMNS: Column<Previewed>[] = [
  [
    "Tenant",
    (row) => (
      <span>
        {row.tenant} <small>{row.note && say("on hold")}</small>
      </span>
    ),
  ],
  ["Total before", (row) => money(row.before), "number"],
  ["Total after", (row) => money(row.after), "number"],
  ["Difference", (row) => money(row.change), "number"],
];

const PREVIEW_ROWS_MAX = 50;

function Preview(form: Omit<Form<Previewed>, "of">): JSX.Element {
  return (
    <Action<Previewed>
      {...form}
      of="prices preview"
      given={{ sort: "-change", limit: PREVIEW_ROWS_MAX }}
      values={{ ...form.values, period: recentMonths()[1] }}
      result={(_, { data, next, messages = [] }) => (
        <>
          <Table
            rows={data}
            columns={PREVIEW_COLUMNS}
            empty={say("There is no usage in this period.")}
          />
          {messages.map((text) => (
            <p key={text} class="hint">
              <Message text={text} of="prices preview" isPlain />
            </p>
          ))}
          {next && (
            <p class="hint">
              {say("Only the {count} largest rises are shown.", { count: PREVIEW_ROWS_MAX })}
            </p>
          )}
        </>
      )}
    />
  );
}

export function PricesView(): JSX.Element {
  const meters = useLoad<{ meter: string }>(route("meters list")).reply?.data.map(
    (row) => row.meter,
  );
  return (
    <>
      <Heading title={say("Prices")}>
        <Preview label="Preview a file" />
        <Preview
          label="Preview a price"
          about={say("Shows what each tenant would have paid for a month at this price.")}
          {...priceForm(meters)}
        />
        <Action of="prices load" about={say(WARNING)} />
        <Action
          of="prices load"
          label="Add a price"
          style="primary"
          about={say(WARNING)}
          onlyAdds
          {...priceForm(meters)}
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
          query={{ sort: "status,meter,sku" }}
          filter={chosen("search", "status")}
          columns={COLUMNS}
          empty="There are no prices yet, so nothing can be billed."
        />
      </Panel>
    </>
  );
}
