/** The open form. It first does a dry run, and asks again if that shows anything to weigh. */

import type { JSX, TargetedSubmitEvent } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { basisHeaders } from "../api/basis";
import { changes, problemOf, type Problem, type Rows } from "../api/client";
import { declarationOf, takes } from "../api/declarations";
import type { DryRun } from "../api/rows";
import { useShared } from "../base/shared";
import { isOperator } from "../base/viewer";
import { Message } from "../parts/message";
import { announceFailure, outcome, OutcomeBanner, type Outcome } from "../parts/outcome";
import { say } from "../words/say";
import { keepDraft, takeDraft } from "./drafts";
import { DryRunSummary } from "./dry_run";
import { fieldsOf, labelOf, openForm, type Field, type Form, type Values } from "./form";
import { Input } from "./inputs";
import { newProgressHeader, ProgressBar } from "./progress";
import { joinedDryRun, outcomeOf, requestsOf, sendAll, type Request } from "./requests";

const STALE_CODES = ["edit.stale", "edit.overtaken", "edit.overtaken_with_reason"];

type Step =
  | { is: "filling"; problem?: Problem }
  | { is: "trying" }
  | { is: "asking"; requests: Request[]; dryRun: DryRun }
  | { is: "sending" }
  | { is: "finished"; reply: Rows<unknown>; outcome: Outcome };

/** By the name of the field. Empty if the problem is about no field of this form. */
function errorsOf(form: Form, fields: Field[], problem?: Problem): Record<string, string> {
  if (!problem) return {};
  const { parameter, faults = [] } = problem.details;
  const errors = form.asRow
    ? faults.map(({ column, text }) => [column, text] as const)
    : [[faults.length > 0 ? "file" : parameter, problem.message] as const];
  const isPlaced = errors.every(([name]) => fields.some((field) => field.name === name));
  return isPlaced ? (Object.fromEntries(errors) as Record<string, string>) : {};
}

const isImport = ({ of, asRow }: Form) =>
  !asRow && (takes(of, "file") || of === "import prometheus");

/** These are summed up first even when no month's total changes. */
function movesMoney(form: Form): boolean {
  const { parameters, row = [] } = declarationOf(form.of);
  const hasAmount = [...parameters, ...row.filter(({ required }) => required)].some(
    ({ type }) => type === "money",
  );
  return hasAmount || isImport(form) || form.of === "close";
}

function Fields(props: { form: Form; draft: Values; problem?: Problem }): JSX.Element {
  const { form, draft, problem } = props;
  const fields = fieldsOf(form).map((field) => ({
    ...field,
    value: draft[field.name] ?? field.value,
  }));
  const errors = errorsOf(form, fields, problem);
  const inputs = (test: (field: Field) => boolean) =>
    fields
      .filter(test)
      .map((field) => (
        <Input key={field.name} of={form.of} field={field} error={errors[field.name]} />
      ));
  return (
    <>
      {inputs(({ name, isFolded }) => name !== "reason" && !isFolded)}
      {form.extra}
      {fields.some(({ isFolded }) => isFolded) && (
        <details open={Boolean(problem)}>
          <summary>{say("Encoding, time zone and date order")}</summary>
          {inputs(({ isFolded }) => isFolded)}
        </details>
      )}
      {inputs(({ name }) => name === "reason")}
      {problem && Object.keys(errors).length === 0 && (
        <OutcomeBanner of={form.of} state="failed" messages={[problem.message]} />
      )}
    </>
  );
}

