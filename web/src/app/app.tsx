import type { JSX } from "preact";
import { useEffect } from "preact/hooks";
import { findLogin } from "../api/client";
import { place } from "../base/place";
import { useShared } from "../base/shared";
import { language, locale, login, zone } from "../base/viewer";
import { LinkLanding, LoginPage } from "./login";
import { Shell } from "./shell";
import { viewAt } from "./views";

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

  if (segments[0] === "login" && query.link)
    return <LinkLanding secret={query.link} page={query.page} />;
  if (!viewer) return <LoginPage />;
  return (
    <Shell key={viewer.csrf} viewer={viewer}>
      {viewAt(segments, viewer.tenant)}
    </Shell>
  );
}
