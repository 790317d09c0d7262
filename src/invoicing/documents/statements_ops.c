#include "format/cell.h"
#include "invoicing/documents/invoices_call.h"
#include "invoicing/documents/statement_flow.h"
#include "metering/evidence/quarantine_flow.h"
#include "platform/kernel/call.h"
#include "platform/kernel/epochs_sql.h"
#include "platform/kernel/operation.h"

static const char *const splits[] = {"session", "key", NULL};

static bool is_by_api_key(const void *call)
{
    return call_argument(call, "by")->choice == 1;
}

static bool is_by_session(const void *call)
{
    return !is_by_api_key(call);
}

static const Column columns[] = {
    {"kind"},
    {"name"},
    {"start", COLUMN_TIME, .applies = is_by_session},
    {"end", COLUMN_TIME, .programs_only = true, .applies = is_by_session},
    {"card_time", COLUMN_QUANTITY, .applies = is_by_session},
    {"unit", COLUMN_UNIT, .applies = is_by_session},
    {"idle_share", COLUMN_DECIMAL, .applies = is_by_session},
    {"idle_cost", COLUMN_MONEY, .applies = is_by_session},
    {"input_tokens", COLUMN_DECIMAL, .applies = is_by_api_key},
    {"output_tokens", COLUMN_DECIMAL, .applies = is_by_api_key},
    {"cache_read_tokens", COLUMN_DECIMAL, .applies = is_by_api_key},
    {"cache_write_tokens", COLUMN_DECIMAL, .applies = is_by_api_key},
    {"subtotal", COLUMN_MONEY},
    {"tax", COLUMN_MONEY},
    {"total", COLUMN_MONEY},
    {0},
};

static void give_share(Call *call, const Presented *shown, const Share *share)
{
    const Currency *currency = &shown->currency;
    const char *kind = share->id.kind == SHARE_AMOUNT  ? line_kinds[share->line_kind].name
                       : share->id.kind != SHARE_OTHER ? splits[is_by_api_key(call)]
                       : is_by_api_key(call)           ? "no_key"
                                                       : "events";
    bool is_used = !range_is_empty(share->span), has_gpus = share->gpu_time > 0,
         is_sampled = share->sampled > 0;
    Cell tokens[TOKEN_KINDS] = {0};
    for (int i = 0; is_used && i < TOKEN_KINDS; i++)
        tokens[i] = COUNT_CELL(share->tokens[i]);
    if (call_selects(call, "name", share->id.name))
        call_cells(call, TEXT_CELL(kind), TEXT_CELL(share->id.name),
                   is_used ? TIME_CELL(share->span.from_ms, shown->zone) : NO_CELL,
                   is_used ? TIME_CELL(share->span.to_ms, shown->zone) : NO_CELL,
                   has_gpus ? QUANTITY_CELL(share->gpu_time, &meter_gpu_time) : NO_CELL,
                   has_gpus ? UNIT_CELL(&meter_gpu_time) : NO_CELL,
                   is_sampled ? DECIMAL_CELL(share_idle_fraction(share), IDLE_PLACES) : NO_CELL,
                   is_sampled ? MONEY_CELL(share->idle_amount, currency) : NO_CELL,
                   tokens[TOKENS_INPUT], tokens[TOKENS_OUTPUT], tokens[TOKENS_CACHE_READ],
                   tokens[TOKENS_CACHE_WRITE], MONEY_CELL(share->totals.subtotal, currency),
                   MONEY_CELL(share->totals.tax, currency),
                   MONEY_CELL(share->totals.total, currency));
}

static int64_t billed_up_to(const Account *account, const Document *last)
{
    int64_t total = 0;
    for (guint i = 0; i < account->documents->len; i++) {
        const Document *document = &g_array_index(account->documents, Document, i);
        if (text_equal(document->period, last->period) && document->revision <= last->revision)
            total += document->total;
    }
    return total;
}

/* For an issued document, the shares add up to it and the month's earlier documents. For a draft or
 * a document on hold, they are of the month so far. */
static bool give_shares(Call *call, const Presented *shown, GError **error)
{
    const Document *document = &shown->document;
    if (!month_has_evidence(call->context->store, month_of_period(document->period), error))
        return false;
    bool is_issued = document_is_issued(document);
    g_autoptr(MonthStatement) month = month_statement_recounted(
        call->context, document, is_issued ? document->epoch : EPOCH_LATEST,
        (Split){is_by_session(call), is_by_api_key(call)});
    if (is_issued && totals_of(month->rating.amount, document->tax_terms).total !=
                         billed_up_to(&month->account, document))
        return fail(error, ERROR_SYSTEM,
                    "the evidence no longer gives the total of %s; run `verify`", document->number);
    const GPtrArray *shares = statement_shares(month->statement);
    for (guint i = 0; i < shares->len; i++)
        give_share(call, shown, shares->pdata[i]);
    return true;
}

static bool give_statement(Call *call, GError **error)
{
    g_auto(Presented) shown = {0};
    if (!invoices_find(call, &shown, error))
        return false;
    if (document_is_void_note(&shown.document)) {
        call_say(call, "%s voids invoice %s, so the month bills nothing as of this document.",
                 shown.document.number, shown.document.corrects);
        return true;
    }
    if (document_is_correction(&shown.document))
        call_say(call, "This is the whole month: invoice %s with its corrections up to this one.",
                 shown.document.corrects);
    return give_shares(call, &shown, error);
}

static const Parameter parameters[] = {
    DOCUMENT_CHOICE,
    {"by", PARAMETER_CHOICE, "whether to give a row for each session or for each API key", splits,
     "session"},
    {"name", PARAMETER_NAME, "only this session or API key"},
    {0},
};

const Operation invoices_statement_operation = {
    .command = "invoices statement",
    .summary = "Split a billed month by session, with the cost of idle GPUs, or by API key",
    .method = "GET",
    .route = "/api/v1/invoices/{number}/statement",
    .roles = FOR_READERS_AND_THE_TENANT,
    .parameters = parameters,
    .columns = columns,
    .handle = give_statement,
};
