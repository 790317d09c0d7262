/** The server's sentences name commands and flags between backticks. Here a command that changes
 * something opens its form, one that shows something links to its page, and a flag is the label of
 * its field. */

import type { JSX } from "preact";
import { declarations, type Declaration } from "../api/declarations";
import { time } from "../base/format";
import { linkTo } from "../base/place";
import { isOperator } from "../base/viewer";
import { openForm, type Values } from "../forms/form";
import { commandLabel, parameterLabel } from "../words/say";
import { PAGES } from "./pages";

/** One that the sentence states, and does not quote as somebody's input or as part of a command. */
const INSTANT =
  /(?<=\s)\d{4}-\d\d-\d\dT\d\d:\d\d:[\d.]+(?:Z|[+-]\d\d:\d\d)(?=(?:[^`]*`[^`]*`)*[^`]*$)/g;

/** Takes the words after the command. A word in capitals stands for a value, and is none. */
function valuesOf({ parameters }: Declaration, words: string[]): Values {
  const positional = parameters.filter((each) => each.positional && each.type !== "file");
  const values: Values = {};
  for (let word = words.shift(); word; word = words.shift()) {
    const parameter = word.startsWith("--")
      ? parameters.find(({ name }) => `--${name}` === word)
      : positional.shift();
    const value =
      parameter?.type === "switch" ? "true" : word.startsWith("--") ? words.shift() : word;
    if (parameter && value && !/^[A-Z_-]+$/.test(value)) values[parameter.name] = value;
  }
  return values;
}

interface Props {
  text: string;
  /** The command whose flags the text may name. */
  of?: string;
  /** What the page already knows, for the forms that the text opens. */
  known?: Values;
  /** Gives names without links. */
  isPlain?: boolean;
}

function Code({ text, of, known, isPlain }: Props): JSX.Element {
  const words = text.replace(/^gpumeter /, "").split(" ");
  const [first = "", ...rest] = words;
  const own = declarations.value.get(of ?? "");
  const flag = own?.parameters.find(({ name }) => [name, `--${name}`].includes(first));
  const named =
    declarations.value.get(words.slice(0, 2).join(" ")) ?? declarations.value.get(first);
  if (own && flag && !named)
    return <q>{[parameterLabel(own.command, flag.name), ...rest].join(" ")}</q>;
  if (!named) return <code>{text}</code>;

  const { command, method, allowed } = named;
  const values = valuesOf(named, words.slice(command.split(" ").length));
  const page = method === "GET" && PAGES[command]?.(values);
  if (isPlain || !allowed || !isOperator() || page === undefined)
    return <q>{commandLabel(command)}</q>;
  return page ? (
    <a href={linkTo(...page)} onClick={() => openForm.set(null)}>
      {commandLabel(command)}
    </a>
  ) : (
    <button
      type="button"
      class="link"
      onClick={() => openForm.set({ of: command, values: { ...known, ...values } })}
    >
      {commandLabel(command)}
    </button>
  );
}

export function Message(props: Props): JSX.Element {
  const sentence = props.text
    .replace(/^[a-z](?=[a-z]*[ ,])/, (letter) => letter.toUpperCase())
    .replace(INSTANT, (instant) => time(instant));
  return (
    <>
      {sentence
        .split("`")
        .map((part, index) => (index % 2 ? <Code key={index} {...props} text={part} /> : part))}
    </>
  );
}
