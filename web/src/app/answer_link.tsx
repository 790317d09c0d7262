/** The page on which a tenant confirms the answer of a link. It needs no login, and starts none. */

import type { JSX } from "preact";
import { useEffect, useState } from "preact/hooks";
import { problemOf, sendAnswerLink, type AnswerPage, type Problem } from "../api/client";
import { language, suggestLanguage } from "../base/viewer";
import { useTask } from "../parts/actions";
import { Heading } from "../parts/layout";
import { Failure, Loading } from "../parts/states";
import { ANSWER_LABELS } from "../tenant/questions";
import { StatusText } from "../tenant/status_text";
import { say } from "../words/say";
import { Brand } from "./login";
import { LanguageChoice } from "./preferences";

/** Opening it only reads, since mail scanners open links and run their scripts. */
export function AnswerLinkPage({ secret }: { secret: string }): JSX.Element {
  const [{ page, problem }, setLoad] = useState<{ page?: AnswerPage; problem?: Problem }>({});
  const [isRecorded, setIsRecorded] = useState(false);
  const [run, isBusy, failure] = useTask();
  const shownLanguage = language.value;

  useEffect(() => {
    let isWanted = true;
    sendAnswerLink("preview", secret).then(
      (found) => {
        suggestLanguage(found.tenant_language);
        if (isWanted && language.value === shownLanguage) setLoad({ page: found });
      },
      (thrown: unknown) => isWanted && setLoad({ problem: problemOf(thrown) }),
    );
    return () => void (isWanted = false);
  }, [secret, shownLanguage]);

  const confirm = async () => {
    setLoad({ page: await sendAnswerLink("confirm", secret) });
    setIsRecorded(true);
  };
  return (
    <main class="login">
      <Brand />
      <div class="panel answer">
        <Heading title={page?.title ?? say("Your answer")}>
          <LanguageChoice />
        </Heading>
        {problem ? <Failure problem={problem} /> : !page && <Loading />}
        {page && (
          <>
            {isRecorded ? (
              <p class="banner good" role="status">
                {say("Your answer is recorded.")}
              </p>
            ) : (
              page.refusal && (
                <p class="banner warning" role="alert">
                  {page.refusal}
                </p>
              )
            )}
            {page.text && <p class="help">{page.text}</p>}
            {page.effect && (
              <>
                <p>
                  <strong>{page.effect}</strong>
                </p>
                {failure && <Failure problem={failure} />}
                <button
                  class={page.answer === "stop" ? "danger" : "primary"}
                  aria-disabled={isBusy}
                  onClick={() => run(confirm)}
                >
                  {say(ANSWER_LABELS[page.answer])}
                </button>
              </>
            )}
            <p class="help">
              <StatusText text={page.help} />
            </p>
          </>
        )}
      </div>
    </main>
  );
}
