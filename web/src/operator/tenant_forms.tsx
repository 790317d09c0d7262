/** Adding one tenant, and changing its details. Both send one row of a file of tenants. */

import type { JSX } from "preact";
import { route } from "../api/declarations";
import { SLOWLY_MS, useLoad } from "../api/load";
import { Action } from "../parts/actions";
import { say } from "../words/say";

type Details = Record<string, string | number | null> & { tax_rate: string };

export function AddTenant(): JSX.Element {
  return (
    <Action
      of="tenants load"
      label="Add a tenant"
      style="primary"
      about={say("Only the ID is required. Usage finds the tenant by it, so it can never change.")}
      asRow="new"
      onlyAdds
    />
  );
}

/** "0.08875" is "8.875%". */
function asPercent(rate: string): string {
  const [whole = "", fraction = ""] = rate.split(".");
  const digits = fraction.padEnd(2, "0");
  return `${Number(whole + digits.slice(0, 2))}${digits[2] ? "." : ""}${digits.slice(2)}%`;
}

/** A budget, a limit or a warning of zero is none. */
const unlessZero = (amount: Details[string] | undefined) => (Number(amount) ? amount : null);

export function EditTenant({ tenant }: { tenant: string }): JSX.Element | undefined {
  const details = useLoad<Details>(route("tenants list", { tenant }), SLOWLY_MS).reply?.data[0];
  return (
    details && (
      <Action
        of="tenants load"
        label="Edit"
        title={say("Edit {tenant}", { tenant })}
        about={say("Only the fields that you change are saved. An emptied field gets its default.")}
        asRow="edit"
        given={{ tenant }}
        values={{
          ...details,
          tax_rate: asPercent(details.tax_rate),
          low_balance: unlessZero(details.low_balance),
          monthly_budget: unlessZero(details.monthly_budget),
          exposure_limit: unlessZero(details.exposure_limit),
        }}
      />
    )
  );
}
