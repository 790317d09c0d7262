#include "invoicing/documents/invoices_call.h"

#include "accounts/receivables/documents_sql.h"
#include "invoicing/documents/causes.h"
#include "invoicing/documents/presented_flow.h"
#include "model/name.h"
#include "model/tenant.h"
#include "platform/db/store.h"
#include "platform/kernel/call.h"
#include "platform/tenants/tenants_call.h"
#include "platform/tenants/tenants_sql.h"

#include <errno.h>
#include <unistd.h>

const Column invoices_columns[] = {
    {"number"},
    {"tenant", .key_rank = 2},
    {"period", .key_rank = 1},
    {"kind"},
    {"status"},
    {"subtotal", COLUMN_MONEY},
    {"tax", COLUMN_MONEY},
    {"total", COLUMN_MONEY},
    {"paid", COLUMN_MONEY, .programs_only = true},
    {"credited", COLUMN_MONEY, .programs_only = true},
    {"due", COLUMN_MONEY},
    {"due_date"},
    {"currency", .programs_only = true},
    {"tax_rate", COLUMN_DECIMAL, .programs_only = true},
    {"start", COLUMN_TIME, .programs_only = true},
    {"end", COLUMN_TIME, .programs_only = true},
    {"issued", COLUMN_TIME, .programs_only = true},
    {"revision", COLUMN_COUNT, .key_rank = 3, .programs_only = true},
    {"corrects"},
    {"cause"},
    {"evidence", .programs_only = true},
    {"block", .programs_only = true},
    {"finding", .programs_only = true},
    {"name", .programs_only = true},
    {"reason"},
    {"reserved", COLUMN_MONEY, .programs_only = true},
    {"voided_by", .programs_only = true},
    {"replaces", .programs_only = true},
    {0},
};

enum {
    DOCUMENT_COLUMNS = G_N_ELEMENTS(invoices_columns) - 1
};

typedef struct {
    Cell cells[DOCUMENT_COLUMNS];
    char *reason; /* why it is on hold, or NULL */
    char *due_date, *evidence;
    json_t *hold_arguments;
} DocumentRow;

