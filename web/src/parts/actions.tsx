/** Buttons that change something, or fetch a file. */

import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { download, problemOf, type Problem } from "../api/client";
import { may } from "../api/declarations";
import { labelOf, openForm, type Form } from "../forms/form";
import { say, type Phrase } from "../words/say";
import { announceFailure } from "./outcome";

/** Runs one task at a time, and keeps the problem of the last. */
export function useTask(): [
  run: (task: () => Promise<unknown>) => void,
  isBusy: boolean,
  problem?: Problem,
] {
  const [state, setState] = useState<{ isBusy: boolean; problem?: Problem }>({ isBusy: false });
  const run = (task: () => Promise<unknown>) => {
    if (state.isBusy) return;
    setState({ isBusy: true });
    task().then(
      () => setState({ isBusy: false }),
      (thrown: unknown) => setState({ isBusy: false, problem: problemOf(thrown) }),
    );
  };
  return [run, state.isBusy, state.problem];
}

/** A button that opens an operation's form, shown only to those who may run it. The form acts on
 * the data that was shown when the button was pressed, even if the view has reloaded since. */
export function Action<Row>(form: Form<Row>): JSX.Element | null {
  if (!may(form.of)) return null;
  return (
    <button class={form.style} onClick={() => openForm.set({ ...form } as Form)}>
      {labelOf(form)}
    </button>
  );
}

export function Download(props: { label: Phrase; url: string; fileName: string }): JSX.Element {
  const [run, isBusy] = useTask();
  const fetchFile = () => download(props.url, props.fileName).catch(announceFailure);
  return (
    <button class="download" aria-disabled={isBusy} onClick={() => run(fetchFile)}>
      {say(props.label)}
    </button>
  );
}
