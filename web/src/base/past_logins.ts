/** What this browser remembers of its logins. It drops the cookie of a login that expires, so the
 * server cannot say what became of that. Nothing here can log anyone in. */

import { login, type Login } from "./viewer";

const EXPIRY = "gpumeter.login-expires";
const LINKS = "gpumeter.used-links";
const LINKS_KEPT = 20;

login.listeners.add((viewer) => {
  if (viewer?.expires) localStorage.setItem(EXPIRY, viewer.expires);
});

/** When the last login was to expire, or null if there was none or the user logged out. */
export const lastLoginExpiry = (): string | null => localStorage.getItem(EXPIRY);
export const forgetLastLogin = (): void => localStorage.removeItem(EXPIRY);

const usedLinks = () => JSON.parse(localStorage.getItem(LINKS) ?? "[]") as [string, string][];
const tailOf = (secret: string) => secret.slice(-12);
const holderOf = ({ role, tenant }: Login) => `${role} ${tenant ?? ""}`;

export function rememberLink(secret: string, viewer: Login): void {
  const links = [[tailOf(secret), holderOf(viewer)], ...usedLinks()];
  localStorage.setItem(LINKS, JSON.stringify(links.slice(0, LINKS_KEPT)));
}

/** Whether the link logged this browser in and, if a viewer is given, as that role and tenant. */
export const wasUsedHere = (secret: string, viewer?: Login): boolean =>
  usedLinks().some(
    ([tail, holder]) => tail === tailOf(secret) && (!viewer || holder === holderOf(viewer)),
  );
