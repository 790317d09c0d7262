import type { JSX } from "preact";
import { route } from "../api/client";
import { LIVE_MS, useLoad } from "../api/load";
import type { NodeGap, NodeKey, NodeStatus } from "../api/rows";
import { duration, minute, number, time, UNKNOWN } from "../base/format";
import { linkTo } from "../base/place";
import { Action, REASON } from "../parts/actions";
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
  ["Trouble", (row) => row.trouble],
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
        <SwitchFilter name="troubled" label="Only those in trouble" />
      </Filters>
      <Paged<NodeStatus> from={["nodes"]} query={filter} pauseMs={LIVE_MS}>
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
  ["Length", (row) => duration(row.seconds), "number"],
];

const KEY_COLUMNS: Column<NodeKey>[] = [
  ["Fingerprint", (row) => <code>{row.fingerprint}</code>, "wide"],
  ["State", (row) => <Badge code={row.state} />],
  ["Added", (row) => minute(row.added), "time"],
  ["Ended", (row) => row.ended && minute(row.ended), "time"],
  [
    "Actions",
    (row) =>
      row.state !== "revoked" && (
        <Action
          label="Revoke"
          style="danger"
          about={say("What this key signs from now on is refused. This cannot be undone.")}
          to={["keys", row.key, "revoke"]}
          fields={[REASON]}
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
              label="Ask for batches again"
              about={say(
                "The agent sends again what it still has of these days. Nothing is counted twice.",
              )}
              to={["nodes", node, "resend"]}
              fields={[
                { name: "from", label: "From", type: "date" },
                { name: "to", label: "Before", type: "date" },
                REASON,
              ]}
            />
            <Action
              label="Retire"
              style="danger"
              about={say("Its keys are revoked, and its silence is no longer a gap.")}
              to={["nodes", node, "retire"]}
              fields={[REASON]}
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
          from={["nodes", node, "gaps"]}
          name="gaps"
          columns={GAP_COLUMNS}
          empty="There are no gaps."
        />
      </Panel>
      <Panel title={say("Keys")}>
        <List
          from={["keys"]}
          query={{ node }}
          name="keys"
          columns={KEY_COLUMNS}
          empty="There are no records."
        />
      </Panel>
    </>
  );
}

export function NodeView({ id }: { id: string }): JSX.Element {
  return (
    <LoadedRow from={useLoad<NodeStatus>(route(["nodes"], { node: id }), LIVE_MS)}>
      {(status) => <Node status={status} />}
    </LoadedRow>
  );
}
