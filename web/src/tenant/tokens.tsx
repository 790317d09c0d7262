import type { JSX } from "preact";
import type { Decimal, EventSum } from "../api/rows";
import { money, number } from "../base/format";
import {
  chosen,
  chosenMonth,
  chosenMonthRange,
  Filters,
  MonthFilter,
  TextFilter,
} from "../parts/filters";
import { labelColumns, LabelFilters, labelQuery } from "../parts/label_filters";
import { Figure, Panel } from "../parts/layout";
import { tenantLink } from "../parts/links";
import { Paged, Table, type Column } from "../parts/table";
import { say, term } from "../words/say";
import { ApiKey, Requests } from "./requests";

interface MonthOfTokens {
  period: string;
  provisional: boolean;
  total: EventSum;
}

/** A count, and below it the parts of it that can be priced apart, by their meters. */
function count(whole: Decimal, parts: Record<string, Decimal>): JSX.Element {
  return (
    <>
      {number(whole)}
      {Object.entries(parts)
        .filter(([, tokens]) => Number(tokens) > 0)
        .map(([meter, tokens]) => (
          <div key={meter}>
            <small>
              {say("{part} included: {tokens}", { part: term(meter), tokens: number(tokens) })}
            </small>
          </div>
        ))}
    </>
  );
}

const columns = (
  tenant: string,
  period: string,
  hasUnknown: boolean,
): (Column<EventSum> | false)[] => [
  ...labelColumns(),
  ["Model", (row) => row.sku],
  [
    "API key",
    ({ api_key: key }) => (
      <ApiKey
        name={key}
        href={tenantLink(tenant, ["tokens"], { period, requests: true, key, ...labelQuery() })}
      />
    ),
    "wide",
  ],
  ["Requests", (row) => number(row.requests), "number"],
  [
    "Input",
    (row) => count(row.input_tokens, { audio_input_tokens: row.audio_input_tokens }),
    "number",
  ],
  [
    "Output",
    (row) =>
      count(row.output_tokens, {
        reasoning_tokens: row.reasoning_tokens,
        audio_output_tokens: row.audio_output_tokens,
      }),
    "number",
  ],
  ["Cache read", (row) => number(row.cache_read_tokens), "number"],
  [
    "Cache write",
    (row) => count(row.cache_write_tokens, { cache_write_1h_tokens: row.cache_write_1h_tokens }),
    "number",
  ],
  hasUnknown && ["Without token counts", (row) => number(row.unknown_requests), "number"],
  ["Cost", (row) => money(row.amount), "number"],
];

function Totals({ total, provisional }: MonthOfTokens): JSX.Element {
  return (
    <div class="figures">
      <Figure label="Cost of tokens" value={money(total.amount)} isProvisional={provisional} />
      <Figure label="Requests" value={number(total.requests)} />
      <Figure label="Input" value={number(total.input_tokens)}>
        {Number(total.cache_read_tokens) + Number(total.cache_write_tokens) > 0 &&
          say("Besides {read} cache reads and {written} cache writes", {
            read: number(total.cache_read_tokens),
            written: number(total.cache_write_tokens),
          })}
      </Figure>
      <Figure label="Output" value={number(total.output_tokens)} />
    </div>
  );
}

export function TokensSection({ tenant }: { tenant: string }): JSX.Element {
  const { search, requests, key } = chosen("search", "requests", "key");
  const query = { tenant, period: chosenMonth(), search, ...labelQuery() };
  if (requests && query.period)
    return <Requests tenant={tenant} period={query.period} apiKey={key} />;
  return (
    <Panel hint={say("Costs are before any discount, and include tax only if the prices do.")}>
      <Filters>
        <TextFilter name="search" label="Model or API key" />
        <MonthFilter />
        <LabelFilters scope={{ tenant, ...chosenMonthRange() }} canGroup />
      </Filters>
      <Paged<EventSum, MonthOfTokens> of="events sum" query={query} fileName="tokens">
        {({ data, ...month }) => (
          <>
            {data.length > 0 && <Totals {...month} />}
            <Table
              rows={data}
              columns={columns(
                tenant,
                month.period,
                data.some((row) => row.unknown_requests > 0),
              )}
              empty={search ? undefined : say("There were no requests in this month.")}
            />
          </>
        )}
      </Paged>
    </Panel>
  );
}
