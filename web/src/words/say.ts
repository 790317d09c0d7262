/** The console's own labels. Findings, notices and the audit log come worded from the server. */

import { language } from "../base/viewer";
import { CHINESE } from "./chinese";
import { COMMANDS, PARAMETERS, type Labels } from "./labels";
import { TERMS } from "./terms";

/** A phrase is named by its English, so tsc finds any that has no Chinese. */
export type Phrase = keyof typeof CHINESE;

export function say(phrase: Phrase, values: Record<string, string | number> = {}): string {
  const text = language.value === "zh" ? CHINESE[phrase] : phrase;
  return text.replace(/\{(\w+)\}/g, (_, name: string) => String(values[name]));
}

/** Names one of the server's codes. An operator's own, such as a meter, is shown as it is. */
export function term(code: string | null): string {
  return TERMS.get(code ?? "")?.[language.value === "zh" ? 1 : 0] ?? code ?? "";
}

const inLanguage = (label: Labels[string]) => label?.[language.value === "zh" ? 1 : 0];

export const commandLabel = (command: string): string => inLanguage(COMMANDS[command]) ?? command;

export const parameterLabel = (command: string, name: string): string =>
  inLanguage(PARAMETERS[`${command} ${name}`] ?? PARAMETERS[name]) ?? name;