static void document_row_clear(DocumentRow *row)
{
    g_free(row->reason);
    g_free(row->due_date);
    g_free(row->evidence);
    json_decref(row->hold_arguments);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(DocumentRow, document_row_clear)

static DocumentRow document_row(const Call *call, const Presented *shown)
{
    const Document *document = &shown->document;
    const Currency *currency = &shown->currency;
    const Zone *zone = shown->zone;
    bool issued = document_is_issued(document);
    /* The reason for a hold may name other tenants, so only operators see it. */
    const char *hold = call->caller && call->caller->tenant ? "" : document->hold_code;
    char *reason = *hold ? words_render(call_words(call), hold, document->hold_arguments) : NULL;
    char *due_date = presented_is_payable(shown)
                         ? g_strdup(presented_date(shown, document->due_ms - 1).text)
                         : NULL;
    char *evidence = causes_translate_evidence(document, call_words(call));
    json_t *hold_arguments = *hold ? json_loads(document->hold_arguments, 0, NULL) : NULL;
    return (DocumentRow){{TEXT_CELL(document->number),
                          TEXT_CELL(document->tenant),
                          TEXT_CELL(document->period),
                          TEXT_CELL(document->kind),
                          TEXT_CELL(shown->status),
                          MONEY_CELL(document->subtotal, currency),
                          MONEY_CELL(document->tax, currency),
                          MONEY_CELL(document->total, currency),
                          issued ? MONEY_CELL(shown->paid, currency) : NO_CELL,
                          issued ? MONEY_CELL(presented_credited(shown), currency) : NO_CELL,
                          issued ? MONEY_CELL(shown->due, currency) : NO_CELL,
                          TEXT_CELL(due_date),
                          TEXT_CELL(document->currency),
                          DECIMAL_CELL(document->tax_terms.millionths, TAX_RATE_PLACES),
                          TIME_CELL(document->range.from_ms, zone),
                          TIME_CELL(document->range.to_ms, zone),
                          issued ? TIME_CELL(document->made_ms, zone) : NO_CELL,
                          COUNT_CELL(document->revision),
                          TEXT_CELL(document->corrects),
                          TEXT_CELL(document->causes),
                          TEXT_CELL(evidence),
                          TEXT_CELL(hold),
                          TEXT_CELL(words_argument(hold_arguments, "id")),
                          TEXT_CELL(document->tenant_name),
                          TEXT_CELL(reason),
                          issued ? MONEY_CELL(shown->reserved, currency) : NO_CELL,
                          TEXT_CELL(shown->voided_by),
                          TEXT_CELL(shown->replaces)},
                         reason,
                         due_date,
                         evidence,
                         hold_arguments};
}

json_t *invoices_summary(const Call *call, const Presented *shown)
{
    g_auto(DocumentRow) row = document_row(call, shown);
    json_t *summary = json_object();
    for (size_t i = 0; i < DOCUMENT_COLUMNS; i++)
        json_object_set_new(summary, invoices_columns[i].name,
                            cell_json(invoices_columns[i].type, &row.cells[i]));
    return summary;
}

bool invoices_give_row(Call *call, const Presented *shown)
{
    g_auto(DocumentRow) row = document_row(call, shown);
    return call_row(call, row.cells);
}

static bool is_selected(const Call *call, const Document *document)
{
    return call_selects(call, "tenant", document->tenant) &&
           call_selects(call, "period", document->period);
}

static Month draft_month(const Call *call, const Tenant *tenant)
{
    const Argument *period = call_argument(call, "period");
    Calendar calendar = {context_zone(call->context, tenant->timezone)};
    return period ? period->month : calendar_month_at(&calendar, call->now_ms);
}

static bool find_stored(const Call *call, const char *number, Document *document, GError **error)
{
    Store *store = call->context->store;
    if (g_ascii_strcasecmp(number, LATEST) != 0)
        return (store_get_document(store, number, document) && is_selected(call, document)) ||
               fail(error, ERROR_NOT_FOUND, "there is no document %s; see `invoices list`", number);
    g_autoptr(GArray) documents = store_list_documents_of(store, call_text(call, "tenant"));
    for (guint i = documents->len; i-- > 0;) {
        *document = g_array_index(documents, Document, i);
        if (is_selected(call, document))
            return true;
    }
    return fail(error, ERROR_NOT_FOUND,
                "%s has no such document yet; give `" STATUS_DRAFT
                "` as the number to see what it would be billed",
                call_text(call, "tenant"));
}

bool invoices_find(const Call *call, Presented *shown, GError **error)
{
    g_autofree char *number = g_ascii_strup(call_text(call, "number"), -1);
    bool is_draft = g_ascii_strcasecmp(number, STATUS_DRAFT) == 0;
    if ((is_draft || g_ascii_strcasecmp(number, LATEST) == 0) && !call_argument(call, "tenant"))
        return fail(error, ERROR_USAGE,
                    "give a document's number, such as INV-000001, or a tenant with `%s`",
                    call_label(call, "tenant").text);
    Document document;
    Tenant tenant;
    if (!is_draft)
        return find_stored(call, number, &document, error) &&
               presented_load(call->context, &document, true, shown, error);
    if (!call_tenant(call, &tenant, error))
        return false;
    *shown = presented_draft(call->context, tenant.id, draft_month(call, &tenant));
    return true;
}

bool invoices_write(Call *call, const Presented *shown, const char *extension,
                    DocumentWriter writer, GError **error)
{
    const char *stem =
        document_is_issued(&shown->document) ? shown->document.number : shown->status;
    g_autofree char *own_name =
        isatty(fileno(call->out)) ? g_strjoin(".", stem, extension, NULL) : NULL;
    const char *path = call_argument(call, "output") ? call_text(call, "output") : own_name;
    if (!path || text_equal(path, "-"))
        return writer(call, shown, call->out, error);
    FILE *file = fopen(path, "we");
    bool is_made = !file || writer(call, shown, file, error);
    bool is_written = file && !ferror(file);
    if (((file && fclose(file) != 0) || !is_written) && is_made)
        return fail(error, ERROR_SYSTEM, "cannot write %s: %s", path, g_strerror(errno));
    call_say(call, "Wrote %s.", path);
    return is_made;
}

static bool is_worth_listing(const Presented *draft)
{
    const Document *document = &draft->document;
    return document_is_correction(document) ? document->total != 0 || *document->hold_code
                                            : draft->lines->len > 0;
}

typedef struct {
    const Tenant *tenant;
    Month month;
} DraftChoice;

static int compare_months(gconstpointer left, gconstpointer right)
{
    return ((const DraftChoice *)left)->month - ((const DraftChoice *)right)->month;
}

/* Rating a month is slow, so it rates only as many as the page needs. */
bool invoices_list_drafts(Call *call, GError **error G_GNUC_UNUSED)
{
    g_autoptr(GArray) tenants = store_list_tenants(call->context->store, "");
    g_autoptr(GArray) choices = g_array_new(false, false, sizeof(DraftChoice));
    for (guint i = 0; i < tenants->len; i++) {
        const Tenant *tenant = &g_array_index(tenants, Tenant, i);
        if (call_selects(call, "tenant", tenant->id) && !text_equal(tenant->id, UNATTRIBUTED))
            g_array_append_vals(choices, &(DraftChoice){tenant, draft_month(call, tenant)}, 1);
    }
    g_array_sort(choices, compare_months); /* The current month depends on a tenant's zone. */
    Month first_month = month_of_period(call_first_text(call));
    const char *first_tenant = page_resumes_at(call->page, 1).text;
    bool has_any = false;
    for (guint i = 0; i < choices->len && call_needs_rows(call); i++) {
        DraftChoice choice = g_array_index(choices, DraftChoice, i);
        if (choice.month == first_month && g_strcmp0(choice.tenant->id, first_tenant) < 0)
            continue;
        g_auto(Presented) draft = presented_draft(call->context, choice.tenant->id, choice.month);
        if (is_worth_listing(&draft)) {
            has_any = true;
            invoices_give_row(call, &draft);
        }
    }
    if (has_any)
        invoices_warn_of_no_issuer(call);
    return true;
}

void invoices_warn_of_no_issuer(Call *call)
{
    if (!*call->context->settings.issuer_name.text && !call_is_of_tenant(call))
        call_say(call, "The invoices would name no issuer, and an issued invoice can never change. "
                       "Before you close the month, run `settings set issuer_name NAME`.");
}
