/* Revenue against the cost of GPU time, for one month.
 *
 * GPU time and the revenue of GPU meters belong to their GPU's model. A label on a session can tie
 * both to a served model as well. The revenue of tokens and other events belongs to the served
 * model that is its SKU, and is divided among GPU models by the time that is tied to it.
 *
 * Say llama-70b earned $900 in tokens, and its sessions had 200 hours of H100 and 100 of A100. Then
 * H100 gets $600 and A100 gets $300, and the cost of all 300 hours is that of llama-70b. */
#pragma once

#include "platform/kernel/context.h"

/* GPU time is times GPU_PARTS, and a cost is as gpu_cost_amount() takes it. */
typedef struct {
    const char *tenant;   /* NULL for time that was available and not sold */
    const char *sku;      /* of a whole GPU, or empty */
    const char *served;   /* the served model, or empty */
    const char *labels;   /* at least those that were asked for */
    const char *currency; /* of the revenue or the cost */
    Wide gpu_time, cost;
    bool lacks_cost; /* no cost is loaded for this GPU time */
    int64_t revenue; /* without tax, and less discounts */
    bool is_draft;
} MarginPart;

typedef struct {
    const char *const *tenants; /* all of them, up to NULL */
    const char *served_label;   /* the name of the label that gives a session's served model */
    const char *const *names;   /* of the other labels that matter, up to NULL */
    bool by_served;             /* otherwise the revenue of sessions may lack its served model */
    bool with_unsold;
    void (*visit)(const MarginPart *part, void *data);
    void *data;
} MarginQuery;

/* Forgets the text of earlier rows. */
void margin_visit(Context *context, Month month, const MarginQuery *query);
