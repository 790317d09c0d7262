#include "flow/close.h"

#include "billing/draft.h"
#include "flow/account.h"
#include "flow/journal.h"
#include "flow/remarks.h"
#include "flow/usage.h"
#include "model/name.h"
#include "model/words.h"
#include "store/documents.h"
#include "store/state.h"
#include "store/tenants.h"

#include <inttypes.h>

/* One tenant's month. It is rated on a snapshot, which keeps no writer waiting, and issued in a
 * short transaction if nothing was issued for it in between. */
typedef struct {
    Context *context;
    Month month;
    ShortText period;
    Closing *closing;
    Range range;
    guint issued_count;
    bool has_prices;
    Tally *usage; /* owns the rating's text */
    Rating rating;
    bool needs_writing, outdated;
} Close;

static void close_clear(Close *close)
{
    rating_clear(&close->rating);
    g_clear_pointer(&close->usage, tally_free);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Close, close_clear)

static void conclude(Closing *closing, Closed closed, const char *detail)
{
    g_free(closing->detail);
    closing->closed = closed;
    closing->detail = g_strdup(detail);
}

static GArray *documents_of_month(const Close *close, const Account *account, bool issued)
{
    GArray *documents = g_array_new(false, false, sizeof(Document));
    for (guint i = 0; i < account->documents->len; i++) {
        const Document *document = &g_array_index(account->documents, Document, i);
        if (text_equal(document->period, close->period.text) &&
            document_is_issued(document) == issued)
            g_array_append_vals(documents, document, 1);
    }
    return documents;
}

static bool rate_month(void *data, GError **error)
{
    Close *close = data;
    Context *context = close->context;
    g_auto(Account) account = account_load(context, close->closing->tenant);
    close->range = calendar_month(&account.calendar, close->month);
    int64_t ready_ms = close->range.to_ms + context->settings.late_tolerance_seconds * SECOND_MS;
    bool is_payer = !text_equal(account.tenant.id, UNATTRIBUTED);
    if (context->now_ms < ready_ms) {
        conclude(close->closing, is_payer ? CLOSED_TOO_EARLY : CLOSED_UNCHANGED,
                 instant_format(ready_ms, account.calendar.zone).text);
        return true;
    }

    close->usage = tally_new(
        (Windows){WINDOWS_PRICED, &account.calendar, account.prices, account.skus}, false);
    usage_read_sessions(context, account.tenant.id, close->range, close->usage);
    const GPtrArray *usage = tally_rows(close->usage, error);
    if (!usage)
        return false;
    close->rating = rate_usage(usage, account.prices, &context->settings.currency);
    g_clear_pointer(&close->closing->remarks, g_ptr_array_unref);
    close->closing->remarks = remarks_on_month(context, &account, close->range, usage);
    bool was_used = close->rating.lines->len > 0;
    g_autoptr(GArray) issued = documents_of_month(close, &account, true);
    g_autoptr(GArray) held = documents_of_month(close, &account, false);
    close->issued_count = issued->len;
    close->has_prices = account.has_prices;
    close->needs_writing = is_payer && (was_used || issued->len > 0 || held->len > 0);
    conclude(close->closing, !is_payer && was_used ? CLOSED_UNATTRIBUTED : CLOSED_UNCHANGED, NULL);
    return true;
}

static void issue(Close *close, Document document, const GArray *lines)
{
    Context *context = close->context;
    const char *series = document_series(document.kind);
    g_autofree char *number =
        g_strdup_printf("%s%s-%06" PRId64, context->settings.simulated ? "SIMULATED-" : "", series,
                        store_next_number(context->store, series));
    document.number = number;
    store_add_document(context->store, &document, lines);
    journal_post(context, &document, lines);
    audit(context, "document.issued", "number", number, "tenant", document.tenant, "period",
          document.period, "total", money_format(&context->settings.currency, document.total).text);
    conclude(close->closing, CLOSED_ISSUED, number);
}

