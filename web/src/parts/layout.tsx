import type { ComponentChildren, JSX } from "preact";
import { useEffect } from "preact/hooks";
import { say, term, type Phrase } from "../words/say";

type Tone = "good" | "warning" | "bad" | "plain";

export function Heading(props: {
  title: string;
  above?: [href: string, title: string];
  badges?: ComponentChildren;
  children?: ComponentChildren; // actions
}): JSX.Element {
  useEffect(() => {
    document.title = `${props.title} · gpumeter`;
  }, [props.title]);
  return (
    <div class="heading">
      <div>
        {props.above && (
          <a class="above" href={props.above[0]}>
            {props.above[1]}
          </a>
        )}
        <div class="title">
          <h1>{props.title}</h1>
          {props.badges}
        </div>
      </div>
      <div class="actions">{props.children}</div>
    </div>
  );
}

export function Panel(props: {
  title?: string;
  hint?: string | false;
  actions?: ComponentChildren;
  children: ComponentChildren;
}): JSX.Element {
  return (
    <section class="panel" aria-label={props.title}>
      {(props.title ?? props.actions) && (
        <header>
          {props.title && <h2>{props.title}</h2>}
          <div class="actions">{props.actions}</div>
        </header>
      )}
      {props.children}
      {props.hint && <p class="hint">{props.hint}</p>}
    </section>
  );
}

export function Figure(props: {
  label: Phrase;
  value: string;
  isProvisional?: boolean;
  children?: ComponentChildren;
}): JSX.Element {
  return (
    <section class="figure" aria-label={say(props.label)}>
      <h2>
        {say(props.label)} {props.isProvisional && <Badge code="provisional" />}
      </h2>
      <p class="value">{props.value}</p>
      {props.children && <div class="hint">{props.children}</div>}
    </section>
  );
}

/** Leaves out the facts that have no value. */
export function Facts({ of }: { of: [Phrase, ComponentChildren][] }): JSX.Element {
  return (
    <dl class="facts">
      {of
        .filter(([, value]) => value)
        .map(([label, value]) => (
          <div key={label}>
            <dt>{say(label)}</dt>
            <dd>{value}</dd>
          </div>
        ))}
    </dl>
  );
}

const TONES: [Tone, string[]][] = [
  [
    "good",
    [
      "ok",
      "reporting",
      "active",
      "issued",
      "on",
      "verified",
      "agrees",
      "paid",
      "step.done",
      "in_force",
    ],
  ],
  [
    "warning",
    [
      "medium",
      "held",
      "waiting",
      "step.waiting",
      "grace",
      "low_balance",
      "near_budget",
      "unpriced",
      "provisional",
      "unread",
      "repaired",
      "holds_invoice",
      "differs",
      "match.unmatched",
      "match.duplicate",
    ],
  ],
  [
    "bad",
    [
      "high",
      "frozen",
      "no_funds",
      "key_frozen",
      "over_budget",
      "overdue",
      "silent",
      "cloned",
      "revoked",
      "wrong",
      "drifted",
      "flawed",
    ],
  ],
];

export const toneOf = (code: string): Tone =>
  TONES.find(([, codes]) => codes.includes(code))?.[0] ?? "plain";

export function Badge({ code }: { code: string }): JSX.Element {
  return <span class={`badge ${toneOf(code)}`}>{term(code)}</span>;
}

export function Tabs(props: { of: [href: string, label: Phrase][]; current: string }): JSX.Element {
  return (
    <nav class="tabs" aria-label={say("Sections")}>
      {props.of.map(([href, label]) => (
        <a key={href} href={href} aria-current={href === props.current ? "page" : undefined}>
          {say(label)}
        </a>
      ))}
    </nav>
  );
}
