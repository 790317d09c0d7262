#include "flow/close.h"
#include "model/name.h"
#include "ops/invoices.h"

/* Names together the tenants that came to one end for one reason. */
static void say_skipped(Call *call, const GArray *closings, Closed closed, const char *why)
{
    g_autoptr(GHashTable) said = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint first = 0; first < closings->len; first++) {
        const Closing *leader = &g_array_index(closings, Closing, first);
        char *detail = leader->detail ? leader->detail : "";
        if (leader->closed != closed || !g_hash_table_add(said, detail))
            continue;
        g_autoptr(GString) tenants = g_string_new(NULL);
        for (guint i = first; i < closings->len; i++) {
            const Closing *closing = &g_array_index(closings, Closing, i);
            if (closing->closed == closed && g_strcmp0(closing->detail, leader->detail) == 0)
                g_string_append_printf(tenants, "%s%s", tenants->len ? ", " : "", closing->tenant);
        }
        call_say(call, "Skipped, %s%s: %s.", why, detail, tenants->str);
    }
}

static void report(Call *call, Month month, const GArray *closings)
{
    int counts[CLOSED_ISSUED + 1] = {0};
    for (guint i = 0; i < closings->len; i++) {
        const Closing *closing = &g_array_index(closings, Closing, i);
        counts[closing->closed]++;
        if (closing->closed == CLOSED_HELD)
            call_say(call, "Held for %s: %s.", closing->tenant, closing->detail);
        if (closing->closed == CLOSED_ISSUED)
            for (guint j = 0; j < closing->remarks->len; j++)
                call_say(call, "%s, for %s: %s.", closing->detail, closing->tenant,
                         (char *)closing->remarks->pdata[j]);
    }
    say_skipped(call, closings, CLOSED_TOO_EARLY, "because the month cannot close before ");
    say_skipped(call, closings, CLOSED_UNBILLED, "because no meter that was used has any price");
    if (counts[CLOSED_UNATTRIBUTED] > 0)
        call_say(call,
                 "Some use had no owner and is not billed. `usage` shows it as " UNATTRIBUTED ".");
    call_say(call, "%s: %d issued now, %d held.", month_format(month).text, counts[CLOSED_ISSUED],
             counts[CLOSED_HELD]);
    call->needs_person = counts[CLOSED_HELD] > 0;
}

static bool list_month(void *call, GError **error)
{
    return list_documents(call, error);
}

static bool close_period(Call *call, GError **error)
{
    Month month = call_argument(call, "period")->month;
    g_autoptr(GArray) closings = closings_new();
    if (!close_month(call->context, month, closings, error))
        return false;
    report(call, month, closings);
    return store_read(call->context->store, list_month, call, error);
}

static const Parameter parameters[] = {
    {"period", PARAMETER_MONTH, "the month, such as 2026-03", .required = true, .positional = true},
    {0},
};

const Operation close_operation = {
    .command = "close",
    .summary = "Issue a month's invoices, or notes for what has changed since",
    .method = "POST",
    .route = "/api/v1/periods/{period}/close",
    .roles = FOR_ADMINS,
    .store_use = STORE_CHANGED,
    .parameters = parameters,
    .columns = document_columns,
    .handle = close_period,
};
