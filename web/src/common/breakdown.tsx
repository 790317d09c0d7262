/** The rows that add up to a document's lines: its sessions, its API keys, or one key's requests. */

import type { JSX } from "preact";
import type { Decimal, Invoice, InvoiceLine } from "../api/rows";
import { minute, money, quantity, time } from "../base/format";
import { linkTo, place, type Query } from "../base/place";
import { chosen, Filters, monthRange, TextFilter } from "../parts/filters";
import { labelFilter, LabelFilters } from "../parts/label_filters";
import { Facts, Heading, Panel } from "../parts/layout";
import { invoiceLink, tenantLink } from "../parts/links";
import { Paged, Table, type Column } from "../parts/table";
import { ApiKey } from "../tenant/requests";
import { say, term } from "../words/say";

interface BreakdownRow extends Omit<InvoiceLine, "line" | "note"> {
  line: number | null;
  kind: string;
  name: string | null;
  source?: string | null;
  id?: string;
  start: string | null;
  end: string | null;
}

export const documentTitle = (invoice: Invoice): string =>
  `${term(invoice.kind)} ${invoice.number ?? invoice.period}`;

export const fileStem = ({ number, status, tenant, period }: Invoice): string =>
  number ?? `${status}-${tenant}-${period}`;

/** The parameters that name the document to the server. */
export const documentQuery = ({ number, status, tenant, period }: Invoice): Query => ({
  number: number ?? (status === "draft" ? "draft" : "latest"),
  tenant,
  period,
});

export const lineLink = (line: number, query: Query = {}): string =>
  linkTo(place.value.segments, { ...chosen("tenant", "period"), line, ...query });

export const priceOf = ({ price, per }: Pick<InvoiceLine, "price" | "per">): string | null =>
  price && `${money(price)} / ${term(per)}`;

const lineTitle = ({ meter, sku }: Pick<InvoiceLine, "meter" | "sku">) =>
  [term(meter), sku].filter(Boolean).join(" · ");

function RowName({ invoice, row }: { invoice: Invoice; row: BreakdownRow }): JSX.Element {
  const { kind, name, line } = row;
  if (kind === "session" && name)
    return (
      <a href={tenantLink(invoice.tenant, ["sessions", name], { period: invoice.period })}>
        {name}
      </a>
    );
  if (kind !== "key" && kind !== "no_key") return <>{name ?? term(kind)}</>;
  const hasRequests = line !== null && row.sku !== null;
  return <ApiKey name={name} href={hasRequests && lineLink(line, { requests: true, key: name })} />;
}

const QUANTITY: Column<BreakdownRow> = [
  "Quantity",
  (row) => row.quantity && quantity(row.quantity, row.unit, 4),
  "number",
];
const PRICE: Column<BreakdownRow> = ["Price", priceOf, "number"];
const AMOUNT: Column<BreakdownRow> = ["Amount", (row) => money(row.amount), "number"];

const REQUEST_COLUMNS: Column<BreakdownRow>[] = [
  ["Request", (row) => row.id, "wide"],
  ["Time", (row) => time(row.start), "time"],
  ["Source", (row) => row.source],
  QUANTITY,
  PRICE,
  AMOUNT,
];

const shareColumns = (invoice: Invoice, isWhole: boolean): (Column<BreakdownRow> | false)[] => [
  ["Session or API key", (row) => <RowName invoice={invoice} row={row} />, "wide", "name"],
  isWhole && ["Line", (row) => row.kind !== "tax" && lineTitle(row), undefined, "sku"],
  ["Start", (row) => row.start && minute(row.start), "time"],
  !isWhole && ["End", (row) => row.end && minute(row.end), "time"],
  QUANTITY,
  PRICE,
  AMOUNT,
];

/** With a sort, the count comes with the rows, and the evidence is read once for both. */
function Rows(props: {
  query: Query;
  columns: (Column<BreakdownRow> | false)[];
  fileName: string;
}): JSX.Element {
  return (
    <Paged<BreakdownRow, { sum: Decimal }>
      fileName={props.fileName}
      of="invoices breakdown"
      query={{ ...props.query, sort: "line" }}
    >
      {({ data, sum }) => (
        <>
          <Table rows={data} columns={props.columns} />
          {data.length > 0 && (
            <div class="totals">
              <Facts of={[["Total of all rows", <strong key="sum">{money(sum)}</strong>]]} />
            </div>
          )}
        </>
      )}
    </Paged>
  );
}

/** All rows of a credit or debit note. */
export function Causes({ invoice }: { invoice: Invoice }): JSX.Element {
  return (
    <Panel
      title={say("What changed")}
      hint={say(
        "Each row is the difference from what was billed before. Under tiers, a change can move other usage from one price to another.",
      )}
    >
      <Rows
        query={documentQuery(invoice)}
        columns={shareColumns(invoice, true)}
        fileName="breakdown"
      />
    </Panel>
  );
}

export function LineView({ invoice, line }: { invoice: Invoice; line: InvoiceLine }): JSX.Element {
  const { requests, key, search } = chosen("requests", "key", "search");
  const query = {
    ...documentQuery(invoice),
    line: line.line,
    events: !!requests,
    name: key,
    search,
    ...labelFilter(),
  };
  return (
    <>
      <Heading
        title={requests ? say("The requests of one API key") : lineTitle(line)}
        above={
          requests
            ? [lineLink(line.line), lineTitle(line)]
            : [invoiceLink(invoice), documentTitle(invoice)]
        }
      />
      <Panel>
        <Facts
          of={
            requests
              ? [
                  ["Document", documentTitle(invoice)],
                  ["API key", <ApiKey key="key" name={key ?? null} />],
                ]
              : [
                  ["Month", invoice.period],
                  ["Quantity", line.quantity && quantity(line.quantity, line.unit, 4)],
                  ["Price", priceOf(line)],
                  ["Comment", line.note],
                  ["Amount", line.amount && money(line.amount)],
                ]
          }
        />
      </Panel>
      <Panel
        hint={say(
          invoice.corrects
            ? "Each row is the difference from what was billed before. Under tiers, a change can move other usage from one price to another."
            : "These rows are what this document bills. A later correction has its own rows.",
        )}
      >
        <Filters>
          <TextFilter name="search" label={requests ? "Request" : "Session or API key"} />
          <LabelFilters scope={{ tenant: invoice.tenant, ...monthRange(invoice.period) }} />
        </Filters>
        <Rows
          query={query}
          columns={requests ? REQUEST_COLUMNS : shareColumns(invoice, false)}
          fileName={`${requests ? "requests-of-" : ""}line-${line.line}`}
        />
      </Panel>
    </>
  );
}
