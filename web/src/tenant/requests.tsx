/** The requests of one API key in one month. */

import type { JSX } from "preact";
import { may } from "../api/declarations";
import { number, time } from "../base/format";
import { Action } from "../parts/actions";
import { monthRange } from "../parts/filters";
import { labelFilter, labelQuery, LabelSet } from "../parts/label_filters";
import { Panel } from "../parts/layout";
import { tenantLink } from "../parts/links";
import { List, type Column } from "../parts/table";
import { say } from "../words/say";
import { FreezeKey, SetBudget } from "./limits";

interface Request {
  time: string;
  source: string | null;
  id: string;
  sku: string;
  labels: string | null;
  input_tokens: number | null;
  output_tokens: number | null;
  cache_read_tokens: number | null;
  cache_write_tokens: number | null;
}

/** A gateway's key is often a hash, which has no place to break a line. */
export function ApiKey({
  name,
  href,
}: {
  name: string | null;
  href?: string | false;
}): JSX.Element {
  const text = name ?? say("No API key");
  return <span class="unbroken">{href ? <a href={href}>{text}</a> : text}</span>;
}

const COLUMNS: Column<Request>[] = [
  [
    "Request",
    (row) => (
      <span>
        {row.id}
        <LabelSet labels={row.labels} except="api_key" />
      </span>
    ),
    "wide",
    "id",
  ],
  ["Time", (row) => time(row.time), "time"],
  ["Model", (row) => row.sku],
  ["Input", (row) => number(row.input_tokens), "number"],
  ["Output", (row) => number(row.output_tokens), "number"],
  ["Cache read", (row) => number(row.cache_read_tokens), "number"],
  ["Cache write", (row) => number(row.cache_write_tokens), "number"],
];

const RETRACT: Column<Request> = [
  "Actions",
  ({ id, source }) => (
    <Action
      of="events retract"
      label="Retract"
      about={say("The event is no longer billed, and stays out if it is sent again.")}
      given={{ id, source }}
    />
  ),
  "buttons",
];

export function Requests(props: { tenant: string; period: string; apiKey?: string }): JSX.Element {
  const { tenant, period, apiKey } = props;
  const query = {
    tenant,
    ...monthRange(period),
    ...labelFilter(),
    where: [`api_key=${apiKey ?? ""}`],
    sort: "-time",
  };
  return (
    <>
      <div class="heading">
        <div>
          <a class="above" href={tenantLink(tenant, ["tokens"], { period, ...labelQuery() })}>
            {say("All API keys")}
          </a>
          <h2>
            <ApiKey name={apiKey ?? null} />
          </h2>
        </div>
        {apiKey && (
          <div class="actions">
            <SetBudget tenant={tenant} apiKey={apiKey} />
            <FreezeKey tenant={tenant} apiKey={apiKey} />
          </div>
        )}
      </div>
      <Panel title={say("Requests in {period}", { period })}>
        <List
          of="events list"
          query={query}
          fileName="requests"
          columns={[...COLUMNS, may("events retract") && RETRACT]}
          empty="There were no requests in this month."
        />
      </Panel>
    </>
  );
}
