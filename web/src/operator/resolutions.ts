/** The ways in which a reviewer closes a finding. */

import type { Finding } from "../api/rows";
import type { Phrase } from "../words/say";

export const RESOLUTIONS: [as: string, label: Phrase, about: Phrase][] = [
  [
    "confirmed",
    "Confirm",
    "The finding is correct. Any freeze stays until you unfreeze the tenant. An invoice that only this finding holds is issued.",
  ],
  [
    "dismissed",
    "Dismiss",
    "The finding is a false alarm. Any freeze that it caused ends, and an invoice that only it holds is issued.",
  ],
  [
    "planned",
    "Mark as planned",
    "The usage was expected. Any freeze that the finding caused ends, and an invoice that only it holds is issued.",
  ],
];

export const holdsInvoice = (finding: Finding): boolean =>
  finding.state === "open" && finding.blocks === "yes";

/** Such a finding ends only when its gaps are billed or waived. */
export const waitsForGaps = (finding: Finding): boolean =>
  holdsInvoice(finding) && finding.kind === "gap";

export const canBeResolved = (finding: Finding): boolean =>
  finding.state === "open" && !waitsForGaps(finding);

export const canBeReopened = ({ state }: Finding): boolean => !["open", "cleared"].includes(state);
