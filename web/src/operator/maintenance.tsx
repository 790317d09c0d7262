/** Checking, backing up and archiving the store. */

import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { route } from "../api/declarations";
import { ONCE, useLoad } from "../api/load";
import { number } from "../base/format";
import { isAdmin } from "../base/viewer";
import { Action } from "../parts/actions";
import { Badge, Heading, Panel } from "../parts/layout";
import { Message } from "../parts/message";
import { OutcomeBanner } from "../parts/outcome";
import { Loaded } from "../parts/states";
import { List, Table, type Column } from "../parts/table";
import { say, term } from "../words/say";

interface Check {
  part: string;
  item: string | null;
  state: string;
  detail: string | null;
}

interface Segment {
  day: string;
  kind: string;
  batches: number;
  bytes: number;
  state: string;
  name: string;
}

const CHECK_COLUMNS: Column<Check>[] = [
  [
    "Part",
    (row) => (
      <span>
        {term(row.part)} <small>{row.item}</small>
      </span>
    ),
  ],
  ["State", (row) => <Badge code={row.state} />],
  ["Details", (row) => row.detail && <Message text={row.detail} />, "wide"],
];

const SEGMENT_COLUMNS: Column<Segment>[] = [
  ["Day", (row) => row.day, "time"],
  ["Name", (row) => <code>{row.name}</code>, "wide"],
  ["State", (row) => term(row.state)],
  ["Batches", (row) => number(row.batches), "number"],
  ["Bytes", (row) => number(row.bytes), "number"],
];

function Verification(): JSX.Element {
  return (
    <Loaded from={useLoad<Check>(route("verify"), ONCE)}>
      {({ data, messages = [], needs_person }) => (
        <>
          <OutcomeBanner state={needs_person ? "needs_attention" : "done"} messages={messages} />
          <Table rows={data} columns={CHECK_COLUMNS} />
        </>
      )}
    </Loaded>
  );
}

export function MaintenanceView(): JSX.Element {
  const [verifications, setVerifications] = useState(0);
  return (
    <>
      <Heading title={say("Maintenance")}>
        <Action of="backup" />
        <Action of="rebuild" />
      </Heading>
      <Panel
        title={say("Verification")}
        hint={say(
          "Verifying checks every signature, sequence and chain. On a large store it takes minutes.",
        )}
        actions={
          <>
            <Action<Check>
              of="proofs verify"
              result={(_, { data }) => <Table rows={data} columns={CHECK_COLUMNS} />}
            />
            {isAdmin() && (
              <button onClick={() => setVerifications(verifications + 1)}>
                {say("Verify the store")}
              </button>
            )}
          </>
        }
      >
        {verifications > 0 && <Verification key={verifications} />}
      </Panel>
      <Panel
        title={say("Archived evidence")}
        actions={
          <>
            <Action of="archive" />
            <Action of="expire" style="danger" />
          </>
        }
      >
        <List
          of="segments list"
          columns={SEGMENT_COLUMNS}
          empty="No evidence has been archived yet."
        />
      </Panel>
    </>
  );
}
