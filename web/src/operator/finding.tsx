/** One finding, and what a reviewer can do about it. */

import type { JSX } from "preact";
import { route } from "../api/declarations";
import { SLOWLY_MS, useLoad } from "../api/load";
import type { Decimal, Finding } from "../api/rows";
import { minute, money, number } from "../base/format";
import { linkTo } from "../base/place";
import { Action } from "../parts/actions";
import { Badge, Facts, Heading, Panel } from "../parts/layout";
import { Message } from "../parts/message";
import { NodeName, tenantLink, TenantName, UNATTRIBUTED } from "../parts/links";
import { LoadedRow } from "../parts/states";
import { useAccountStatus, useWallet } from "../tenant/account_status";
import { QuestionPanel } from "../tenant/questions";
import { say, term } from "../words/say";
import { FindingEvidence, gapsOf } from "./finding_evidence";
import { queueLink } from "./findings";
import { DecideOnGaps } from "./gaps";
import { FrozenKey, LeakCostPanel } from "./leak";
import {
  canBeReopened,
  canBeResolved,
  holdsInvoice,
  RESOLUTIONS,
  waitsForGaps,
} from "./resolutions";
import { Unfreeze } from "./tenants";

/** A leaked key also gives its tenant the state "frozen", though the other keys still work. */
function Frozen({ tenant }: { tenant: string }): JSX.Element | null {
  const state = useWallet(tenant, SLOWLY_MS).reply?.data[0]?.state;
  const causes = useAccountStatus(tenant).reply?.data;
  if (state !== "frozen" || !causes) return null;
  const isWhole = causes.some((cause) => cause.state === "frozen");
  return (
    <div class={`banner ${isWhole ? "bad" : "warning"}`}>
      <p>
        {say(
          isWhole
            ? "{tenant} is frozen."
            : "The other API keys of {tenant} still work. Services that cannot stop a single key suspend the whole tenant until you unfreeze it, which leaves the key frozen.",
          { tenant },
        )}
      </p>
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
          ["Start", minute(finding.start)],
          ["End", minute(finding.end)],
          ["Raised", minute(finding.raised)],
          ["Response", term(finding.action)],
          ["Likely cause", cause !== "unknown" && term(finding.clue ?? cause)],
          ["Why it was not frozen", finding.spared && term(`spared.${finding.spared}`)],
          ["Sessions", sessions && <Names list={sessions} link={sessionLink} />],
          ["Nodes", nodes && <Names list={nodes} link={(name) => <NodeName node={name} />} />],
          ["API keys", finding.keys],
          ["Closed", finding.closed && minute(finding.closed)],
          ["Closed by", finding.closed_by],
          ["Reason", finding.reason],
        ]}
      />
    </Panel>
  );
}

interface BrokenRule {
  rule?: string;
  measure: string;
  comparison: string;
  value: Decimal;
  threshold: Decimal;
}

function RaiseLimit({ finding, tenant }: { finding: Finding; tenant: string }): JSX.Element | null {
  const { rule, measure, comparison, value, threshold } = JSON.parse(
    finding.arguments,
  ) as BrokenRule;
  if (!rule || comparison !== "above") return null;
  const shown = (figure: Decimal) =>
    ["amount", "invoice_total"].includes(measure)
      ? money(figure)
      : `${number(figure)} ${term(measure)}`;
  return (
    <Action
      of="rules set"
      label="Raise the tenant's limit"
      style="primary"
      about={say(
        "The limit is {limit}, and {tenant} reached {value}. The new limit applies to this tenant alone. The invoice is issued if it then breaks no rule.",
        { tenant, limit: shown(threshold), value: shown(value) },
      )}
      given={{ rule, tenant }}
      fields={[{ name: "threshold", required: true }]}
      values={{ threshold: Math.ceil(Number(value)) }}
    />
  );
}

function Hold({ finding, tenant }: { finding: Finding; tenant: string | null }): JSX.Element {
  return (
    <div class="banner warning">
      <p>
        {say(
          waitsForGaps(finding)
            ? "The month's invoice is on hold until the node's data arrives, or you bill or waive the gap."
            : "While this finding is open, the month's invoice is on hold.",
        )}
      </p>
      {tenant && (
        <div class="actions">
          <RaiseLimit finding={finding} tenant={tenant} />
          <a class="button" href={tenantLink(tenant, ["invoices"])}>
            {say("Invoices")}
          </a>
        </div>
      )}
    </div>
  );
}

function Review({ finding }: { finding: Finding }): JSX.Element {
  const tenant = finding.tenant === UNATTRIBUTED ? null : finding.tenant;
  const isOpen = finding.state === "open";
  return (
    <>
      <Heading
        title={`${term(finding.kind)} #${finding.id}`}
        above={[queueLink(), say("Review queue")]}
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
        {waitsForGaps(finding) && <DecideOnGaps query={gapsOf(finding)} />}
        {canBeReopened(finding) && <Action of="findings reopen" given={{ id: finding.id }} />}
        {canBeResolved(finding) &&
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
      {tenant && finding.api_key && <FrozenKey tenant={tenant} apiKey={finding.api_key} />}
      {tenant && <Frozen tenant={tenant} />}
      {holdsInvoice(finding) && <Hold finding={finding} tenant={tenant} />}
      <About finding={finding} tenant={tenant} />
      {tenant && <QuestionPanel finding={finding.id} />}
      {finding.kind === "surge" && <LeakCostPanel finding={finding} />}
      <FindingEvidence finding={finding} tenant={tenant} />
    </>
  );
}

export function FindingView({ id }: { id: string }): JSX.Element {
  const url = route("findings show", { id });
  return (
    <LoadedRow from={useLoad<Finding>(url, SLOWLY_MS)}>
      {(finding) => <Review finding={finding} />}
    </LoadedRow>
  );
}
