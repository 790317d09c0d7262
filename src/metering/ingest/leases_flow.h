/* Takes declarations of leases, from a file or a call, inside one write transaction. */
#pragma once

#include "metering/live/matching_flow.h"
#include "model/price.h"
#include "record/lease.h"

/* Finds the stored lease that a declaration is about: the one with its id or, for a Slurm job, the
 * same run as sacct gave it with other columns. The declaration takes that lease's id. */
bool lease_find_known(Store *store, LeaseRecord *declared, LeaseRecord *known);

/* Makes the declaration the current revision. `known` may be NULL. An amendment is audited. */
void lease_accept(Context *context, Matching *matching, const LeaseRecord *known,
                  LeaseRecord *declared);

/* Fails if the leases of any GPU that this one names add up to more than that GPU. Call it once all
 * declarations are stored. */
MUST_USE bool lease_fits_gpus(Store *store, const LeaseRecord *lease, GError **error);

typedef struct {
    LeaseRecord lease; /* as declared, and then as it is stored */
    bool has_start, amend, has_class;
    PriceClass price_class;           /* likewise */
    ShortText amend_label, end_label; /* how the caller spells these parameters, for messages */
    /* The caller is no admin. It cannot amend an imported job, and the corrections that its
     * amendments cause need approval. */
    bool is_restricted;
    bool omits_gpus; /* it gives only other resources */

    /* The results. */
    bool changed;
    bool has_lost_resources; /* it gave some, but cancels a lease of GPUs */
    bool may_need_approval; /* such an amendment reaches back before the end of an invoiced month */
    NewTenants new_tenants;
} LeaseCall;

/* Each is a transaction, and safe to repeat. Text in the result lasts until the store's next
 * transaction. A close gives only the id and the end; an end of NEVER_MS means now. */
MUST_USE bool lease_open(Context *context, LeaseCall *call, GError **error);
MUST_USE bool lease_close(Context *context, LeaseCall *call, GError **error);
