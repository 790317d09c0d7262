#include "invoicing/documents/invoice_lists_call.h"
#include "invoicing/documents/invoices_call.h"
#include "invoicing/documents/issuing_flow.h"
#include "invoicing/reconcile/follow_up_call.h"
#include "invoicing/reconcile/reconcile_flow.h"
#include "model/billing_start.h"
#include "model/name.h"
#include "model/words.h"
#include "platform/db/transaction.h"
#include "platform/kernel/call.h"
#include "platform/kernel/operation.h"
#include "platform/notify/findings_sql.h"
#include "platform/notify/raise_finding_flow.h"

#include <inttypes.h>

enum {
    FINDINGS_SHOWN_MAX = 10
};

/* Lists the tenants with this outcome, in one message for each detail. */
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
        call_warn(call, "Skipped, %s%s: %s.", why, detail, tenants->str);
    }
}

static void report(Call *call, const Reconciliation *reconciliation)
{
    g_autoptr(GArray) closings = g_array_new(false, false, sizeof(Closing));
    int counts[CLOSED_ISSUED + 1] = {0};
    bool has_issued = false; /* for any month */
    for (guint i = 0; i < reconciliation->closings->len; i++) {
        const Closing *closing = &g_array_index(reconciliation->closings, Closing, i);
        has_issued |= closing->closed == CLOSED_ISSUED;
        if (closing->month == reconciliation->closes) {
            g_array_append_vals(closings, closing, 1);
            counts[closing->closed]++;
        }
    }
    follow_up_say_reconciled(call, reconciliation);
    say_skipped(call, closings, CLOSED_TOO_EARLY, "because the month cannot close before ");
    say_skipped(call, closings, CLOSED_UNBILLED, "because ");
    say_skipped(call, closings, CLOSED_UNREADABLE, "because archived usage cannot be read");
    if (counts[CLOSED_UNATTRIBUTED] > 0)
        call_warn(call,
                  "Some usage had no owner and is not billed. `usage` shows it as " UNATTRIBUTED
                  ".");
    const char *start = call->context->settings.billing_start.text;
    if (billing_start_ms(start, &(Calendar){call->context->settings.zone}) >
        calendar_month(&(Calendar){call->context->settings.zone}, reconciliation->closes).from_ms)
        call_say(call, "Usage before %s is not billed, because of the setting `billing_start`.",
                 start);
    if (has_issued && !*call->context->settings.issuer_name.text) {
        json_object_set_new(call->cautions, "no_issuer", json_string("issuer_name"));
        call_warn(call, "These documents name no issuer. For later ones, run `settings set "
                        "issuer_name NAME`.");
    }
    call_say(call, "%s: %d issued now, %d on hold.", month_format(reconciliation->closes).text,
             counts[CLOSED_ISSUED], counts[CLOSED_ON_HOLD]);
}

/* Whether the finding is of usage that could not be read, and that may lie in this month. */
static bool is_of_unread_usage(const Finding *finding, Month month)
{
    /* One of these stays open for all its cases, whatever their month. */
    static const char *const undated[] = {"review.token_total", "review.token_detail",
                                          "review.set_aside", "review.stuck", NULL};
    if (text_equal(finding->code, "review.gres")) {
        json_auto_t *arguments = json_loads(finding->arguments, 0, NULL);
        return text_equal(words_argument(arguments, "period"), month_format(month).text);
    }
    return text_equal(finding->code, "mismatch.unread")
               ? range_touches(finding->span, month_in_any_zone(month))
               : g_strv_contains(undated, finding->code);
}

static void say_unread_usage(Call *call)
{
    Month month = call_argument(call, "period")->month;
    g_autoptr(GArray) open = store_list_open_findings(call->context->store, NULL);
    int count = 0;
    for (guint i = 0; i < open->len; i++) {
        const Finding *finding = &g_array_index(open, Finding, i);
        if (!is_of_unread_usage(finding, month) || ++count > FINDINGS_SHOWN_MAX)
            continue;
        g_autofree char *message = finding_message(call->context, finding);
        call_warn(call, "%s may lack some usage, because finding %" PRId64 " is open: %s.",
                  month_format(month).text, finding->id, message);
    }
    if (count > FINDINGS_SHOWN_MAX)
        call_say(call, "More findings of that kind: %d. See `findings list`.",
                 count - FINDINGS_SHOWN_MAX);
}

static bool list_month(void *call, GError **error)
{
    say_unread_usage(call);
    return invoices_list(call, error);
}

static bool close_period(Call *call, GError **error)
{
    g_auto(Reconciliation) reconciliation = {
        SCOPE_CHANGED, .closes = call_argument(call, "period")->month, .replaces_void = true};
    if (!reconcile(call->context, &reconciliation, error))
        return false;
    report(call, &reconciliation);
    return store_read(call->context->store, list_month, call, error);
}

static const Parameter parameters[] = {
    {"period", PARAMETER_MONTH, "the month to close, such as 2026-03", .required = true,
     .positional = true},
    {0},
};

const Operation close_operation = {
    .command = "close",
    .summary =
        "Close a month: issue its invoices, and any that are no longer on hold in other months",
    .method = "POST",
    .route = "/api/v1/periods/{period}/close",
    .roles = FOR_ADMINS,
    .store_use = STORE_CHANGED,
    .dry_run = DRY_RUN_ON_REQUEST,
    .parameters = parameters,
    .columns = invoices_columns,
    .handle = close_period,
};
