import type { JSX } from "preact";
import { LIVE_MS } from "../api/load";
import type { Refusal } from "../api/rows";
import { number, time } from "../base/format";
import { Heading, Panel } from "../parts/layout";
import { List, type Column } from "../parts/table";
import { say, term } from "../words/say";

const COLUMNS: Column<Refusal>[] = [
  ["Last refused", (row) => time(row.last), "time"],
  ["Sender", (row) => row.sender],
  ["What was refused", (row) => term(`refusal.${row.outcome}`)],
  [
    "Why it was refused",
    (row) => (
      <>
        {term(`refusal.${row.problem}`)} {row.field && <code>{row.field}</code>}
      </>
    ),
  ],
  ["Requests", (row) => number(row.requests), "number"],
  ["Events not stored", (row) => number(row.events), "number"],
  [
    "Latest example",
    (row) => [row.subject, row.source, row.id].filter(Boolean).join(" · "),
    "wide",
  ],
];

export function RefusalsView(): JSX.Element {
  return (
    <>
      <Heading title={say("Refused events")} />
      <Panel
        hint={say(
          "These events are not billed until their sender repairs them and sends them again. Each retry is counted.",
        )}
      >
        <List
          of="refusals list"
          pauseMs={LIVE_MS}
          columns={COLUMNS}
          empty="No events have been refused."
        />
      </Panel>
    </>
  );
}
