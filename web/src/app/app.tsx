import type { JSX } from "preact";
import { useEffect } from "preact/hooks";
import { findLogin } from "../api/client";
import { declarations, DECLARATIONS_URL, type Declaration } from "../api/declarations";
import { ONCE, useLoad } from "../api/load";
import { place } from "../base/place";
import { useShared } from "../base/shared";
import { language, locale, login, zone, type Login } from "../base/viewer";
import { Failure, Loading } from "../parts/states";
import { AnswerLinkPage } from "./answer_link";
import { LinkLanding, LoginPage } from "./login";
import { Shell } from "./shell";
import { viewAt } from "./views";

function LoggedIn({ viewer, segments }: { viewer: Login; segments: string[] }): JSX.Element {
  const { reply, problem, retry } = useLoad<Declaration>(DECLARATIONS_URL, ONCE);
  if (!reply)
    return (
      <main class="login">
        {problem ? <Failure problem={problem} retry={retry} /> : <Loading />}
      </main>
    );
  declarations.value = new Map(reply.data.map((each) => [each.command, each]));
  return <Shell viewer={viewer}>{viewAt(segments, viewer.tenant)}</Shell>;
}

export function App(): JSX.Element {
  const { segments, query } = useShared(place);
  const viewer = useShared(login);
  useShared(zone);
  useShared(language);
  document.documentElement.lang = locale();

  useEffect(() => {
    const check = () => login.value && void findLogin().catch(() => undefined);
    addEventListener("focus", check);
    return () => removeEventListener("focus", check);
  }, []);

  if (segments[0] === "answer")
    return <AnswerLinkPage key={segments[1]} secret={segments[1] ?? ""} />;
  if (segments[0] === "login" && query.link)
    return (
      <LinkLanding
        key={query.link}
        secret={query.link}
        page={query.page}
        needsClick={"confirm" in query}
      />
    );
  if (!viewer) return <LoginPage />;
  return <LoggedIn key={viewer.csrf + viewer.role} viewer={viewer} segments={segments} />;
}
