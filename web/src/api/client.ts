/** Requests to the server that this page came from. */

import { forgetLastLogin } from "../base/past_logins";
import type { Query } from "../base/place";
import { Shared } from "../base/shared";
import { language, login, type Language, type Login } from "../base/viewer";
import { say } from "../words/say";
import { notePosition } from "./basis";
import { declarationOf, route } from "./declarations";
import type { Answer } from "./rows";

const LOGIN_URL = "api/v1/login";
const ATTEMPTS_MAX = 4;
const OVERLOADED = [429, 503];

export interface Rows<Row> {
  data: Row[];
  next?: string;
  matching?: number;
  messages?: string[];
  needs_person?: boolean;
  /** Of a change. */
  state?: "done" | "needs_attention";
}

/** What is wrong with one row of a file. */
export interface Fault {
  line: number;
  column?: string | null;
  text: string;
}

interface ProblemDetails {
  code?: string | null;
  parameter?: string;
  faults?: Fault[];
  logout_url?: string;
}

export class Problem extends Error {
  constructor(
    message: string,
    readonly status = 0,
    readonly details: ProblemDetails = {},
  ) {
    super(message);
  }
}

export const problemOf = (thrown: unknown): Problem =>
  thrown instanceof Problem
    ? thrown
    : new Problem(say("The server cannot be reached. Check your connection and try again."));

/** A proxy's error page is not JSON, so only its status is shown. */
async function refusalOf(response: Response): Promise<Problem> {
  const body = (await response.json().catch(() => ({}))) as ProblemDetails & { detail?: string };
  return new Problem(body.detail ?? `HTTP ${response.status}`, response.status, body);
}

/** Only a GET is repeated, since a proxy's 503 does not say that nothing was stored. */
async function send(
  url: string,
  options: Omit<RequestInit, "headers"> & { headers?: Record<string, string> } = {},
): Promise<Response> {
  const headers = { "Accept-Language": language.value, ...options.headers };
  for (let attempt = 1; ; attempt++) {
    const response = await fetch(url, { ...options, headers });
    if (response.ok) return response;
    // A sign-on proxy shows its own page to someone whose session has ended.
    if (response.status === 401 && login.value?.user) location.reload();
    else if (response.status === 401) login.set(null);
    if (response.status === 403 && login.value?.user && url !== LOGIN_URL)
      void findLogin().catch(() => login.set(undefined));
    if (options.method || attempt === ATTEMPTS_MAX || !OVERLOADED.includes(response.status))
      throw await refusalOf(response);
    await new Promise((wake) => setTimeout(wake, attempt * 500 * (1 + Math.random())));
  }
}

export async function get<Reply>(
  url: string,
  signal?: AbortSignal,
  headers?: Record<string, string>,
): Promise<Reply> {
  const response = await send(url, { signal, headers });
  const reply = (await response.json()) as Reply & object;
  notePosition(reply, response);
  return reply;
}

/** Counts the changes made from this page, so that the views reload after each. */
export const changes = new Shared(0);

const csrfHeader = () => ({ "Gpumeter-Csrf": login.value?.csrf ?? "" });

export interface Sending {
  file?: File;
  signal?: AbortSignal;
  headers?: Record<string, string>;
}

/** Without a file, the values go in the body, so that no proxy logs a secret among them. */
export async function post<Row>(
  command: string,
  values: Query,
  { file, signal, headers }: Sending = {},
): Promise<Rows<Row>> {
  const isInUrl = ([name]: [string, unknown]) =>
    Boolean(file) || name === "dry-run" || declarationOf(command).route.includes(`{${name}}`);
  const pairs = Object.entries(values).filter(([, value]) => value || value === 0);
  try {
    const response = await send(route(command, Object.fromEntries(pairs.filter(isInUrl))), {
      method: "POST",
      headers: {
        ...csrfHeader(),
        ...headers,
        ...(file && { "Gpumeter-File-Name": encodeURIComponent(file.name) }),
      },
      body: file ?? JSON.stringify(Object.fromEntries(pairs.filter((pair) => !isInUrl(pair)))),
      signal,
    });
    return response.status === 204 ? { data: [] } : ((await response.json()) as Rows<Row>);
  } finally {
    if (!values["dry-run"]) changes.set(changes.value + 1);
  }
}

export async function download(url: string, fileName: string): Promise<void> {
  const link = document.createElement("a");
  link.href = URL.createObjectURL(await (await send(url)).blob());
  link.download = fileName;
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}

/** Another tab may have logged in as someone else, or the person's groups may have changed. */
export async function findLogin(): Promise<void> {
  const found = await get<Login>(LOGIN_URL);
  if (found.csrf !== login.value?.csrf || found.role !== login.value.role) login.set(found);
}

/** Takes a credential, or the secret of a link. */
export async function logIn(secret: string): Promise<void> {
  const headers = { Authorization: `Bearer ${encodeURIComponent(secret.trim())}` };
  login.set((await (await send(LOGIN_URL, { method: "POST", headers })).json()) as Login);
}

export async function logOut(): Promise<void> {
  if (login.value?.logout_url) {
    location.assign(login.value.logout_url);
    return;
  }
  await send(LOGIN_URL, { method: "DELETE", headers: csrfHeader() });
  forgetLastLogin();
  login.set(null);
}

export interface LoginOptions {
  links_by_email: boolean;
  link_minutes: number;
}

export const findLoginOptions = (): Promise<LoginOptions> => get("api/v1/login-options");

export async function askForLink(email: string): Promise<void> {
  const headers = { "Content-Type": "application/json" };
  await send("api/v1/link-requests", { method: "POST", headers, body: JSON.stringify({ email }) });
}

/** It has an `effect` if the link can be used, and else a `refusal`. The other is empty. */
export interface AnswerPage {
  answer: Answer;
  tenant_language: Language;
  title: string;
  text: string;
  effect: string;
  refusal: string;
  help: string;
}

export async function sendAnswerLink(
  step: "preview" | "confirm",
  link: string,
): Promise<AnswerPage> {
  const headers = { "Content-Type": "application/json" };
  const body = JSON.stringify({ link });
  const response = await send(`api/v1/answer-links/${step}`, { method: "POST", headers, body });
  return (await response.json()) as AnswerPage;
}
