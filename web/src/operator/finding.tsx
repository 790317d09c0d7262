/** One finding, and what a reviewer can do about it. */

import type { JSX } from "preact";
import { route } from "../api/declarations";
import { SLOWLY_MS, useLoad } from "../api/load";
import type { Finding } from "../api/rows";
import { minute, money } from "../base/format";
import { linkTo } from "../base/place";
import { language } from "../base/viewer";
import { Action } from "../parts/actions";
import { Badge, Facts, Heading, Panel } from "../parts/layout";
import { Message } from "../parts/message";
import { NodeName, tenantLink, TenantName, UNATTRIBUTED } from "../parts/links";
import { LoadedRow } from "../parts/states";
import { useWallet } from "../tenant/account_status";
import { say, term, type Phrase } from "../words/say";
import { FindingEvidence } from "./finding_evidence";
import { Unfreeze } from "./tenants";

const RESOLUTIONS: [as: string, label: Phrase, about: Phrase][] = [
  [
    "confirmed",
    "Confirm",
    "The finding is correct. Any freeze stays until you unfreeze the tenant. An invoice on hold for this finding is issued.",
  ],
  [
    "dismissed",
    "Dismiss",
    "The finding is a false alarm. Any freeze that it caused ends, and an invoice on hold for it is issued.",
  ],
  [
    "planned",
    "Mark as planned",
    "The usage was expected. Any freeze that the finding caused ends, and an invoice on hold for it is issued.",
  ],
];

function Frozen({ tenant }: { tenant: string }): JSX.Element | null {
  if (useWallet(tenant, SLOWLY_MS).reply?.data[0]?.state !== "frozen") return null;
  return (
    <div class="banner bad">
      <p>{say("{tenant} is frozen.", { tenant })}</p>
      <Unfreeze tenant={tenant} />
    </div>
  );
}

/** The server gives "a, b, c (+2)". */
function Names({ list, link }: { list: string; link: (name: string) => JSX.Element }): JSX.Element {
  const more = / \(\+\d+\)$/.exec(list)?.[0] ?? "";
  const names = list.slice(0, list.length - more.length).split(", ");
  return (
    <>
      {names.map((name, index) => (
        <span key={name}>
          {index > 0 && ", "}
          {link(name)}
        </span>
      ))}
      {more}
    </>
  );
}

function About({ finding, tenant }: { finding: Finding; tenant: string | null }): JSX.Element {
  const { sessions, nodes, cause } = finding;
  const period = finding.start.slice(0, "2026-03".length);
  const sessionLink = (name: string) =>
    tenant ? <a href={tenantLink(tenant, ["sessions", name], { period })}>{name}</a> : <>{name}</>;
  return (
    <Panel>
      <p class="lead">
        <Message text={finding.message} />
      </p>
      <Facts
        of={[
          ["Tenant", finding.tenant && <TenantName tenant={finding.tenant} />],
          ["Amount at risk", money(finding.amount)],
          ["Time", `${minute(finding.start)} – ${minute(finding.end)}`],
          ["Raised", minute(finding.raised)],
          ["Response", term(finding.action)],
          ["Likely cause", cause !== "unknown" && term(finding.clue ?? cause)],
          ["Why it was not frozen", finding.spared && term(`spared.${finding.spared}`)],
          ["Sessions", sessions && <Names list={sessions} link={sessionLink} />],
          ["Nodes", nodes && <Names list={nodes} link={(name) => <NodeName node={name} />} />],
          ["API keys", finding.keys],
          ["Closed", finding.closed && minute(finding.closed)],
          ["Reason", finding.reason],
        ]}
      />
    </Panel>
  );
}

function Review({ finding }: { finding: Finding }): JSX.Element {
  const tenant = finding.tenant === UNATTRIBUTED ? null : finding.tenant;
  const isOpen = finding.state === "open";
  return (
    <>
      <Heading
        title={`${term(finding.kind)} #${finding.id}`}
        above={[linkTo(["findings"]), say("Review queue")]}
        badges={
          <>
            <Badge code={finding.severity} /> <Badge code={finding.state} />
          </>
        }
      >
        {isOpen && finding.code === "review.clock" && (
          <Action
            of="reconcile"
            label="Trust the server's clock"
            about={say(
              "Check the server's date first. Every month that has ended by its clock may then be invoiced.",
            )}
            given={{ "trust-clock": "true" }}
            fields={[]}
          />
        )}
        {isOpen && finding.code === "review.waiting_change" && (
          <a class="button" href={linkTo(["changes"])}>
            {say("Changes")}
          </a>
        )}
        {isOpen &&
          RESOLUTIONS.map(([as, label, about]) => (
            <Action
              of="findings resolve"
              key={as}
              label={label}
              about={say(
                finding.kind === "breaker"
                  ? "This freezes every tenant that still has an open high-severity finding. Dismiss the false alarms first."
                  : about,
              )}
              given={{ ids: finding.id, as }}
              fields={[]}
            />
          ))}
      </Heading>
      {tenant && <Frozen tenant={tenant} />}
      {isOpen && finding.blocks === "yes" && (
        <div class="banner warning">
          <p>{say("While this finding is open, the month's invoice is on hold.")}</p>
          {tenant && (
            <a class="button" href={tenantLink(tenant, ["invoices"])}>
              {say("Invoices")}
            </a>
          )}
        </div>
      )}
      <About finding={finding} tenant={tenant} />
      <FindingEvidence finding={finding} tenant={tenant} />
    </>
  );
}

export function FindingView({ id }: { id: string }): JSX.Element {
  const url = route("findings show", { id, language: language.value });
  return (
    <LoadedRow from={useLoad<Finding>(url, SLOWLY_MS)}>
      {(finding) => <Review finding={finding} />}
    </LoadedRow>
  );
}
