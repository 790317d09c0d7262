/** The menu, header and footer around every view. */

import type { ComponentChildren, JSX } from "preact";
import { useEffect, useRef } from "preact/hooks";
import { IsInView } from "../api/basis";
import { logOut } from "../api/client";
import { may } from "../api/declarations";
import { linkTo, pathOf, place } from "../base/place";
import type { Login } from "../base/viewer";
import { UnreadCount } from "../common/inbox";
import { OpenForm } from "../forms/dialog";
import { openForm } from "../forms/form";
import { announceFailure, LastOutcome, outcome } from "../parts/outcome";
import { AccountStatusBanner } from "../tenant/account_status";
import { QuestionBanners } from "../tenant/questions";
import { say, term } from "../words/say";
import { LanguageChoice, ZoneChoice } from "./preferences";
import { CONSOLE_MENU, menuSegmentOf, portalMenu } from "./views";

function Menu({ viewer }: { viewer: Login }): JSX.Element {
  const [page = ""] = place.value.segments;
  const current = viewer.tenant ? page : menuSegmentOf(page);
  const menu = useRef<HTMLElement>(null);
  // On a phone the menu is one row that scrolls.
  useEffect(() => {
    menu.current
      ?.querySelector("[aria-current]")
      ?.scrollIntoView({ block: "nearest", inline: "center" });
  }, [current]);
  return (
    <nav ref={menu} class="menu" aria-label={say("Menu")}>
      {(viewer.tenant ? portalMenu() : CONSOLE_MENU).map(([segment, label]) => (
        <a
          key={segment}
          href={linkTo([segment])}
          aria-current={segment === current ? "page" : undefined}
        >
          {say(label)} {segment === "inbox" && <UnreadCount />}
        </a>
      ))}
    </nav>
  );
}

export function Shell({
  viewer,
  children,
}: {
  viewer: Login;
  children: ComponentChildren;
}): JSX.Element {
  const main = useRef<HTMLElement>(null);
  const path = pathOf(place.value.segments);
  const shownPath = useRef(path);
  const cursor = place.value.query.after;
  // As after loading a page, keyboard focus moves to the top of the new view.
  useEffect(() => {
    if (shownPath.current !== path) main.current?.focus({ preventScroll: true });
    shownPath.current = path;
    outcome.set(null);
    openForm.set(null);
    scrollTo(0, 0);
  }, [path, cursor]);

  return (
    <div class="shell">
      <button class="skip" onClick={() => main.current?.focus()}>
        {say("Skip to content")}
      </button>
      <aside>
        <a class="brand" href={linkTo([])}>
          <img src="icon.svg" alt="" /> gpumeter
        </a>
        <Menu viewer={viewer} />
      </aside>
      <header class="top">
        {viewer.simulated && <span class="badge warning">{say("Simulated data")}</span>}
        <span class="who">
          {viewer.user && `${viewer.user} · `}
          {viewer.tenant ?? term(`role.${viewer.role}`)}
          {viewer.project && ` · ${viewer.project}`}
        </span>
        <ZoneChoice />
        <LanguageChoice />
        <button onClick={() => void logOut().catch(announceFailure)}>{say("Log out")}</button>
      </header>
      <main ref={main} tabIndex={-1}>
        {viewer.tenant && may("questions list") && <QuestionBanners tenant={viewer.tenant} />}
        {viewer.tenant && may("tenants status") && <AccountStatusBanner tenant={viewer.tenant} />}
        <div key={path} class="view">
          <IsInView.Provider value={true}>{children}</IsInView.Provider>
        </div>
      </main>
      <footer>
        gpumeter {viewer.version} · <a href="openapi.json">API</a> ·{" "}
        <a href="licences.txt">{say("Licences")}</a>
      </footer>
      <OpenForm />
      <LastOutcome />
    </div>
  );
}
