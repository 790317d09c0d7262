import type { JSX } from "preact";
import { SLOWLY_MS } from "../api/load";
import { minute, number } from "../base/format";
import { Action } from "../parts/actions";
import { Heading, Panel } from "../parts/layout";
import { Message } from "../parts/message";
import { List, type Column } from "../parts/table";
import { say } from "../words/say";

interface LateBatch {
  start: string;
  arrived: string;
  from: string;
  owner: string;
  records: number;
  reason: string;
}

const COLUMNS: Column<LateBatch>[] = [
  ["Start", (row) => minute(row.start), "time"],
  ["Arrived", (row) => minute(row.arrived), "time"],
  ["Sender", (row) => row.from],
  ["Owner", (row) => row.owner],
  ["Records", (row) => number(row.records), "number"],
  [
    "Why it waits",
    (row) => (
      <span>
        <Message text={row.reason} />
      </span>
    ),
    "wide",
  ],
];

export function LateDataView(): JSX.Element {
  return (
    <>
      <Heading title={say("Late data")}>
        <Action of="late-data admit" />
        <Action of="reconcile" style="primary" fields={[]} />
      </Heading>
      <Panel
        hint={say(
          "Late data is stored, and counts after the next reconciliation. Quarantined data counts only once you admit it.",
        )}
      >
        <List
          of="late-data list"
          pauseMs={SLOWLY_MS}
          columns={COLUMNS}
          empty="No late data is waiting."
        />
      </Panel>
    </>
  );
}
