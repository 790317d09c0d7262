/** The viewer's login, language and time zone. */

import { Shared } from "./shared";

export interface Login {
  role: "admin" | "viewer" | "tenant";
  tenant: string | null;
  csrf: string;
  currency: string;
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

function remembered<Value extends string>(name: string, choices: Value[], usual: Value) {
  const key = `gpumeter.${name}`;
  const shared = new Shared(choices.find((each) => each === localStorage.getItem(key)) ?? usual);
  shared.listeners.add((value) => localStorage.setItem(key, value));
  return shared;
}

export const zone = remembered("zone", ZONES, browserZone);
export const language = remembered<Language>(
  "language",
  ["en", "zh"],
  navigator.language.startsWith("zh") ? "zh" : "en",
);

export const locale = (): string => (language.value === "zh" ? "zh-CN" : "en-US");
