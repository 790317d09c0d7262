import type { JSX } from "preact";
import { login } from "../base/viewer";
import { Action, REASON } from "../parts/actions";
import { Panel, Sentence } from "../parts/layout";
import { say } from "../words/say";

function Commands({ token }: { token: string }): JSX.Element {
  const server = new URL(".", location.href);
  const isPlain =
    server.protocol === "http:" && !["localhost", "127.0.0.1", "[::1]"].includes(server.hostname);
  const flags = `--server ${server.href.replace(/\/$/, "")}${isPlain ? " --allow-plain-http" : ""}`;
  return (
    <pre tabIndex={0}>
      {`sudo gpumeter-agent enrol ${flags} --token ${token}\nsudo systemctl enable --now gpumeter-agent`}
    </pre>
  );
}

export function Invite(): JSX.Element {
  return (
    <Action<{ token: string }>
      label="Invite a node"
      style="primary"
      about={say("This makes a token with which one node can enrol. It is shown once.")}
      to={["invitations"]}
      fields={[REASON]}
      result={({ token }) => <Commands token={token} />}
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
            <Sentence
              text={say(
                login.value?.role === "admin"
                  ? "Get a token here, or with `gpumeter nodes invite`."
                  : "Ask an admin for a token, from `gpumeter nodes invite`.",
              )}
            />
          </p>
          <Invite />
        </li>
        <li>
          <p>
            {say(
              "Enrol it, with an address at which it reaches this server. It shows up here within a minute.",
            )}
          </p>
          <Commands token="TOKEN" />
        </li>
      </ol>
      <p class="note">
        <Sentence
          text={say(
            "No GPUs at hand? `gpumeter import jobs FILE` and `gpumeter import sacct FILE` bill from a scheduler's records.",
          )}
        />
      </p>
    </Panel>
  );
}
