import type { JSX } from "preact";
import type { Change } from "../api/rows";
import { time } from "../base/format";
import { language } from "../base/viewer";
import { Action } from "../parts/actions";
import { Badge, Heading, Panel } from "../parts/layout";
import { List, type Column } from "../parts/table";
import { say, term } from "../words/say";

function Undo({ change }: { change: Change }): JSX.Element {
  return (
    <Action
      of="changes undo"
      label="Undo"
      style="danger"
      title={`${say("Undo")}: ${change.summary}`}
      about={say(
        "Everyone is billed as if this change had never been made. The next reconciliation corrects the months that are invoiced.",
      )}
      given={{ id: change.id }}
      fields={[]}
    />
  );
}

function Approve({ change }: { change: Change }): JSX.Element {
  return (
    <Action
      of="changes approve"
      label="Approve"
      style="primary"
      title={`${say("Approve")}: ${change.summary}`}
      about={say(
        "This puts the change in force. The next reconciliation corrects the months that are invoiced.",
      )}
      given={{ id: change.id }}
      fields={[]}
    />
  );
}

function Actions({ change }: { change: Change }): JSX.Element {
  return (
    <div class="actions">
      {change.status === "waiting" && <Approve change={change} />}
      <Undo change={change} />
    </div>
  );
}

const COLUMNS: Column<Change>[] = [
  ["Number", (row) => row.id, "number"],
  ["Time", (row) => time(row.time), "time"],
  ["Actor", (row) => row.actor, "time"],
  ["Kind", (row) => term(`change.${row.kind}`)],
  ["What happened", (row) => row.summary, "wide"],
  ["State", (row) => <Badge code={row.status} />],
  [
    "Actions",
    (row) => (row.status === "undone" ? row.undo_reason : <Actions change={row} />),
    "buttons",
  ],
];

export function ChangeList({ kinds = [] }: { kinds?: string[] }): JSX.Element {
  const where = kinds.map((kind) => `kind=${kind}`);
  return (
    <List
      of="changes list"
      query={{ "newest-first": true, language: language.value, where }}
      columns={COLUMNS}
      empty="There are no records."
    />
  );
}

export function ChangesView(): JSX.Element {
  return (
    <>
      <Heading title={say("Changes")}>
        <Action
          of="events retract"
          label="Retract an event"
          about={say("The event is no longer billed, and stays out if it is sent again.")}
        />
      </Heading>
      <Panel hint={say("Each load, import, amendment, assignment and retraction can be undone.")}>
        <ChangeList />
      </Panel>
    </>
  );
}
