/** The form for one mapping, which may split the owner's usage among several tenants. */

import type { JSX } from "preact";
import { useState } from "preact/hooks";
import type { Form, Values } from "../forms/form";
import { say } from "../words/say";

export interface Payer {
  tenant?: string;
  share?: string;
}

/** Tenants after the first, which is the form's own field. */
function OtherPayers({ first }: { first: Payer[] }): JSX.Element {
  const [payers, setPayers] = useState(first);
  return (
    <>
      {payers.map((payer, index) => (
        <div key={index} class="pair">
          <label>
            {say("Another tenant")}
            <input name="payer-tenant" defaultValue={payer.tenant} />
          </label>
          <label>
            {say("Its share (%)")}
            <input name="payer-share" inputMode="decimal" defaultValue={payer.share} />
          </label>
        </div>
      ))}
      <div class="actions">
        <button type="button" onClick={() => setPayers([...payers, {}])}>
          {say("Split with another tenant")}
        </button>
        {payers.length > 0 && <small>{say("To remove a tenant, empty both of its fields.")}</small>}
      </div>
    </>
  );
}

function withPayers(row: Values, form: FormData): Values[] {
  const shares = form.getAll("payer-share") as string[];
  const others = (form.getAll("payer-tenant") as string[])
    .map((tenant, index) => ({ ...row, tenant: tenant.trim(), share: shares[index]?.trim() ?? "" }))
    .filter(({ tenant, share }) => tenant || share);
  return [row, ...others];
}

export function splitForm(others: Payer[] = []): Omit<Form, "of"> {
  return { asRow: "new", extra: <OtherPayers first={others} />, toRows: withPayers };
}
