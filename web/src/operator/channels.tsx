/** Where the server sends messages, and the messages themselves. */

import type { JSX } from "preact";
import { minute } from "../base/format";
import { Action } from "../parts/actions";
import { chosen, Filters, SwitchFilter } from "../parts/filters";
import { Badge, Heading, Panel } from "../parts/layout";
import { TenantName } from "../parts/links";
import { Message } from "../parts/message";
import { List, type Column } from "../parts/table";
import { say, term } from "../words/say";

interface Hook {
  name: string;
  target: string;
  cluster: string | null;
  api_keys: string;
}

interface Channel extends Omit<Hook, "cluster" | "api_keys"> {
  kind: string;
  severity: string;
  to: string | null;
  tenants: string | null;
  language: string | null;
  per_minute: number | null;
}

interface OutboxMessage {
  position: number;
  time: string;
  hook: string;
  type: string;
  tenant: string | null;
  recipient: string | null;
  state: string;
  attempts: number;
  failure: string | null;
}

function SigningSecret({ secret }: { secret: string | null }): JSX.Element {
  return secret ? (
    <>
      <p>{say("Each message is signed with this secret. Give it to the receiver.")}</p>
      <pre tabIndex={0}>{secret}</pre>
    </>
  ) : (
    <p>{say("Done.")}</p>
  );
}

function Test(props: { of: string; name: string }): JSX.Element {
  return (
    <Action<{ recipient?: string | null; result: string }>
      of={props.of}
      title={props.name}
      given={{ name: props.name }}
      result={(_, { data }) =>
        data.map(({ recipient, result }) => (
          <p key={recipient}>
            {recipient}{" "}
            {result === "delivered" ? term("outbox.delivered") : <Message text={result} />}
          </p>
        ))
      }
    />
  );
}

const CHANGE =
  "This replaces all of its details. Addresses and secrets are not shown, so enter them again.";
const REMOVAL = "Its waiting messages are no longer sent.";

const HOOK_COLUMNS: Column<Hook>[] = [
  ["Name", (row) => row.name],
  ["Sent to", (row) => row.target, "wide"],
  ["Cluster", (row) => row.cluster],
  ["Can stop single API keys", (row) => term(String(row.api_keys === "yes"))],
  [
    "Actions",
    ({ name, cluster, api_keys }) => (
      <div class="actions">
        <Test of="hooks test" name={name} />
        <Action
          of="hooks add"
          label="Change"
          title={name}
          about={say(CHANGE)}
          given={{ name }}
          values={{ cluster, "api-keys": api_keys === "yes" }}
          adjustments={[{ name: "url", required: true }]}
        />
        <Action
          of="hooks remove"
          title={name}
          given={{ name }}
          style="danger"
          about={say(REMOVAL)}
        />
      </div>
    ),
    "buttons",
  ],
];

export function HooksView(): JSX.Element {
  return (
    <>
      <Heading title={say("Hooks")}>
        <Action<{ secret: string | null }>
          of="hooks add"
          onlyAdds
          style="primary"
          fields={["name", { name: "url", required: true }, "cluster", "api-keys"]}
          result={({ secret }) => <SigningSecret secret={secret} />}
        />
      </Heading>
      <Panel
        hint={say("A hook tells your scheduler or gateway to stop or resume a tenant's work.")}
      >
        <List
          of="hooks list"
          columns={HOOK_COLUMNS}
          empty="There are no hooks, so a suspension stops no running work."
        />
      </Panel>
    </>
  );
}

/** A command runs on the server's machine, so only the command line can add one. */
const KINDS = ["smtp", "twilio", "slack", "feishu", "dingtalk", "webhook"];

const CHANNEL_FIELDS = [
  "name",
  { name: "kind", choices: KINDS, termPrefix: "channel." },
  ...["url", "sender", "login", "secret", "account", "to"],
  { name: "tenants", termPrefix: "address." },
  ...["severity", "language", "per-minute", "no-tls"],
];

const CHANNEL_COLUMNS: Column<Channel>[] = [
  ["Name", (row) => row.name],
  ["Kind", (row) => term(`channel.${row.kind}`)],
  ["Sent to", (row) => row.target, "wide"],
  ["Recipients", (row) => row.to],
  ["Also to tenants", (row) => row.tenants && term(`address.${row.tenants}`)],
  ["Severity", (row) => <Badge code={row.severity} />],
  [
    "Actions",
    ({ name, kind, to, tenants, severity, language, per_minute }) => (
      <div class="actions">
        <Test of="notify test" name={name} />
        {KINDS.includes(kind) && (
          <Action
            of="notify add"
            label="Change"
            title={name}
            about={say(CHANGE)}
            given={{ name, kind }}
            values={{ to, tenants, severity, language, "per-minute": per_minute }}
            fields={CHANNEL_FIELDS}
          />
        )}
        <Action
          of="notify remove"
          title={name}
          given={{ name }}
          style="danger"
          about={say(REMOVAL)}
        />
      </div>
    ),
    "buttons",
  ],
];

export function ChannelsView(): JSX.Element {
  return (
    <>
      <Heading title={say("Channels")}>
        <Action<{ secret: string | null }>
          of="notify add"
          onlyAdds
          style="primary"
          fields={CHANNEL_FIELDS}
          result={({ secret }) => <SigningSecret secret={secret} />}
        />
      </Heading>
      <Panel>
        <List
          of="notify list"
          columns={CHANNEL_COLUMNS}
          empty="There are no channels, so messages reach only the inbox."
        />
      </Panel>
    </>
  );
}

const OUTBOX_COLUMNS: Column<OutboxMessage>[] = [
  ["Time", (row) => minute(row.time), "time"],
  ["Hook or channel", (row) => row.hook],
  ["Kind", (row) => <code>{row.type}</code>],
  ["Tenant", (row) => row.tenant && <TenantName tenant={row.tenant} />],
  ["Recipients", (row) => row.recipient],
  ["State", (row) => term(`outbox.${row.state}`)],
  ["Attempts", (row) => row.attempts, "number"],
  ["Last failure", (row) => row.failure && <Message text={row.failure} />, "wide"],
  [
    "Actions",
    ({ state, hook, position }) =>
      state === "given_up" && <Action of="outbox retry" given={{ hook, position }} />,
    "buttons",
  ],
];

export function OutboxView(): JSX.Element {
  return (
    <>
      <Heading title={say("Outbox")}>
        <Action of="outbox send" />
      </Heading>
      <Panel>
        <Filters>
          <SwitchFilter name="waiting" label="Only waiting messages" />
          <SwitchFilter name="given-up" label="Only messages that were given up" />
        </Filters>
        <List
          of="outbox list"
          query={{ sort: "-position" }}
          filter={chosen("waiting", "given-up")}
          columns={OUTBOX_COLUMNS}
          empty="There are no messages."
        />
      </Panel>
    </>
  );
}
