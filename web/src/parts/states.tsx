/** Loading, failed and empty. */

import type { ComponentChildren, JSX } from "preact";
import type { Problem } from "../api/client";
import type { Load } from "../api/load";
import { say } from "../words/say";
import { Message } from "./message";

export function Loading(): JSX.Element {
  return (
    <p class="state loading" role="status">
      {say("Loading…")}
    </p>
  );
}

export function Empty({ children }: { children: ComponentChildren }): JSX.Element {
  return <p class="state">{children}</p>;
}

export function Failure(props: { problem: Problem; retry?: () => void }): JSX.Element {
  const { status, message } = props.problem;
  const isLasting = status >= 400 && status < 429;
  return (
    <div class="banner bad failure" role="alert">
      <p>
        <strong>{say(status === 404 ? "Not found" : "The request failed")}</strong>{" "}
        <Message text={message} />
      </p>
      {props.retry && !isLasting && <button onClick={props.retry}>{say("Try again")}</button>}
    </div>
  );
}

export function Loaded<Reply>(props: {
  from: Load<Reply>;
  children: (reply: Reply) => ComponentChildren;
}): JSX.Element {
  const { reply, problem, retry } = props.from;
  return (
    <>
      {problem && <Failure problem={problem} retry={retry} />}
      {reply ? props.children(reply) : !problem && <Loading />}
    </>
  );
}

/** For a reply that should have one row. */
export function LoadedRow<Row>(props: {
  from: Load<{ data: Row[] }>;
  children: (row: Row) => ComponentChildren;
}): JSX.Element {
  return (
    <Loaded from={props.from}>
      {({ data: [row] }) => (row ? props.children(row) : <Empty>{say("Not found")}</Empty>)}
    </Loaded>
  );
}
