import type { JSX } from "preact";
import type { Credential } from "../api/rows";
import { minute } from "../base/format";
import { isAdmin } from "../base/viewer";
import { Action } from "../parts/actions";
import { Badge, Heading, Panel } from "../parts/layout";
import { Empty } from "../parts/states";
import { List, Table, type Column } from "../parts/table";
import { say, term, type Phrase } from "../words/say";

/** The narrowest come first, so that the form does not start at admin. */
const ROLES: [role: string, allowed: Phrase][] = [
  ["events", "Send events, and check access."],
  ["leases", "Open, close and list leases, and check access."],
  ["payments", "Record top-ups, payments and refunds."],
  ["ingest", "Send events, token files and leases, and check access."],
  ["tenant", "Read one tenant's data."],
  ["viewer", "Read everything except the credentials."],
  ["admin", "Do everything."],
];

const ROLE_PREFIX = "role.";

const ROLE_COLUMNS: Column<(typeof ROLES)[number]>[] = [
  ["Role", ([role]) => term(ROLE_PREFIX + role)],
  ["What it may do", ([, allowed]) => say(allowed), "wide"],
];

const COLUMNS: Column<Credential>[] = [
  ["Credential ID", (row) => <code>{row.id}</code>],
  ["Role", (row) => term(ROLE_PREFIX + row.role)],
  ["Limited to", (row) => [row.tenant ?? row.node, row.project].filter(Boolean).join(" · ")],
  ["State", (row) => <Badge code={row.state} />],
  ["Added", (row) => minute(row.created), "time"],
  ["Actor", (row) => row.user],
  ["Expires", (row) => row.expires && minute(row.expires), "time"],
  [
    "Actions",
    (row) =>
      row.state === "active" && (
        <Action
          of="credentials revoke"
          label="Revoke"
          style="danger"
          about={say(
            "The credential stops working at once, with the logins that it created. This cannot be undone.",
          )}
          given={{ id: row.id }}
          fields={[]}
        />
      ),
    "buttons",
  ],
];

export function CredentialsView(): JSX.Element {
  return (
    <>
      <Heading title={say("Credentials")}>
        <Action<{ token: string }>
          of="credentials create"
          label="Create a credential"
          style="primary"
          about={say("Choose the narrowest role that does the job. The secret is shown only once.")}
          fields={[
            { name: "role", choices: ROLES.map(([role]) => role), termPrefix: ROLE_PREFIX },
            "tenant",
            "project",
            "hours",
          ]}
          result={({ token }) => <pre tabIndex={0}>{token}</pre>}
        />
      </Heading>
      <Panel>
        {isAdmin() ? (
          <List of="credentials list" columns={COLUMNS} empty="There are no records." />
        ) : (
          <Empty>{say("Only an admin can see the credentials.")}</Empty>
        )}
      </Panel>
      <Panel title={say("Roles")}>
        <Table rows={ROLES} columns={ROLE_COLUMNS} />
      </Panel>
    </>
  );
}
