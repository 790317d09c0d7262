/** The whole fleet is counted by SKU. One page of it is drawn, as a tile for each GPU. */

import type { JSX } from "preact";
import { route } from "../api/declarations";
import { STEADILY_MS, useLoad } from "../api/load";
import type { Decimal } from "../api/rows";
import { number, percent } from "../base/format";
import { linkTo, linkWith } from "../base/place";
import { AsTable } from "../charts/as_table";
import { chosen, Filters, TextFilter } from "../parts/filters";
import { Panel } from "../parts/layout";
import { NodeName, tenantLink, TenantName, UNATTRIBUTED } from "../parts/links";
import { CURSOR } from "../parts/list_state";
import { Empty, Loaded } from "../parts/states";
import { Paged, Table, type Column } from "../parts/table";
import { say, term } from "../words/say";

const STATES = ["busy", "idle", "unknown", "free", "silent"] as const;
const PAGE_GPUS = 192;
const SKUS_SHOWN = 100;
const LIST_NAME = "gpus";

type State = (typeof STATES)[number];
type Counts = { sku: string; gpus: number } & Record<State, number>;

interface Gpu {
  node: string;
  device: string;
  sku: string;
  state: State;
  busy: Decimal | null;
  sessions: number;
  tenant: string | null;
  session: string | null;
}

const nameOf = (state: State) => term(`gpu.${state}`);

const countOf = (skus: Counts[], sku?: string, state?: string) =>
  skus
    .filter((row) => !sku || row.sku === sku)
    .reduce((sum, row) => sum + row[STATES.find((each) => each === state) ?? "gpus"], 0);

const filterLink = (filter: { sku?: string | null; state?: State | null }) =>
  linkWith({ ...filter, [`${CURSOR}-${LIST_NAME}`]: null });

/** The nearest page that says what the GPU is doing. */
function linkOf({ node, state, tenant, session }: Gpu): string {
  return !tenant || tenant === UNATTRIBUTED || state === "silent"
    ? linkTo(["nodes", node])
    : tenantLink(tenant, session ? ["sessions", session] : []);
}

function Tile({ gpu }: { gpu: Gpu }): JSX.Element {
  const description = [
    `${nameOf(gpu.state)}${gpu.state === "busy" ? ` ${percent(gpu.busy)}` : ""}`,
    gpu.tenant === UNATTRIBUTED ? say("Unattributed") : gpu.tenant,
    gpu.sessions > 1 && say("{count} sessions", { count: number(gpu.sessions) }),
    gpu.sku,
    gpu.device,
  ]
    .filter(Boolean)
    .join(" · ");
  return (
    <a
      class={`tile gpu-${gpu.state}`}
      href={linkOf(gpu)}
      title={description}
      aria-label={description}
    />
  );
}

const GPU_COLUMNS: Column<Gpu>[] = [
  ["Node", (gpu) => <NodeName node={gpu.node} />],
  ["GPU", (gpu) => gpu.device],
  ["SKU", (gpu) => gpu.sku],
  ["State", (gpu) => nameOf(gpu.state)],
  ["Busy", (gpu) => percent(gpu.busy), "number"],
  ["Tenant", (gpu) => <TenantName tenant={gpu.tenant} />],
  ["Session", (gpu) => gpu.session && <a href={linkOf(gpu)}>{gpu.session}</a>],
];

function Nodes({ gpus }: { gpus: Gpu[] }): JSX.Element {
  if (gpus.length === 0) return <Empty>{say("No records match these filters.")}</Empty>;
  return (
    <>
      <ul class="fleet">
        {[...new Set(gpus.map((gpu) => gpu.node))].map((node) => (
          <li key={node}>
            <NodeName node={node} />
            <div>
              {gpus
                .filter((gpu) => gpu.node === node)
                .map((gpu) => (
                  <Tile key={gpu.device} gpu={gpu} />
                ))}
            </div>
          </li>
        ))}
      </ul>
      <AsTable>{() => <Table rows={gpus} columns={GPU_COLUMNS} />}</AsTable>
    </>
  );
}

/** The legend and the SKUs' bars are also the filters. Choosing one again takes it off. */
function Totals({ skus }: { skus: Counts[] }): JSX.Element {
  const filter = chosen("sku", "state");
  const total = (state: State) => countOf(skus, filter.sku, state);
  return (
    <>
      <nav class="legend" aria-label={say("State")}>
        {STATES.filter((state) => state !== "unknown" || total(state) > 0).map((state) => (
          <a
            key={state}
            href={filterLink({ state: filter.state === state ? null : state })}
            aria-current={filter.state === state || undefined}
          >
            <span class={`tile gpu-${state}`} /> {nameOf(state)} <b>{number(total(state))}</b>
          </a>
        ))}
      </nav>
      <ul class="skus">
        {skus.map((row) => {
          const present = STATES.filter((state) => row[state] > 0);
          return (
            <li key={row.sku}>
              <a
                href={filterLink({ sku: filter.sku === row.sku ? null : row.sku })}
                aria-current={filter.sku === row.sku || undefined}
              >
                {row.sku} × {number(row.gpus)}
              </a>
              <div class="split" aria-hidden="true">
                {present.map((state) => (
                  <span key={state} class={`gpu-${state}`} style={{ flexGrow: row[state] }} />
                ))}
              </div>
              <small>
                {present.map((state) => `${nameOf(state)} ${number(row[state])}`).join(" · ")}
              </small>
            </li>
          );
        })}
      </ul>
    </>
  );
}

export function FleetMap(): JSX.Element {
  const filter = chosen("search", "sku", "state");
  const counts = useLoad<Counts>(route("gpus count", { limit: SKUS_SHOWN }), STEADILY_MS);
  return (
    <Panel
      title={say("Fleet")}
      hint={say(
        "An allocated GPU is busy if it ran kernels at its last reading, and idle if not. A silent GPU is lost, or its node is not reporting. Each tile leads to its session, tenant or node.",
      )}
    >
      <Loaded from={counts}>
        {({ data }) =>
          data.length === 0 ? (
            <Empty>{say("No agent has reported its GPUs yet.")}</Empty>
          ) : (
            <>
              <Totals skus={data} />
              <Filters>
                <TextFilter name="search" label="Node" />
                {(filter.sku ?? filter.state) && (
                  <a class="button" href={filterLink({ sku: null, state: null })}>
                    {say("Show all")}
                  </a>
                )}
              </Filters>
              <Paged<Gpu>
                of="gpus list"
                name={LIST_NAME}
                query={filter}
                pageRows={PAGE_GPUS}
                count={filter.search ? undefined : countOf(data, filter.sku, filter.state)}
                pauseMs={STEADILY_MS}
              >
                {(page) => <Nodes gpus={page.data} />}
              </Paged>
            </>
          )
        }
      </Loaded>
    </Panel>
  );
}
