#include "invoicing/documents/issuing_flow.h"

#include <inttypes.h>

#include "accounts/receivables/documents_sql.h"
#include "accounts/receivables/ledger_flow.h"
#include "accounts/receivables/settlement_flow.h"
#include "accounts/receivables/stored_currency.h"
#include "detection/findings/detection_flow.h"
#include "detection/findings/response_flow.h"
#include "invoicing/documents/causes.h"
#include "invoicing/documents/drafting_flow.h"
#include "invoicing/documents/hold.h"
#include "metering/evidence/quarantine_flow.h"
#include "model/notice.h"
#include "platform/db/state.h"
#include "platform/db/transaction.h"
#include "platform/kernel/audit_flow.h"
#include "platform/kernel/closed_months_sql.h"
#include "platform/kernel/epochs_sql.h"
#include "platform/notify/raise_finding_flow.h"
#include "platform/tenants/tenants_sql.h"
#include "record/chain.h"

#define REVIEW_ON_HOLD "review.held_note"
#define REVIEW_VOID "review.void"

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

void closing_conclude(Closing *closing, Closed closed, const char *detail)
{
    g_free(closing->detail);
    closing->closed = closed;
    closing->detail = g_strdup(detail);
}

static const char *why_unbilled(const GArray *lines)
{
    guint unknown = 0;
    for (guint i = 0; i < lines->len; i++)
        unknown += g_array_index(lines, Line, i).meter == &meter_unknown_requests;
    if (unknown == 0)
        return "no meter that was used has any price";
    return unknown == lines->len
               ? "no request gave token counts that could be read (see `events list`)"
               : "some requests gave no token counts that could be read (see `events list`), and "
                 "no other meter that was used has any price";
}

static ShortText issue(Context *context, Document document, const GArray *lines,
                       const Currency *currency)
{
    const char *series = draft_number_series(document.kind);
    ShortText number;
    g_snprintf(number.text, sizeof number.text, "%s%s-%06" PRId64,
               context->settings.simulated ? "SIMULATED-" : "", series,
               store_next_number(context->store, series));
    document.number = number.text;
    store_add_document(context->store, &document, lines);
    ledger_post_document(context, &document, lines);

    Wide before = 0;
    g_autoptr(GArray) documents = store_list_documents_of(context->store, document.tenant);
    for (guint i = 0; i < documents->len; i++) {
        const Document *earlier = &g_array_index(documents, Document, i);
        if (text_equal(earlier->period, document.period) && earlier->revision < document.revision)
            before += earlier->total;
    }

    audit(context, "document.issued", "number", number.text, "tenant", document.tenant, "period",
          document.period, "total", money_format(currency, document.total).text, "before",
          money_format(currency, before).text, "after",
          money_format(currency, before + document.total).text, "causes", document.causes, "digest",
          digest_format(chain_document_digest(&document, lines)).text);
    if (document.revision > 0 && !document_is_correction(&document))
        response_clear_review(context, REVIEW_VOID, document.tenant, document.period);
    if (!document_is_void_note(&document))
        settlement_pay_document(context, &document);
    return number;
}

/* The causes of a correction, from the changes since the month's last document. */
static StatedCauses find_causes(Store *store, const MonthDraft *month)
{
    const Draft *draft = &month->draft;
    const Document *correction = &draft->document;
    const GArray *issued = month->billed.documents;
    g_autoptr(GArray) causes = store_list_causes(
        store, correction->tenant, causes_range(correction->range, draft->lines),
        g_array_index(issued, Document, issued->len - 1).epoch, correction->epoch);
    return causes_state(causes, draft->lines, month->billed.lines, correction->epoch);
}

/* An amendment can also move usage to a tenant that has no invoice for the month. That tenant's
 * changes count from when the month was first invoiced to anyone. */
static bool has_change_to_approve(Store *store, const MonthDraft *month)
{
    const Document *document = &month->draft.document;
    if (month->draft.state != DRAFT_READY)
        return false;
    const GArray *issued = month->billed.documents;
    const Document *last =
        issued->len ? &g_array_index(issued, Document, issued->len - 1) : month->billed.void_note;
    int64_t billed_epoch = last ? last->epoch : 0;
    g_autoptr(GArray) causes = store_list_causes(store, document->tenant,
                                                 causes_range(document->range, month->draft.lines),
                                                 billed_epoch, document->epoch);
    if (last || !causes_need_approval(causes))
        return causes_need_approval(causes);
    if (!store_get_first_invoiced_epoch(store, document->period, &billed_epoch))
        return false;
    g_autoptr(GArray) later =
        store_list_causes(store, document->tenant, document->range, billed_epoch, document->epoch);
    return causes_need_approval(later);
}

