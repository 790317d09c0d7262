/** The viewer's login, language and time zone. */

import { Shared } from "./shared";

export interface Login {
  role: "admin" | "viewer" | "tenant";
  tenant: string | null;
  /** The one project of its tenant that it may see, if it is limited to one. */
  project: string | null;
  tenant_language: Language | null;
  csrf: string;
  expires: string | null;
  currency: string;
  /** The currency is a unit of the store's own, such as SU, which Intl does not know. */
  is_unit: boolean;
  has_sign: boolean;
  minor_places: number;
  simulated: boolean;
  version: string;
  console_url: string | null;
  /** These two are null unless the login is by single sign-on. */
  user: string | null;
  logout_url: string | null;
}

export type Language = "en" | "zh";

/** Null when logged out, and undefined until the server has said. */
export const login = new Shared<Login | null | undefined>(undefined);

export const isAdmin = (): boolean => login.value?.role === "admin";
export const isOperator = (): boolean => login.value?.role !== "tenant";

const browserZone = Intl.DateTimeFormat().resolvedOptions().timeZone;
export const ZONES = [...new Set(["UTC", browserZone, ...Intl.supportedValuesOf("timeZone")])];

const chosen = <Value extends string>(name: string, choices: Value[]) =>
  choices.find((each) => each === localStorage.getItem(`gpumeter.${name}`));

export const zone = new Shared(chosen("zone", ZONES) ?? browserZone);
zone.listeners.add((value) => localStorage.setItem("gpumeter.zone", value));

/** The user's own choice comes first, then the tenant's language, and then the browser's. */
const usualLanguage = (): Language =>
  chosen<Language>("language", ["en", "zh"]) ??
  login.value?.tenant_language ??
  (navigator.language.startsWith("zh") ? "zh" : "en");

export const language = new Shared(usualLanguage());
login.listeners.add((viewer) => viewer && language.set(usualLanguage()));

/** For a page that knows its tenant without a login. */
export function suggestLanguage(value: Language): void {
  const wanted = chosen<Language>("language", ["en", "zh"]) ?? value;
  if (wanted !== language.value) language.set(wanted);
}

export function chooseLanguage(value: Language): void {
  localStorage.setItem("gpumeter.language", value);
  language.set(value);
}

export const locale = (): string => (language.value === "zh" ? "zh-CN" : "en-US");
