import type { JSX } from "preact";
import { Action } from "../parts/actions";
import { Heading, Panel } from "../parts/layout";
import { say, type Phrase } from "../words/say";
import { ChangeList } from "./changes";

const KINDS = ["jobs", "tokens", "events", "prometheus"];

function Source(props: { about: Phrase; children: JSX.Element }): JSX.Element {
  return (
    <li>
      <p>{say(props.about)}</p>
      {props.children}
    </li>
  );
}

export function ImportsView(): JSX.Element {
  return (
    <>
      <Heading title={say("Imports")} />
      <Panel
        hint={say(
          "A row that is already known is not counted again, so a file can be imported twice.",
        )}
      >
        <ul class="choices">
          <Source about="A table of GPU jobs, each with its tenant, start and end.">
            <Action of="import jobs" />
          </Source>
          <Source about="Slurm's accounting records, as sacct prints them.">
            <Action of="import sacct" />
          </Source>
          <Source about="A table of requests to language models, with their token counts.">
            <Action of="import tokens" />
          </Source>
          <Source about="The history of dcgm-exporter's readings in Prometheus.">
            <Action of="import prometheus" />
          </Source>
          <Source about="CloudEvents in a JSON file.">
            <Action of="import events" />
          </Source>
        </ul>
      </Panel>
      <Panel title={say("Earlier imports")}>
        <ChangeList kinds={KINDS} />
      </Panel>
    </>
  );
}
