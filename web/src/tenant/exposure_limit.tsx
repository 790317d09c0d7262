import type { JSX } from "preact";
import { route } from "../api/declarations";
import { SLOWLY_MS, useLoad } from "../api/load";
import type { Decimal } from "../api/rows";
import { money } from "../base/format";
import { isOperator } from "../base/viewer";
import { Action } from "../parts/actions";
import { Facts, Panel } from "../parts/layout";
import { say, term } from "../words/say";

interface ExposureLimit {
  exposure_limit: Decimal;
  set_by: string;
}

export function ExposureLimitPanel({ tenant }: { tenant: string }): JSX.Element | null {
  const url = route("exposure show", { tenant });
  const limit = useLoad<ExposureLimit>(url, SLOWLY_MS).reply?.data[0];
  if (!limit) return null;
  return (
    <Panel
      title={say("Exposure limit")}
      actions={
        <>
          <Action
            of="exposure lower"
            about={
              !isOperator() &&
              say(
                "A lower limit stops a leak sooner, and may stop your own work if you do not answer. Only your provider can raise it again.",
              )
            }
            given={{ tenant }}
          />
          {limit.set_by === "tenant" && <Action of="exposure reset" given={{ tenant }} />}
        </>
      }
      hint={say(
        "If usage surges and nobody answers, it is frozen once it has cost this much more than expected.",
      )}
    >
      <Facts
        of={[
          ["Exposure limit", money(limit.exposure_limit)],
          ["Set by", term(`exposure.${limit.set_by}`)],
        ]}
      />
    </Panel>
  );
}
