/** The form for one price with its tiers. */

import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { get, type Rows } from "../api/client";
import { route } from "../api/declarations";
import type { Price } from "../api/rows";
import type { Form, Values } from "../forms/form";
import { say } from "../words/say";

interface Tier {
  above?: string | null;
  price?: string;
}

/** Tiers after the first, whose price is the form's own field. */
function Tiers({ first }: { first: Tier[] }): JSX.Element {
  const [tiers, setTiers] = useState(first);
  return (
    <>
      {tiers.map((tier, index) => (
        <div key={index} class="pair">
          <label>
            {say("Above, in a month")}
            <input name="tier-above" inputMode="decimal" defaultValue={tier.above ?? ""} />
          </label>
          <label>
            {say("Price of this tier")}
            <input name="tier-price" inputMode="decimal" defaultValue={tier.price} />
          </label>
        </div>
      ))}
      <div class="actions">
        <button type="button" onClick={() => setTiers([...tiers, {}])}>
          {say("Add a tier")}
        </button>
        {tiers.length > 0 && <small>{say("To remove a tier, empty both of its fields.")}</small>}
      </div>
    </>
  );
}

function withTiers(row: Values, form: FormData): Values[] {
  const prices = form.getAll("tier-price") as string[];
  const tiers = (form.getAll("tier-above") as string[])
    .map((above, index) => ({ ...row, above: above.trim(), price: prices[index]?.trim() ?? "" }))
    .filter(({ above, price }) => above || price);
  return [row, ...tiers];
}

export function priceForm(meters: string[] | undefined, tiers: Tier[] = []): Omit<Form, "of"> {
  return {
    asRow: "new",
    values: { meter: "card_time" },
    adjustments: [{ name: "meter", choices: meters }],
    extra: <Tiers first={tiers} />,
    toRows: withTiers,
  };
}

/** The fields that say which usage a price is for. */
export function scopeOf({ meter, sku, tenant, plan, class: priceClass, labels }: Price): Values {
  return {
    meter,
    sku,
    tenant: tenant ?? "",
    plan: plan ?? "",
    class: priceClass ?? "",
    labels: labels ?? "",
  };
}

/** A price that starts with all the terms of this one, so that a raise drops none of them. */
export async function successorForm(price: Price): Promise<Form> {
  const { meter, sku, tenant, change, position } = price;
  const where = [`meter=${meter}`, `sku=${sku}`, `position>${position}`, `change=${change ?? ""}`];
  const later =
    price.above === null
      ? []
      : (await get<Rows<Price>>(route("prices list", { tenant, where }))).data;
  const end = later.findIndex((row) => !Number(row.above));
  const { tier_mode, minimum_seconds, increment_seconds } = price;
  const per = price.per.endsWith("-month") ? "month" : null;
  return {
    ...priceForm(undefined, end < 0 ? later : later.slice(0, end)),
    of: "prices load",
    label: "Change the price",
    given: scopeOf(price),
    values: { price: price.price, per, tier_mode, minimum_seconds, increment_seconds },
    adjustments: [
      {
        name: "from",
        required: true,
        help: say(
          "A date, or a month such as 2026-12. The present price applies until then. To correct it instead, give its own start, or the word always if it has none.",
        ),
      },
    ],
  };
}