static void hold(Close *close, const Document *document, const GArray *lines)
{
    store_add_document(close->context->store, document, lines);
    g_autofree char *why = words_render(english, document->block_code, document->block_arguments);
    conclude(close->closing, CLOSED_HELD, why);
}

static bool write_month(void *data, GError **error G_GNUC_UNUSED)
{
    Close *close = data;
    Context *context = close->context;
    /* The lock spans all months, because neighbours take their bounds from each other. */
    store_lock(context->store, "months of %s", close->closing->tenant);
    g_auto(Account) account = account_load(context, close->closing->tenant);
    g_autoptr(GArray) issued = documents_of_month(close, &account, true);
    close->outdated = issued->len != close->issued_count ||
                      !range_equal(close->range, calendar_month(&account.calendar, close->month));
    if (close->outdated)
        return true;

    g_autoptr(GArray) issued_lines = g_array_new(false, false, sizeof(Line));
    for (guint i = 0; i < issued->len; i++) {
        g_autoptr(GArray) lines =
            store_list_lines(context->store, &g_array_index(issued, Document, i));
        g_array_append_vals(issued_lines, lines->data, lines->len);
    }
    Document terms = {.tenant = account.tenant.id,
                      .period = close->period.text,
                      .range = close->range,
                      .timezone = zone_name(account.calendar.zone),
                      .tenant_name = account.tenant.name,
                      .currency = context->settings.currency.code,
                      .tax_millionths = account.tenant.tax_millionths,
                      .made_ms = context->now_ms};
    g_auto(Draft) draft =
        draft_document(&terms, &close->rating, (Billed){issued, issued_lines}, close->has_prices);
    store_drop_held_document(context->store, terms.tenant, terms.period);
    if (draft.state == DRAFT_READY)
        issue(close, draft.document, draft.lines);
    else if (draft.state == DRAFT_HELD)
        hold(close, &draft.document, draft.lines);
    else
        conclude(close->closing, draft.state == DRAFT_UNBILLED ? CLOSED_UNBILLED : CLOSED_UNCHANGED,
                 NULL);
    return true;
}

static bool close_tenant(Context *context, Month month, Closing *closing, GError **error)
{
    for (;;) {
        g_auto(Close) close = {
            .context = context, .month = month, .period = month_format(month), .closing = closing};
        if (!store_read(context->store, rate_month, &close, error) ||
            (close.needs_writing && !store_write(context->store, write_month, &close, error)))
            return fail_within(error, "closing %s for %s: ", close.period.text, closing->tenant);
        if (!close.outdated)
            return true;
    }
}

typedef struct {
    Store *store;
    GArray *closings;
} Listing;

static bool list_tenants(void *data, GError **error G_GNUC_UNUSED)
{
    const Listing *listing = data;
    g_autoptr(GArray) tenants = store_list_tenants(listing->store, "");
    for (guint i = 0; i < tenants->len; i++) {
        Closing closing = {.tenant = g_strdup(g_array_index(tenants, Tenant, i).id)};
        g_array_append_val(listing->closings, closing);
    }
    return true;
}

bool close_month(Context *context, Month month, GArray *closings, GError **error)
{
    if (!store_read(context->store, list_tenants, &(Listing){context->store, closings}, error))
        return false;
    for (guint i = 0; i < closings->len; i++)
        if (!close_tenant(context, month, &g_array_index(closings, Closing, i), error))
            return false;
    return true;
}

static void closing_clear(gpointer element)
{
    Closing *closing = element;
    g_free(closing->tenant);
    g_clear_pointer(&closing->remarks, g_ptr_array_unref);
    g_free(closing->detail);
}

GArray *closings_new(void)
{
    GArray *closings = g_array_new(false, false, sizeof(Closing));
    g_array_set_clear_func(closings, closing_clear);
    return closings;
}
