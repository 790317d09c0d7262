/** A form that is refused as stale closes, so that the present data can be seen. When it is opened
 * again, it starts from that data, with what had been typed into it. */

import { fieldsOf, type Form, type Values } from "./form";
import { hasChanged, valueOf } from "./inputs";

let kept: { key: string; draft: Values } | undefined;

const keyOf = (form: Form) => JSON.stringify([form.of, form.given]);

export function keepDraft(form: Form, data: FormData): void {
  const typed = fieldsOf(form)
    .filter((field) => field.type !== "file" && hasChanged(field, valueOf(field, data)))
    .map((field): [string, string] => [field.name, valueOf(field, data)]);
  kept = { key: keyOf(form), draft: Object.fromEntries(typed) };
}

export function takeDraft(form: Form): Values {
  const draft = kept?.key === keyOf(form) ? kept.draft : {};
  kept = undefined;
  return draft;
}
