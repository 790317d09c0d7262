import type { JSX } from "preact";
import { route } from "../api/declarations";
import { LIVE_MS, useLoad } from "../api/load";
import type { NodeGap, SigningKey, NodeStatus } from "../api/rows";
import { duration, minute, number, time, UNKNOWN } from "../base/format";
import { linkTo } from "../base/place";
import { Action } from "../parts/actions";
import { chosen, Filters, SwitchFilter, TextFilter } from "../parts/filters";
import { Badge, Facts, Heading, Panel } from "../parts/layout";
import { NodeName } from "../parts/links";
import { LoadedRow } from "../parts/states";
import { List, Paged, Table, type Column } from "../parts/table";
import { say, term } from "../words/say";
import { FirstNode, Invite } from "./enrolment";

const gapsOf = (node: NodeStatus) =>
  node.gaps ? `${number(node.gaps)} · ${duration(node.gap_seconds)}` : "0";

const NODE_COLUMNS: Column<NodeStatus>[] = [
  ["Node", (row) => <NodeName node={row.node} />],
  ["State", (row) => <Badge code={row.state} />],
  ["Last seen", (row) => time(row.last_seen), "time"],
  ["Gaps", gapsOf, "number"],
  ["Missing batches", (row) => number(row.missing_batches), "number"],
  ["Clock skew", (row) => duration(row.skew_seconds), "number"],
  ["Version", (row) => row.version],
  ["Problem", (row) => row.trouble],
];

export function NodesView(): JSX.Element {
  const filter = chosen("search", "troubled");
  return (
    <>
      <Heading title={say("Nodes")}>
        <Invite />
      </Heading>
      <Filters>
        <TextFilter name="search" label="Name" />
        <SwitchFilter name="troubled" label="Only nodes with problems" />
      </Filters>
      <Paged<NodeStatus> of="nodes list" query={filter} pauseMs={LIVE_MS}>
        {({ data }) =>
          data.length === 0 && !filter.search && !filter.troubled ? (
            <FirstNode />
          ) : (
            <Panel>
              <Table rows={data} columns={NODE_COLUMNS} />
            </Panel>
          )
        }
      </Paged>
    </>
  );
}

const GAP_COLUMNS: Column<NodeGap>[] = [
  ["Start", (row) => time(row.start), "time"],
  ["End", (row) => time(row.end), "time"],
  ["Cause", (row) => term(row.cause)],
  ["Duration", (row) => duration(row.seconds), "number"],
];

const SIGNING_KEY_COLUMNS: Column<SigningKey>[] = [
  ["Fingerprint", (row) => <code>{row.fingerprint}</code>, "wide"],
  ["State", (row) => <Badge code={row.state} />],
  ["Added", (row) => minute(row.added), "time"],
  ["Ended", (row) => row.ended && minute(row.ended), "time"],
  [
    "Actions",
    (row) =>
      row.state !== "revoked" && (
        <Action
          of="signing-keys revoke"
          label="Revoke"
          style="danger"
          about={say(
            "The server will refuse any further batch with this signing key's signature. This cannot be undone.",
          )}
          given={{ key: row.key }}
          fields={[]}
        />
      ),
    "buttons",
  ],
];

function Node({ status }: { status: NodeStatus }): JSX.Element {
  const { node, state } = status;
  return (
    <>
      <Heading
        title={node}
        above={[linkTo(["nodes"]), say("Nodes")]}
        badges={<Badge code={state} />}
      >
        {state !== "retired" && (
          <>
            <Action
              of="nodes resend"
              label="Resend batches"
              about={say(
                "The agent resends the batches that it still has for these days. Nothing is counted twice.",
              )}
              given={{ node }}
            />
            <Action
              of="nodes retire"
              label="Retire"
              style="danger"
              about={say(
                "This revokes the node's signing keys. From then on, time without reports is not a gap.",
              )}
              given={{ node }}
              fields={[]}
            />
          </>
        )}
      </Heading>
      {status.trouble && <p class="banner warning">{status.trouble}</p>}
      <Panel>
        <Facts
          of={[
            ["Last seen", time(status.last_seen)],
            ["Gaps", gapsOf(status)],
            ["Missing batches", number(status.missing_batches)],
            ["Clock skew", duration(status.skew_seconds)],
            ["Version", status.version ?? UNKNOWN],
            ["Added", minute(status.added)],
          ]}
        />
      </Panel>
      <Panel title={say("Gaps")}>
        <List
          of="nodes gaps"
          query={{ node }}
          name="gaps"
          columns={GAP_COLUMNS}
          empty="There are no gaps."
        />
      </Panel>
      <Panel title={say("Signing keys")}>
        <List
          of="signing-keys list"
          query={{ node }}
          name="keys"
          columns={SIGNING_KEY_COLUMNS}
          empty="There are no records."
        />
      </Panel>
    </>
  );
}

export function NodeView({ id }: { id: string }): JSX.Element {
  return (
    <LoadedRow from={useLoad<NodeStatus>(route("nodes list", { node: id }), LIVE_MS)}>
      {(status) => <Node status={status} />}
    </LoadedRow>
  );
}