/* The arguments of the message HOLD_FINDING, or NULL. The caller frees them. */
static char *find_holding_finding(Context *context, const Draft *draft, const Currency *currency)
{
    Finding finding;
    if (!hold_depends_on_findings(draft) ||
        !detection_find_blocking(context, &draft->document, &finding))
        return NULL;
    g_autofree char *why = finding_message(context, &finding),
                    *remedy = finding_remedy(&finding, currency);
    return words_arguments("id", decimal_format(finding.id, 1, 0).text, "why", why, "remedy",
                           remedy);
}

static void conclude(Context *context, MonthDraft *month, const Currency *currency,
                     Closing *closing)
{
    Draft *draft = &month->draft;
    const Document *document = &draft->document;
    g_autofree char *finding = find_holding_finding(context, draft, currency);
    hold_apply(draft,
               (HoldFacts){finding, context->settings.approval_amount, currency,
                           .has_change_to_approve = has_change_to_approve(context->store, month)});
    if (hold_needs_review(draft))
        raise_review(context, REVIEW_ON_HOLD, "tenant", document->tenant, "period",
                     document->period);
    else if (document->revision > 0)
        response_clear_review(context, REVIEW_ON_HOLD, document->tenant, document->period);
    store_drop_document_on_hold(context->store, document->tenant, document->period);
    if (draft->state == DRAFT_READY) {
        closing_conclude(closing, CLOSED_ISSUED,
                         issue(context, *document, draft->lines, currency).text);
    } else if (draft->state == DRAFT_ON_HOLD) {
        store_add_document(context->store, document, draft->lines);
        g_autofree char *why = words_render(english, document->hold_code, document->hold_arguments);
        closing_conclude(closing, CLOSED_ON_HOLD, why);
    } else if (draft->state == DRAFT_UNBILLED) {
        closing_conclude(closing, CLOSED_UNBILLED, why_unbilled(draft->lines));
    } else {
        closing_conclude(closing, CLOSED_UNCHANGED, NULL);
    }
    /* A later reconciliation may have run before this document existed, and so have missed a
     * correction to it. The next one must look at the month again. */
    if (draft->state >= DRAFT_ON_HOLD && store_open_epoch(context->store) > document->epoch + 1)
        store_mark_changed(context->store, document->range);
}

bool issuing_issue_month(Context *context, const RatedMonth *rated, Closing *closing)
{
    account_lock_months(context->store, closing->tenant);
    g_auto(Account) account = account_load(context, closing->tenant);
    if (!range_equal(rated->rating.period, calendar_month(&account.calendar, closing->month)))
        return false;
    if (!rated->replaces_void &&
        document_awaits_replacement(account.documents, month_format(closing->month).text)) {
        closing_conclude(closing, CLOSED_VOID, NULL);
        return true;
    }
    for (guint i = 0; i < account.documents->len; i++) {
        const Document *document = &g_array_index(account.documents, Document, i);
        if (document->epoch > rated->epoch &&
            text_equal(document->period, month_format(closing->month).text)) {
            closing_conclude(closing, CLOSED_UNCHANGED, NULL);
            return true;
        }
    }
    g_auto(MonthDraft) month =
        month_draft(context, &account, closing->month, &rated->rating, rated->epoch);
    g_auto(StatedCauses) causes = {0};
    if (document_is_correction(&month.draft.document) && month.draft.state != DRAFT_NONE) {
        causes = find_causes(context->store, &month);
        month.draft.document.causes = causes.kinds;
        month.draft.document.evidence = causes.evidence;
    }
    conclude(context, &month, account.currency, closing);
    return true;
}

typedef struct {
    Context *context;
    Approval *approval;
} Approving;

