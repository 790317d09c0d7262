import type { JSX } from "preact";
import { post } from "../api/client";
import { route } from "../api/declarations";
import { LIVE_MS, useLoad } from "../api/load";
import type { Notice } from "../api/rows";
import { minute } from "../base/format";
import { linkTo } from "../base/place";
import { isOperator, language, login, zone } from "../base/viewer";
import { announceFailure } from "../parts/outcome";
import { Badge, Heading, Panel } from "../parts/layout";
import { Message } from "../parts/message";
import { Empty } from "../parts/states";
import { Paged } from "../parts/table";
import { StatusText } from "../tenant/status_text";
import { say } from "../words/say";

const PAUSE_MS = 3 * LIVE_MS;
const UNREAD_SHOWN_MAX = 99;

export function UnreadCount(): JSX.Element | null {
  const { reply } = useLoad<{ unread: number }>(route("inbox count"), PAUSE_MS);
  const unread = reply?.data[0]?.unread ?? 0;
  return unread > 0 ? (
    <span class="count">{unread > UNREAD_SHOWN_MAX ? `${UNREAD_SHOWN_MAX}+` : unread}</span>
  ) : null;
}

function InboxMessage({ notice }: { notice: Notice }): JSX.Element {
  return (
    <article class="message">
      <div class="title">
        <h2>{notice.title}</h2>
        {notice.state === "unread" && <Badge code="unread" />}
        <small>{minute(notice.time)}</small>
      </div>
      <p>{isOperator() ? <Message text={notice.text} /> : <StatusText text={notice.text} />}</p>
      {notice.finding && isOperator() && (
        <a href={linkTo(["findings", notice.finding])}>{say("Review the finding")}</a>
      )}
    </article>
  );
}

/** Messages that arrived after the page was drawn stay unread. */
function MarkRead({ notices }: { notices: Notice[] }): JSX.Element | null {
  const through = notices.find((notice) => notice.state === "unread")?.position;
  if (!through || login.value?.role === "viewer") return null;
  const mark = () => post("inbox read", { through }).catch(announceFailure);
  return <button onClick={() => void mark()}>{say("Mark as read")}</button>;
}

export function InboxView(): JSX.Element {
  return (
    <>
      <Heading title={say("Inbox")} />
      <Paged<Notice>
        of="inbox list"
        query={{
          "newest-first": true,
          language: language.value,
          timezone: !isOperator() && zone.value,
        }}
        pauseMs={PAUSE_MS}
      >
        {({ data }) => (
          <Panel
            actions={
              data.some((notice) => notice.state === "unread") ? (
                <MarkRead notices={data} />
              ) : undefined
            }
          >
            {data.length === 0 && <Empty>{say("There are no messages.")}</Empty>}
            {data.map((notice) => (
              <InboxMessage key={notice.position} notice={notice} />
            ))}
          </Panel>
        )}
      </Paged>
    </>
  );
}
