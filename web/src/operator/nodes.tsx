import type { JSX } from "preact";
import { route } from "../api/declarations";
import { LIVE_MS, useLoad } from "../api/load";
import type { NodeGap, NodeStatus } from "../api/rows";
import { duration, minute, number, time, UNKNOWN } from "../base/format";
import { linkTo } from "../base/place";
import { Action } from "../parts/actions";
import { chosen, Filters, SwitchFilter, TextFilter } from "../parts/filters";
import { Badge, Facts, Heading, Panel } from "../parts/layout";
import { NodeName } from "../parts/links";
import { LoadedRow } from "../parts/states";
import { List, Paged, Table, type Column } from "../parts/table";
import { say, term } from "../words/say";
import { EnrolAgain, FirstNode, Invite } from "./enrolment";
import { BatchCountList, SigningKeyList } from "./signing_keys";

const gapsOf = (node: NodeStatus) =>
  node.gaps ? `${number(node.gaps)} · ${duration(node.gap_seconds)}` : "0";

/** What is wrong, beyond what its state says. */
function problemsOf({ trouble, refusal, state }: NodeStatus): string {
  const refused =
    refusal &&
    say("Its last batch was not accepted. {outcome}.", { outcome: term(`batch.${refusal}`) });
  const revoked = state === "revoked" && say("It cannot report until you enrol it again.");
  return [refused, revoked, trouble].filter(Boolean).join(" ");
}

const NODE_COLUMNS: Column<NodeStatus>[] = [
  ["Node", (row) => <NodeName node={row.node} />],
  ["State", (row) => <Badge code={row.state} />],
  ["Last seen", (row) => time(row.last_seen), "time"],
  ["Gaps", gapsOf, "number"],
  ["Missing batches", (row) => number(row.missing_batches), "number"],
  ["Clock skew", (row) => duration(row.skew_seconds), "number"],
  ["Version", (row) => row.version],
  ["Problem", problemsOf, "wide", "troubled"],
];

export function NodesView(): JSX.Element {
  const filter = chosen("search", "troubled");
  return (
    <>
      <Heading title={say("Nodes")}>
        <Action of="nodes add" />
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

function Node({ status }: { status: NodeStatus }): JSX.Element {
  const { node, state } = status;
  return (
    <>
      <Heading
        title={node}
        above={[linkTo(["nodes"]), say("Nodes")]}
        badges={<Badge code={state} />}
      >
        <EnrolAgain node={node} isNeeded={state === "revoked" || state === "cloned"} />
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
      {problemsOf(status) && <p class="banner warning">{problemsOf(status)}</p>}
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
          pauseMs={LIVE_MS}
          columns={GAP_COLUMNS}
          empty="There are no gaps."
        />
      </Panel>
      <Panel title={say("Signing keys")}>
        <SigningKeyList node={node} />
      </Panel>
      <Panel title={say("Batches")}>
        <BatchCountList node={node} />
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