function Dialog({ form }: { form: Form }): JSX.Element {
  const dialog = useRef<HTMLDialogElement>(null);
  const [trial] = useState(() => new AbortController());
  const [progressHeader] = useState(newProgressHeader);
  const [headers] = useState(() => ({
    ...progressHeader,
    ...basisHeaders(),
    ...(form.onlyAdds && { "If-None-Match": "*" }),
  }));
  const [draft] = useState(() => takeDraft(form));
  const submitted = useRef(new FormData());
  const [step, setStep] = useState<Step>({ is: "filling" });
  useLayoutEffect(() => {
    dialog.current?.showModal();
    return () => trial.abort();
  }, [trial]);
  useLayoutEffect(() => {
    dialog.current?.querySelector<HTMLElement>("[aria-invalid=true]")?.focus();
    const block = step.is === "asking" ? "start" : "nearest";
    dialog.current?.querySelector("[role=alert]")?.scrollIntoView({ block });
  }, [step]);

  const refuse = (thrown: unknown) => {
    const problem = problemOf(thrown);
    if (!STALE_CODES.includes(problem.details.code ?? "")) {
      setStep({ is: "filling", problem });
      return;
    }
    keepDraft(form, submitted.current);
    changes.set(changes.value + 1);
    const advice = say(
      "The page now shows the present data. If you try again, the form has what you typed.",
    );
    outcome.set({ of: form.of, state: "failed", messages: [problem.message, advice] });
    dialog.current?.close();
  };
  // A request cannot be called back, so its result is announced even if the dialog has closed.
  const send = async (requests: Request[], approve?: boolean) => {
    setStep({ is: "sending" });
    try {
      const sent = await sendAll(form.of, requests, { approve }, { headers });
      const [reply] = sent.replies;
      if (form.result && reply && !trial.signal.aborted)
        setStep({ is: "finished", reply, outcome: outcomeOf(form, sent) });
      else {
        outcome.set(outcomeOf(form, sent));
        dialog.current?.close();
      }
    } catch (thrown) {
      if (trial.signal.aborted) announceFailure(thrown);
      refuse(thrown);
    }
  };
  const tryFirst = async (requests: Request[]) => {
    setStep({ is: "trying" });
    const dryRun = joinedDryRun(
      await sendAll<DryRun>(
        form.of,
        requests,
        { "dry-run": true },
        { signal: trial.signal, headers },
      ),
    );
    if (dryRun.needs_confirmation || dryRun.data.length > 0 || movesMoney(form))
      setStep({ is: "asking", requests, dryRun });
    else if (!trial.signal.aborted) await send(requests);
  };
  const onSubmit = (event: TargetedSubmitEvent<HTMLFormElement>) => {
    event.preventDefault();
    if (step.is !== "filling") return;
    outcome.set(null);
    submitted.current = new FormData(event.currentTarget);
    const requests = requestsOf(form, submitted.current);
    (takes(form.of, "dry-run") && isOperator() ? tryFirst : send)(requests).catch(refuse);
  };

  const title = form.title ?? labelOf(form);
  const isBusy = step.is === "trying" || step.is === "sending";
  const canBeLeft = !(step.is === "sending" && form.result);
  return (
    <dialog
      ref={dialog}
      aria-label={title}
      onCancel={(event) => canBeLeft || event.preventDefault()}
      onClose={() => openForm.value === form && openForm.set(null)}
    >
      <form onSubmit={onSubmit} onInput={() => step.is === "asking" && setStep({ is: "filling" })}>
        <h2>{title}</h2>
        {step.is === "finished" ? (
          <>
            {step.outcome.state !== "done" && <OutcomeBanner {...step.outcome} />}
            {form.result?.(step.reply.data[0], step.reply)}
          </>
        ) : (
          <>
            <p>{form.about ?? <Message text={declarationOf(form.of).summary} isPlain />}</p>
            <fieldset inert={isBusy}>
              <Fields
                form={form}
                draft={draft}
                problem={step.is === "filling" ? step.problem : undefined}
              />
            </fieldset>
          </>
        )}
        {step.is === "asking" && <DryRunSummary of={form.of} dryRun={step.dryRun} />}
        {isBusy && isImport(form) && <ProgressBar key={step.is} header={progressHeader} />}
        <div class="actions">
          {step.is === "asking" ? (
            <button
              key="confirm"
              type="button"
              class={
                step.dryRun.needs_confirmation || step.dryRun.cautions.no_issuer
                  ? "danger"
                  : "primary"
              }
              // A person who has seen the warning about the factor has approved the change.
              onClick={() => void send(step.requests, Boolean(step.dryRun.cautions.factor))}
            >
              {say("Make this change")}
            </button>
          ) : (
            step.is !== "finished" && (
              <button key="submit" class={form.style ?? "primary"} aria-disabled={isBusy}>
                {isBusy ? say(step.is === "trying" ? "Checking…" : "Working…") : labelOf(form)}
              </button>
            )
          )}
          {canBeLeft && (
            <button key="close" type="button" onClick={() => dialog.current?.close()}>
              {say(
                step.is === "finished"
                  ? "Close"
                  : step.is === "sending"
                    ? "Continue in the background"
                    : "Cancel",
              )}
            </button>
          )}
        </div>
      </form>
    </dialog>
  );
}

export function OpenForm(): JSX.Element | null {
  const form = useShared(openForm);
  return form && <Dialog key={form} form={form} />;
}
