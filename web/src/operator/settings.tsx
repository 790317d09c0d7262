import type { JSX } from "preact";
import type { Adjustment } from "../forms/form";
import { Action } from "../parts/actions";
import { chosen, Filters, TextFilter } from "../parts/filters";
import { Heading, Panel } from "../parts/layout";
import { Message } from "../parts/message";
import { List, type Column } from "../parts/table";
import { say, term } from "../words/say";

interface Setting {
  setting: string;
  value: string;
  meaning: string;
  type: "currency" | "zone" | "count" | "limit" | "switch" | "language" | "text" | "amount";
  default: string;
  fixed: string;
}

const NONE = "none";

function fieldOf({ type, default: usual }: Setting): Adjustment {
  const field = { name: "value", help: say("The default is {value}.", { value: term(usual) }) };
  if (type === "switch") return { ...field, choices: ["true", "false"] };
  if (type === "limit" || type === "text") return { ...field, required: false, whenEmpty: NONE };
  if (type === "amount") return { ...field, required: false, whenEmpty: "auto" };
  return type === "currency" ? field : { ...field, type };
}

function ChangeSetting({ setting: row }: { setting: Setting }): JSX.Element {
  if (row.fixed === "yes") return <small>{say("Set when the store was created")}</small>;
  if (row.setting === "archive") return <small>{say("Set on the server's machine")}</small>;
  return (
    <Action
      of="settings set"
      label="Change"
      title={row.setting}
      about={<Message text={row.meaning} isPlain />}
      given={{ setting: row.setting }}
      values={{ value: row.value === NONE ? "" : row.value }}
      fields={[fieldOf(row)]}
    />
  );
}

function Value({ setting: { type, value, default: usual } }: { setting: Setting }): JSX.Element {
  const text = type === "switch" || value === NONE ? term(value) : value;
  return value === usual ? <span>{text}</span> : <strong>{text}</strong>;
}

const COLUMNS: Column<Setting>[] = [
  ["Setting", (row) => <code>{row.setting}</code>, "time"],
  ["Value", (row) => <Value setting={row} />],
  ["Meaning", (row) => <Message text={row.meaning} />, "wide"],
  ["Actions", (row) => <ChangeSetting setting={row} />, "buttons"],
];

export function SettingsView(): JSX.Element {
  const { search } = chosen("search");
  return (
    <>
      <Heading title={say("Settings")} />
      <Panel
        hint={say(
          "A value in bold differs from its default. A running server uses a new value at once.",
        )}
      >
        <Filters>
          <TextFilter name="search" label="Setting" />
        </Filters>
        <List
          of="settings list"
          filter={{ where: search && `setting~${search.replaceAll(" ", "_")}` }}
          columns={COLUMNS}
          empty="There are no records."
        />
      </Panel>
    </>
  );
}