static bool issue_approved(void *data, GError **error)
{
    Context *context = ((Approving *)data)->context;
    Approval *approval = ((Approving *)data)->approval;
    lock_findings(context->store);
    account_lock_months(context->store, approval->tenant);
    g_autoptr(GArray) documents = store_list_documents_of(context->store, approval->tenant);
    for (guint i = 0; i < documents->len; i++) {
        Document correction = g_array_index(documents, Document, i);
        if (!text_equal(correction.period, approval->period) || !hold_awaits_approval(&correction))
            continue;
        Currency currency;
        if (!stored_currency_find(correction.currency, correction.number, &currency, error))
            return false;
        if (approval->total && *approval->total != correction.total)
            return fail(
                error, ERROR_CONFLICT,
                "the correction has changed, and is now for %s; check it with `invoices "
                "show`, and approve that total",
                money_for_people(&currency, money_format(&currency, correction.total)).text);
        g_autoptr(GArray) lines = store_list_lines(context->store, &correction);
        store_drop_document_on_hold(context->store, correction.tenant, correction.period);
        correction.hold_code = "";
        Tenant tenant = tenant_default(correction.tenant);
        store_get_tenant(context->store, correction.tenant, &tenant);
        drafting_set_dates(context, &tenant, &correction);
        approval->number = issue(context, correction, lines, &currency);
        audit(context, "document.approved", "number", approval->number.text, "tenant",
              correction.tenant, "period", approval->period, "before", "held", "after", "issued");
        response_clear_review(context, REVIEW_ON_HOLD, approval->tenant, approval->period);
        return true;
    }
    return fail(error, ERROR_NOT_FOUND,
                "no correction of %s for %s waits for approval; see `invoices list --held`",
                approval->tenant, approval->period);
}

bool issuing_approve_correction(Context *context, Approval *approval, GError **error)
{
    return store_write(context->store, issue_approved, &(Approving){context, approval}, error);
}

typedef struct {
    Context *context;
    Voiding *voiding;
} VoidWork;

static bool check_voidable(Store *store, const Account *account, const Document *named,
                           GError **error)
{
    const Document *note = document_find_void_note(account->documents, named->period);
    if (note && named->revision <= note->revision)
        return fail(error, ERROR_CONFLICT, "%s is already void; see `invoices list --period %s`",
                    named->number, named->period);
    if (document_is_correction(named))
        return fail(error, ERROR_CONFLICT,
                    "%s is a correction, which cannot be voided by itself; `invoices void %s` "
                    "voids its invoice with all corrections",
                    named->number, named->corrects);
    return month_has_evidence(store, month_of_period(named->period), error) ||
           fail_within(error, "%s cannot be voided and issued again, because ", named->number);
}

static bool void_month(void *data, GError **error)
{
    Context *context = ((VoidWork *)data)->context;
    Voiding *voiding = ((VoidWork *)data)->voiding;
    Store *store = context->store;
    Document invoice;
    if (!store_get_document(store, voiding->number, &invoice))
        return fail(error, ERROR_NOT_FOUND, "there is no document %s; see `invoices list`",
                    voiding->number);
    lock_findings(store);
    account_lock_months(store, invoice.tenant);
    g_auto(Account) account = account_load(context, invoice.tenant);
    if (!check_voidable(store, &account, &invoice, error) ||
        !stored_currency_find(invoice.currency, invoice.number, &voiding->currency, error))
        return false;
    store_drop_document_on_hold(store, invoice.tenant, invoice.period);
    response_clear_review(context, REVIEW_ON_HOLD, invoice.tenant, invoice.period);
    g_auto(MonthDraft) month =
        month_draft_void_note(context, &account, invoice.period, voiding->reason);
    voiding->note = issue(context, month.draft.document, month.draft.lines, &voiding->currency);
    voiding->total = month.draft.document.total;
    voiding->month = month_of_period(invoice.period);
    audit(context, "document.voided", "number", invoice.number, "tenant", invoice.tenant, "period",
          invoice.period, "note", voiding->note.text, "before", "issued", "after", "void");
    raise_review(context, REVIEW_VOID, "tenant", invoice.tenant, "period", invoice.period);
    return true;
}

bool issuing_void_invoice(Context *context, Voiding *voiding, GError **error)
{
    return store_write(context->store, void_month, &(VoidWork){context, voiding}, error);
}
