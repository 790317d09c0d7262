import type { JSX } from "preact";
import { useEffect, useState } from "preact/hooks";
import { askForLink, findLoginOptions, type LoginOptions } from "../api/client";
import { useTask } from "../parts/actions";
import { Failure, Loading } from "../parts/states";
import { say } from "../words/say";

function EmailForm({ minutes }: { minutes: number }): JSX.Element {
  const [run, isBusy, problem] = useTask();
  const [email, setEmail] = useState("");
  const [askedFor, setAskedFor] = useState("");
  const onSubmit = (event: Event) => {
    event.preventDefault();
    setAskedFor("");
    run(() => askForLink(email).then(() => setAskedFor(email.trim())));
  };
  return (
    <form onSubmit={onSubmit}>
      <label>
        {say("Your account's email address")}
        <input
          inputMode="email"
          required
          autocomplete="email"
          autocapitalize="off"
          onInput={(event) => setEmail(event.currentTarget.value)}
        />
      </label>
      {problem && <Failure problem={problem} />}
      {askedFor && (
        <p class="banner good" role="status">
          {say(
            "If an account has the address {email}, a link is on its way. It works once, for {minutes} minutes.",
            { email: askedFor, minutes },
          )}
        </p>
      )}
      <button class="primary" aria-disabled={isBusy}>
        {say("Email me a login link")}
      </button>
    </form>
  );
}

/** How a tenant gets a link: by email where the server offers that, and else from its provider. */
export function LinkRequest(): JSX.Element {
  const [options, setOptions] = useState<LoginOptions | null>();
  useEffect(() => void findLoginOptions().then(setOptions, () => setOptions(null)), []);
  if (options === undefined) return <Loading />;
  return options?.links_by_email ? (
    <EmailForm minutes={options.link_minutes} />
  ) : (
    <p>{say("Customers: open this portal from your provider's site.")}</p>
  );
}
