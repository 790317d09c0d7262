/** The server's operations. Pages name each one by its command. */

import { pathOf, type Query } from "../base/place";
import { Shared } from "../base/shared";

export interface Parameter {
  name: string;
  type:
    | "text"
    | "switch"
    | "count"
    | "decimal"
    | "money"
    | "secret"
    | "choice"
    | "time"
    | "month"
    | "zone"
    | "language"
    | "file";
  help?: string;
  required?: boolean;
  positional?: boolean;
  choices?: string[];
  default?: string;
}

/** A column of an operation's result. */
export interface ResultColumn {
  name: string;
  type: "text" | "count" | "decimal" | "time" | "money" | "quantity";
  choices?: string[];
}

export interface Declaration {
  command: string;
  summary: string;
  method: "GET" | "POST";
  route: string;
  allowed: boolean;
  parameters: Parameter[];
  /** The columns of one row of its file. */
  row?: Parameter[];
  /** Only a list has them. */
  columns?: ResultColumn[];
}

export const DECLARATIONS_URL = "api/v1/operations";

/** Filled before any view is drawn. */
export const declarations = new Shared(new Map<string, Declaration>());

export function declarationOf(command: string): Declaration {
  const found = declarations.value.get(command);
  if (!found) throw new Error(`No operation has the command "${command}".`);
  return found;
}

export const may = (command: string): boolean => declarationOf(command).allowed;

export const takes = (command: string, name: string): boolean =>
  declarationOf(command).parameters.some((parameter) => parameter.name === name);

/** A value that browsers or proxies would rewrite in a path, such as "..", goes in the query. */
export function route(command: string, values: Query = {}): string {
  const query = { ...values };
  const segments = declarationOf(command)
    .route.split("/")
    .filter(Boolean)
    .map((segment) => {
      const name = /^\{(.+)\}$/.exec(segment)?.[1];
      if (!name) return segment;
      const value = String(query[name]);
      if (!/^\w[\w.-]*$/.test(value)) return "-";
      query[name] = undefined;
      return value;
    });
  return pathOf(segments, query);
}
