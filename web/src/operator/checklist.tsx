/** The steps from an empty store to its first invoice, each with its actions. */

import type { ComponentChildren, JSX } from "preact";
import { useState } from "preact/hooks";
import { may, route } from "../api/declarations";
import { useLoad } from "../api/load";
import { minute, number } from "../base/format";
import { linkTo } from "../base/place";
import { Action } from "../parts/actions";
import { Badge, Facts, Panel } from "../parts/layout";
import { say, type Phrase } from "../words/say";
import { Invite } from "./enrolment";

export interface Step {
  step: "issuer" | "prices" | "usage" | "invoice";
  state: "done" | "open" | "waiting";
  period: string | null;
  waits_until: string | null;
}

interface StepProps {
  step: Step;
  /** The style of its main action. Only the first open step's stands out. */
  style?: "primary";
  onHold: number;
}

const ISSUER_SETTINGS: [setting: string, label: Phrase, action: Phrase][] = [
  ["issuer_name", "Name", "Set the name"],
  ["issuer_address", "Address", "Set the address"],
  ["issuer_tax_id", "Tax ID", "Set the tax ID"],
  ["issuer_email", "Email", "Set the email address"],
  ["payment_instructions", "How to pay", "Say how to pay"],
];

const Actions = ({ children }: { children: ComponentChildren }) => (
  <div class="actions">{children}</div>
);

function Issuer({ style }: StepProps): JSX.Element {
  const { reply } = useLoad<{ setting: string; value: string | null }>(route("settings list"));
  const valueOf = (name: string) => {
    const value = reply?.data.find((row) => row.setting === name)?.value;
    return value === "none" ? null : value;
  };
  return (
    <>
      <p>
        {say(
          "Every invoice shows these details under “From”, and an issued invoice can never change. Only the name is required.",
        )}
      </p>
      <Facts of={ISSUER_SETTINGS.map(([setting, label]) => [label, valueOf(setting)])} />
      <Actions>
        {ISSUER_SETTINGS.map(([setting, label, action], index) => (
          <Action
            key={setting}
            of="settings set"
            label={action}
            style={index === 0 ? style : undefined}
            about={say("Invoices that are issued from now on show this.")}
            given={{ setting }}
            values={{ value: valueOf(setting) }}
            fields={[{ name: "value", label, help: undefined }]}
          />
        ))}
      </Actions>
    </>
  );
}

function Prices({ style }: StepProps): JSX.Element {
  return (
    <>
      <p>{say("Give a price per GPU-hour for each model, such as H100, or for * to cover all.")}</p>
      <Actions>
        <Action
          of="prices load"
          label="Add a GPU price"
          style={style}
          about={say("The price is for one GPU-hour, and applies to all past and future usage.")}
          asRow="new"
          given={{ meter: "card_time" }}
          values={{ sku: "*" }}
          fields={["sku", "price"]}
        />
        <Action of="prices load" />
        <a href={linkTo(["prices"])}>{say("Prices")}</a>
      </Actions>
    </>
  );
}

function Usage({ style }: StepProps): JSX.Element {
  return (
    <>
      <p>
        {say(
          "Import a scheduler's records, or enrol a node so that its agent reports its GPUs. One source is enough. Usage creates its tenants.",
        )}{" "}
        {say("To load history without billing it, set the billing start first.")}
      </p>
      <Actions>
        <Action of="import jobs" style={style} />
        <Action of="import sacct" />
        <Action of="import tokens" />
        <Action of="import prometheus" />
        <Invite isSecondary />
        <Action
          of="settings set"
          label="Set the billing start"
          about={say("Usage before this date is shown and feeds baselines, but is never billed.")}
          given={{ setting: "billing_start" }}
          fields={[{ name: "value", label: "First day to bill", help: undefined }]}
        />
      </Actions>
    </>
  );
}

function Invoice({ step: { period, waits_until: until }, style, onHold }: StepProps): JSX.Element {
  if (!period) return <p>{say("A month can be closed once it has usage, and is over.")}</p>;
  if (until)
    return (
      <p>
        {say("{period} is the first month with usage. It can be closed from {time}.", {
          period,
          time: minute(until),
        })}
      </p>
    );
  return (
    <>
      <p>
        {say("{period} is the first month with usage. Closing it issues its invoices.", { period })}{" "}
        {onHold > 0 && (
          <a href={linkTo(["invoices"], { held: true })}>
            {say("See why {count} are on hold.", { count: number(onHold) })}
          </a>
        )}
      </p>
      <Actions>
        <Action of="close" style={style} values={{ period }} fields={["period"]} />
      </Actions>
    </>
  );
}

const STEPS: Record<Step["step"], [title: Phrase, body: (props: StepProps) => JSX.Element]> = {
  issuer: ["Name the issuer", Issuer],
  prices: ["Set prices", Prices],
  usage: ["Bring in usage", Usage],
  invoice: ["Issue the first invoice", Invoice],
};

/** A step that was done before this visit starts folded. */
function Item(props: StepProps): JSX.Element {
  const { step, state } = props.step;
  const [title, Body] = STEPS[step];
  const [startsOpen] = useState(state !== "done");
  return (
    <li class={state}>
      <details open={startsOpen}>
        <summary>
          {say(title)} <Badge code={`step.${state}`} />
        </summary>
        <Body {...props} />
      </details>
    </li>
  );
}

/** Shows nothing once every step is done. After the first invoice, it shows only what is left. */
export function Checklist(props: { steps: Step[]; onHold: number }): JSX.Element | null {
  const left = props.steps.filter(({ state }) => state !== "done");
  if (left.length === 0) return null;
  const hasInvoice = !left.some(({ step }) => step === "invoice");
  return (
    <Panel
      title={say(hasInvoice ? "Before the next invoice" : "Steps to your first invoice")}
      hint={!may("close") && say("An admin can take these steps.")}
    >
      <ol class="checklist">
        {(hasInvoice ? left : props.steps).map((step) => (
          <Item
            key={step.step}
            step={step}
            style={step === left[0] ? "primary" : undefined}
            onHold={props.onHold}
          />
        ))}
      </ol>
    </Panel>
  );
}
