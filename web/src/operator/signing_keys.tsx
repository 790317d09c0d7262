/** The keys that sign batches, and what became of the batches. */

import type { JSX } from "preact";
import { LIVE_MS } from "../api/load";
import type { SigningKey } from "../api/rows";
import { minute, number, time } from "../base/format";
import { Action } from "../parts/actions";
import { Badge, Heading, Panel } from "../parts/layout";
import { NodeName } from "../parts/links";
import { List } from "../parts/table";
import { say, term } from "../words/say";

const SERVER = "(server)";

function Signer({ node }: { node: string | null }): JSX.Element {
  if (node === SERVER) return <>{term(SERVER)}</>;
  return node ? <NodeName node={node} /> : <>{say("Unknown senders")}</>;
}

/** Of one node, or of all. */
export function SigningKeyList({ node }: { node?: string }): JSX.Element {
  return (
    <List<SigningKey>
      of="signing-keys list"
      query={{ node }}
      name="keys"
      pauseMs={node ? LIVE_MS : undefined}
      empty="There are no records."
      columns={[
        !node && ["Node", (row) => <Signer node={row.node} />],
        ["Fingerprint", (row) => <code>{row.fingerprint}</code>, "wide"],
        ["State", (row) => <Badge code={row.state} />],
        ["Added", (row) => minute(row.added), "time"],
        ["Ended", (row) => row.ended && minute(row.ended), "time"],
        [
          "Actions",
          (row) =>
            row.state !== "revoked" &&
            row.node !== SERVER && (
              <Action
                of="signing-keys revoke"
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
      ]}
    />
  );
}

export function SigningKeysView(): JSX.Element {
  return (
    <>
      <Heading title={say("Signing keys")} />
      <Panel>
        <SigningKeyList />
      </Panel>
    </>
  );
}

interface BatchCount {
  node: string | null;
  outcome: string;
  count: number;
  last: string;
}

/** Of one node, or of all. */
export function BatchCountList({ node }: { node?: string }): JSX.Element {
  return (
    <List<BatchCount>
      of="batches count"
      query={{ where: node ? [`node=${node}`] : [] }}
      name="batches"
      pauseMs={LIVE_MS}
      empty="No batch has arrived yet."
      columns={[
        !node && ["Node", (row) => <Signer node={row.node} />],
        ["Result", (row) => term(`batch.${row.outcome}`), "wide"],
        ["Batches", (row) => number(row.count), "number"],
        ["Latest", (row) => time(row.last), "time"],
      ]}
    />
  );
}

export function BatchesView(): JSX.Element {
  return (
    <>
      <Heading title={say("Batches")} />
      <Panel>
        <BatchCountList />
      </Panel>
    </>
  );
}
