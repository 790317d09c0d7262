/** How an action ended. */

import type { ComponentChildren, JSX } from "preact";
import { problemOf } from "../api/client";
import { Shared, useShared } from "../base/shared";
import { say } from "../words/say";
import { Message } from "./message";

export interface Outcome {
  of?: string; // the command
  state: "done" | "needs_attention" | "failed";
  messages: string[];
}

const STATES = {
  done: ["good", "Done."],
  needs_attention: ["warning", "Done, but needs attention."],
  failed: ["bad", "Failed."],
} as const;

/** That of the last action. */
export const outcome = new Shared<Outcome | null>(null);

export function announceFailure(thrown: unknown): void {
  outcome.set({ state: "failed", messages: [problemOf(thrown).message] });
}

export function OutcomeBanner(props: Outcome & { children?: ComponentChildren }): JSX.Element {
  const [tone, title] = STATES[props.state];
  return (
    <div class={`banner ${tone}`} role={props.state === "failed" ? "alert" : undefined}>
      <div class="messages" tabIndex={0}>
        <strong>{say(title)}</strong>
        {props.messages.map((text) => (
          <p key={text}>
            <Message text={text} of={props.of} />
          </p>
        ))}
      </div>
      {props.children}
    </div>
  );
}

export function LastOutcome(): JSX.Element {
  const last = useShared(outcome);
  return (
    <div class="outcome" role="status">
      {last && (
        <OutcomeBanner {...last}>
          <button onClick={() => outcome.set(null)}>{say("Close")}</button>
        </OutcomeBanner>
      )}
    </div>
  );
}
