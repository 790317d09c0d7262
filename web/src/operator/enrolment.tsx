import type { JSX } from "preact";
import { login } from "../base/viewer";
import { Action } from "../parts/actions";
import { Panel } from "../parts/layout";
import { Message } from "../parts/message";
import { say } from "../words/say";

const shellWord = (text: string) =>
  /^[\w.-]+$/.test(text) ? text : `'${text.replaceAll("'", "'\\''")}'`;

/** `node` is given for a node that enrols again, whose agent may be running. */
function Commands({ credential, node }: { credential: string; node?: string }): JSX.Element {
  // Agents cannot come through a sign-on proxy.
  const server = new URL((login.value?.user && login.value.console_url) || ".", location.href);
  const isPlain =
    server.protocol === "http:" && !["localhost", "127.0.0.1", "[::1]"].includes(server.hostname);
  const flags = `--server ${server.href.replace(/\/$/, "")}${isPlain ? " --allow-plain-http" : ""}`;
  const enrol = `sudo gpumeter-agent enrol ${flags} --credential ${credential}`;
  const lines = node
    ? ["sudo systemctl stop gpumeter-agent", `${enrol} --node ${shellWord(node)}`]
    : [enrol];
  return (
    <pre tabIndex={0}>{[...lines, "sudo systemctl enable --now gpumeter-agent"].join("\n")}</pre>
  );
}

export function Invite({ isSecondary }: { isSecondary?: boolean }): JSX.Element {
  return (
    <Action<{ token: string }>
      of="nodes invite"
      label="Invite a node"
      style={isSecondary ? undefined : "primary"}
      about={say("This creates a credential with which one node can enrol. It is shown only once.")}
      fields={[]}
      result={({ token }) => <Commands credential={token} />}
    />
  );
}

export function EnrolAgain(props: { node: string; isNeeded: boolean }): JSX.Element {
  return (
    <Action<{ token: string }>
      of="nodes invite"
      label="Enrol again"
      style={props.isNeeded ? "primary" : undefined}
      about={say(
        "This creates a credential with which {node} can enrol with a new signing key. What it has reported stays.",
        { node: props.node },
      )}
      given={{ node: props.node }}
      fields={[]}
      result={({ token }) => <Commands credential={token} node={props.node} />}
    />
  );
}

export function FirstNode(): JSX.Element {
  return (
    <Panel title={say("Enrol your first node")}>
      <ol class="steps">
        <li>
          <p>{say("On a machine with GPUs, install the agent and see what it finds:")}</p>
          <pre tabIndex={0}>
            {"make && sudo make install\nsudo systemd-sysusers\ngpumeter-agent probe"}
          </pre>
        </li>
        <li>
          <p>
            <Message
              text={say(
                login.value?.role === "admin"
                  ? "Get an enrolment credential here, or with `gpumeter nodes invite`."
                  : "Ask an admin for an enrolment credential, which `gpumeter nodes invite` prints.",
              )}
            />
          </p>
          <Invite />
        </li>
        <li>
          <p>
            {say(
              "Enrol the node, with a URL at which it can reach this server. The node appears here within a minute.",
            )}
          </p>
          <Commands credential="CREDENTIAL" />
        </li>
      </ol>
      <p class="hint">
        <Message
          text={say(
            "No GPUs at hand? `gpumeter import jobs FILE` and `gpumeter import sacct FILE` bill from a scheduler's records, and `gpumeter import prometheus URL --from DATE` from dcgm-exporter's history.",
          )}
        />
      </p>
    </Panel>
  );
}
