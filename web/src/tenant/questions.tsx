/** The questions about a tenant's surges: the portal's banners, and a panel on a finding's page. */

import type { JSX } from "preact";
import { route } from "../api/declarations";
import { STEADILY_MS, useLoad } from "../api/load";
import type { Answer, Question } from "../api/rows";
import { minute } from "../base/format";
import type { Query } from "../base/place";
import { isOperator, language, zone } from "../base/viewer";
import { Action } from "../parts/actions";
import { Facts, Panel } from "../parts/layout";
import { say, term, type Phrase } from "../words/say";

export const ANSWER_LABELS: Record<Answer, Phrase> = { mine: "This is mine", stop: "Stop it" };

function useQuestions(query: Query): Question[] {
  const url = route("questions list", { ...query, language: language.value, timezone: zone.value });
  return useLoad<Question>(url, STEADILY_MS).reply?.data ?? [];
}

function AnswerButton({ question, as }: { question: Question; as: Answer }): JSX.Element {
  return (
    <Action
      of="questions answer"
      label={ANSWER_LABELS[as]}
      about={
        isOperator()
          ? say(
              as === "mine"
                ? "This accepts the usage for a time, closes the finding as planned, and lifts its freeze."
                : "This freezes the API key at once, or the tenant if the finding names no key.",
            )
          : question[`if_${as}`]
      }
      style={as === "stop" ? "danger" : undefined}
      given={{ finding: question.finding, as }}
      fields={[]}
    />
  );
}

export function QuestionBanners({ tenant }: { tenant: string }): JSX.Element {
  return (
    <>
      {useQuestions({ tenant, current: true }).map((question) => (
        <div
          key={question.finding}
          class={`banner question ${question.answer ? "plain" : "warning"}`}
          role={question.answer ? "status" : "alert"}
        >
          <p class="help">
            {!question.answer && <strong>{say("Is this usage yours?")}</strong>} {question.text}
          </p>
          <div class="actions">
            {!question.answer && <AnswerButton question={question} as="mine" />}
            <AnswerButton question={question} as="stop" />
          </div>
        </div>
      ))}
    </>
  );
}

export function QuestionPanel({ finding }: { finding: number }): JSX.Element | null {
  const [question] = useQuestions({ finding });
  if (!question) return null;
  const { answer, answered, answered_via, accepted_until } = question;
  return (
    <Panel
      title={say("Question to the tenant")}
      actions={
        <>
          {!accepted_until && <AnswerButton question={question} as="mine" />}
          {answer !== "stop" && <AnswerButton question={question} as="stop" />}
        </>
      }
      hint={say("If the tenant answers you by phone, record its answer here.")}
    >
      <p class="help">{question.text}</p>
      {question.obstacles && <p class="banner warning">{question.obstacles}</p>}
      <Facts
        of={[
          ["Asked", minute(question.asked)],
          ["Sent to", question.sent_to ?? say("The tenant's inbox only")],
          ["Answer", say(answer ? ANSWER_LABELS[answer] : "No answer yet")],
          ["Answered", answered && `${minute(answered)} · ${term(`answered.${answered_via}`)}`],
          ["Answered by", answered_via !== "link" && question.answered_by],
          ["Accepted until", accepted_until && minute(accepted_until)],
        ]}
      />
    </Panel>
  );
}
