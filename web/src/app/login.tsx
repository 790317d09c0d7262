import type { JSX } from "preact";
import { useEffect, useState } from "preact/hooks";
import { findLogin, logIn, problemOf, type Problem } from "../api/client";
import { replacePlace } from "../base/place";
import { Shared, useShared } from "../base/shared";
import { login } from "../base/viewer";
import { useTask } from "../parts/actions";
import { Heading } from "../parts/layout";
import { Message } from "../parts/message";
import { Failure, Loading } from "../parts/states";
import { say } from "../words/say";
import { LanguageChoice } from "./preferences";

const linkProblem = new Shared<Problem | null>(null);
login.listeners.add((viewer) => viewer && linkProblem.set(null));

/** The secret leaves the address bar and the history, whether it worked or not. A link that fails
 * shows no earlier login of this browser, which may be another tenant's. */
export function LinkLanding({ secret, page }: { secret: string; page?: string }): JSX.Element {
  useEffect(() => {
    void logIn(secret)
      .catch((thrown: unknown) => {
        login.set(null);
        linkProblem.set(problemOf(thrown));
      })
      .then(() => replacePlace(`#${page ?? "/"}`));
  }, [secret, page]);
  return <Loading />;
}

function LoginForm(): JSX.Element {
  const [run, isBusy, problem] = useTask();
  const [credential, setCredential] = useState("");
  const ofLink = useShared(linkProblem);
  const onSubmit = (event: Event) => {
    event.preventDefault();
    run(() => logIn(credential));
  };
  return (
    <form class="panel" onSubmit={onSubmit}>
      <Heading title={say("Log in")}>
        <LanguageChoice />
      </Heading>
      {ofLink?.status === 401 ? (
        <p class="banner warning" role="alert">
          {say("This link has been used, or has expired. Ask for a new one.")}
        </p>
      ) : (
        ofLink && <Failure problem={ofLink} />
      )}
      <p>{say("Customers: open this portal from your provider's site.")}</p>
      <p>
        <Message text={say("Operators: `gpumeter login` prints a link that logs you in.")} />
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
      <button class="primary" aria-disabled={isBusy}>
        {say("Log in")}
      </button>
    </form>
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
      <p class="brand">
        <img src="icon.svg" alt="" /> gpumeter
      </p>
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
