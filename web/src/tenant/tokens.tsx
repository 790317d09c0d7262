import type { JSX } from "preact";
import { route } from "../api/declarations";
import type { Decimal, EventSum } from "../api/rows";
import { number, UNKNOWN } from "../base/format";
import { Download } from "../parts/actions";
import { chosen, chosenMonth, Filters, MonthFilter, TextFilter } from "../parts/filters";
import { Panel } from "../parts/layout";
import { List, type Column } from "../parts/table";
import { say, term } from "../words/say";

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

const COLUMNS: Column<EventSum>[] = [
  ["Model", (row) => row.sku],
  ["API key", (row) => row.api_key ?? UNKNOWN],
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
  ["Without token counts", (row) => number(row.unknown_requests), "number"],
];

export function TokensSection({ tenant }: { tenant: string }): JSX.Element {
  const query = { tenant, period: chosenMonth() };
  const filter = chosen("search");
  return (
    <Panel>
      <Filters>
        <TextFilter name="search" label="Model or API key" />
        <MonthFilter />
        <Download
          label="CSV"
          url={route("events sum", { ...query, ...filter, format: "csv" })}
          fileName={`tokens-${tenant}.csv`}
        />
      </Filters>
      <List
        of="events sum"
        query={query}
        filter={filter}
        columns={COLUMNS}
        empty="There were no requests in this month."
      />
    </Panel>
  );
}
