import type { ComponentChildren, JSX } from "preact";
import { useEffect, useState } from "preact/hooks";
import { findLogin, logIn, problemOf, type Problem } from "../api/client";
import { minute } from "../base/format";
import { lastLoginExpiry, rememberLink, wasUsedHere } from "../base/past_logins";
import { replacePlace } from "../base/place";
import { Shared, useShared } from "../base/shared";
import { login, zone, type Login } from "../base/viewer";
import { useTask } from "../parts/actions";
import { Heading } from "../parts/layout";
import { Failure, Loading } from "../parts/states";
import { say, term } from "../words/say";
import { LinkRequest } from "./link_request";
import { LanguageChoice } from "./preferences";

/** `earlier` is a login of this browser that still works. */
const failedLink = new Shared<{ problem: Problem; earlier?: Login } | null>(null);
login.listeners.add((viewer) => viewer && failedLink.set(null));

/** After a link that fails, an earlier login goes on only if that link gave the same one. Any other
 * may be another tenant's, so it is only offered. */
async function spendLink(secret: string): Promise<void> {
  try {
    await logIn(secret);
    if (login.value) rememberLink(secret, login.value);
  } catch (thrown) {
    await findLogin().catch(() => undefined);
    const earlier = login.value ?? undefined;
    if (earlier && wasUsedHere(secret, earlier)) return;
    login.set(null);
    failedLink.set({ problem: problemOf(thrown), earlier });
  }
}

export function Brand(): JSX.Element {
  return (
    <p class="brand">
      <img src="icon.svg" alt="" /> gpumeter
    </p>
  );
}

function LoginPanel({ children }: { children: ComponentChildren }): JSX.Element {
  return (
    <div class="panel">
      <Heading title={say("Log in")}>
        <LanguageChoice />
      </Heading>
      {children}
    </div>
  );
}

/** The secret leaves the address bar and the history, whether it worked or not. A link from an
 * email waits for a click, since mail scanners open links and run their scripts. */
export function LinkLanding(props: {
  secret: string;
  page?: string;
  needsClick: boolean;
}): JSX.Element {
  const { secret, page } = props;
  const [waits, setWaits] = useState(props.needsClick && !wasUsedHere(secret));
  useEffect(() => {
    if (!waits) void spendLink(secret).then(() => replacePlace(`#${page ?? "/"}`));
  }, [secret, page, waits]);
  if (!waits) return <Loading />;
  return (
    <main class="login">
      <Brand />
      <LoginPanel>
        <p>{say("This link logs in one browser, once.")}</p>
        <button class="primary" onClick={() => setWaits(false)}>
          {say("Open the portal")}
        </button>
      </LoginPanel>
    </main>
  );
}

function WhyLoggedOut(): JSX.Element | null {
  const link = useShared(failedLink);
  const expiry = lastLoginExpiry();
  if (link) {
    const { problem, earlier } = link;
    return (
      <>
        {problem.status === 401 ? (
          <p class="banner warning" role="alert">
            {problem.message}
          </p>
        ) : (
          <Failure problem={problem} />
        )}
        {earlier && (
          <button onClick={() => login.set(earlier)}>
            {say("Stay logged in as {name}", {
              name: earlier.tenant ?? term(`role.${earlier.role}`),
            })}
          </button>
        )}
      </>
    );
  }
  if (!expiry) return null;
  return (
    <p class="banner warning" role="alert">
      {Date.parse(expiry) <= Date.now()
        ? say("Your login expired on {time} ({zone}). Log in again to go on.", {
            time: minute(expiry),
            zone: zone.value,
          })
        : say("Your login was ended before its time. Log in again to go on.")}
    </p>
  );
}

function CredentialForm(): JSX.Element {
  const [run, isBusy, problem] = useTask();
  const [credential, setCredential] = useState("");
  const [before, command, after] = say(
    "Operators: `gpumeter login` prints a link that logs you in.",
  ).split("`");
  const onSubmit = (event: Event) => {
    event.preventDefault();
    run(() => logIn(credential));
  };
  return (
    <form class="credential" onSubmit={onSubmit}>
      <p>
        {before}
        <code>{command}</code>
        {after}
      </p>
      <label>
        {say("Or enter a credential")}
        <input
          type="password"
          required
          autocomplete="off"
          onInput={(event) => setCredential(event.currentTarget.value)}
        />
      </label>
      {problem && <Failure problem={problem} />}
      <button aria-disabled={isBusy}>{say("Log in")}</button>
    </form>
  );
}

function LoginForm(): JSX.Element {
  return (
    <LoginPanel>
      <WhyLoggedOut />
      <LinkRequest />
      <CredentialForm />
    </LoginPanel>
  );
}

/** First asks whether this browser is logged in already. */
export function LoginPage(): JSX.Element {
  const [problem, setProblem] = useState<Problem>();
  const isUnknown = login.value === undefined;
  useEffect(() => {
    if (isUnknown && !problem)
      findLogin().catch((thrown: unknown) => setProblem(problemOf(thrown)));
  }, [isUnknown, problem]);
  return (
    <main class="login">
      <Brand />
      {!isUnknown ? (
        <LoginForm />
      ) : problem ? (
        <>
          <Failure problem={problem} retry={() => setProblem(undefined)} />
          {problem.details.logout_url && (
            <a class="button" href={problem.details.logout_url}>
              {say("Log out")}
            </a>
          )}
        </>
      ) : (
        <Loading />
      )}
    </main>
  );
}
