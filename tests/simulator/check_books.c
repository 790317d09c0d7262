#include "check_books.h"

#include "accounts/receivables/documents_sql.h"
#include "check_wallets.h"
#include "decisions.h"
#include "invoicing/proofs/verify_events_flow.h"
#include "invoicing/proofs/verify_flow.h"
#include "model/check.h"
#include "platform/kernel/chains_sql.h"
#include "servers.h"

enum {
    SERIES = 3
};

static const char *const kinds[SERIES] = {"invoice", "debit_note", "credit_note"};
static const char *const prefixes[SERIES] = {"INV", "DN", "CN"};

static GHashTable *issued;      /* all that each document said when it was first seen, by number */
static GHashTable *lost;        /* the numbers of those that a restore took back */
static GArray *issued_in_order; /* of IssuedDocument */
static int issued_counts[SERIES];
static ChainHead ledger_head, audit_head; /* at the last check */

static char *wording(Store *store, const Document *document)
{
    GString *text = g_string_new(NULL);
    g_string_printf(text, "%s for %s, %s to %s: %" PRId64 " + %" PRId64 " = %" PRId64 " (%s)",
                    document->tenant, document->period, time_text(document->range.from_ms).text,
                    time_text(document->range.to_ms).text, document->subtotal, document->tax,
                    document->total, document->causes);
    int64_t sum = 0;
    g_autoptr(GArray) lines = store_list_lines(store, document);
    FOR_EACH(Line, line, lines) {
        g_string_append_printf(text, "; %s %s %" PRId64 " at %" PRId64 " is %" PRId64,
                               line_name(line), line->sku, (int64_t)line->quantity,
                               line->price_nanos, line->amount);
        sum += line->amount;
    }
    require(sum == document->subtotal && sum + document->tax == document->total, MONEY_IS_EXACT,
            "%s does not add up: %s", document->number, text->str);
    return g_string_free(text, false);
}

static void remember_issued(Store *store, const char *number)
{
    Document document;
    require(store_get_document(store, number, &document), HISTORY_STAYS,
            "the ledger has an entry of %s, which no tenant was issued", number);
    require(!g_hash_table_contains(lost, number), HISTORY_STAYS, "%s is used again after a restore",
            number);
    char *text = wording(store, &document);
    trace("  %s is issued to %s", number, text);
    g_hash_table_insert(issued, g_strdup(number), text);
    int series = number_of(document.kind, kinds);
    issued_counts[series]++;
    count_occurrence(INVOICE_ISSUED + (Occurrence)series);

    int tenant = number_of(document.tenant, owner_names), month = month_number(document.period);
    Customer *customer = &world.model.customers[tenant];
    TenantMonth *terms = &customer->months[month];
    Range range = model_month(&world.model, tenant, month);
    require(range_equal(document.range, range), MONEY_IS_EXACT, "%s should cover %s to %s", number,
            time_text(range.from_ms).text, time_text(range.to_ms).text);
    require((terms->state == MONTH_INVOICED) == (series > 0), ONCE_ONLY,
            "%s is not its month's only invoice", number);
    APPEND(issued_in_order, IssuedDocument, g_intern_string(number), tenant, month, document.total);
    decisions_check_issued(&document, tenant, month);
    if (series == 0) {
        terms->range = range;
        terms->tax_millionths = customer->tax_millionths;
    }
    wallets_expect_document(store, &document, tenant, month);
}

static bool keep_entry(const LedgerEntry *entry, void *entries)
{
    APPEND(entries, LedgerEntry, .document = g_intern_string(entry->document),
           .tenant = g_intern_string(entry->tenant), .account = g_intern_string(entry->account),
           .amount = entry->amount);
    return true;
}

/* The order of the ledger is the order in which documents were issued and paid. */
static void follow_ledger(Store *store)
{
    g_autoptr(GArray) entries = NEW_ARRAY(LedgerEntry);
    store_visit_ledger(store, ledger_head.length, keep_entry, entries);
    FOR_EACH(LedgerEntry, entry, entries) {
        wallets_note_posting(entry);
        if (!g_str_has_prefix(entry->document, "MOV-") &&
            !g_hash_table_contains(issued, entry->document))
            remember_issued(store, entry->document);
    }
}

static bool check_documents(void *store, GError **error G_GNUC_UNUSED)
{
    follow_ledger(store);
    guint count = 0;
    for (int tenant = 0; tenant < TENANTS; tenant++) {
        g_autoptr(GArray) documents = store_list_documents_of(store, owner_names[tenant]);
        FOR_EACH(Document, document, documents) {
            if (!*document->number)
                continue;
            g_autofree char *text = wording(store, document);
            const char *first = g_hash_table_lookup(issued, document->number);
            require(first, HISTORY_STAYS, "%s is not in the ledger", document->number);
            require(g_str_equal(first, text), HISTORY_STAYS, "%s now reads %s", document->number,
                    text);
            count++;
        }
    }
    require(count == g_hash_table_size(issued), HISTORY_STAYS, "an issued document is gone");
    for (int series = 0; series < SERIES; series++) {
        for (int i = 1; i <= issued_counts[series]; i++) {
            g_autofree char *number = g_strdup_printf("%s-%06d", prefixes[series], i);
            require(g_hash_table_contains(issued, number) || g_hash_table_contains(lost, number),
                    HISTORY_STAYS, "%s is skipped", number);
        }
    }
    return true;
}

const IssuedDocument *roll_issued_document(void)
{
    int count = issued_in_order ? (int)issued_in_order->len : 0;
    return count > 0 ? &g_array_index(issued_in_order, IssuedDocument, roll(count)) : NULL;
}

static bool note_lost(const Document *document, void *data G_GNUC_UNUSED)
{
    if (*document->number && !g_hash_table_contains(issued, document->number)) {
        g_hash_table_add(lost, g_strdup(document->number));
        issued_counts[number_of(document->kind, kinds)]++;
        count_occurrence(DOCUMENT_LOST);
    }
    return true;
}

static bool find_lost(void *store, GError **error G_GNUC_UNUSED)
{
    store_visit_documents(store, note_lost, NULL);
    return true;
}

void expect_new_documents_to_be_lost(void)
{
    Store *store = server_numbered(0)->store;
    must(store_read, store, find_lost, store);
}

static bool take_ledger_hash(const LedgerEntry *entry, void *hash)
{
    *(Digest *)hash = entry->hash;
    return false;
}

static bool take_audit_hash(const AuditEntry *entry, void *hash)
{
    *(Digest *)hash = entry->hash;
    return false;
}

/* Each hash rests on all before it, which `check_ledger` has verified in the end. So a chain has
 * only grown if the entry that was its head is still there. */
static bool check_chains(void *store, GError **error G_GNUC_UNUSED)
{
    Digest ledger = {0}, audit = {0};
    if (ledger_head.length > 0)
        store_visit_ledger(store, ledger_head.length - 1, take_ledger_hash, &ledger);
    if (audit_head.length > 0)
        store_visit_audit(store, audit_head.length - 1, false, take_audit_hash, &audit);
    require(blob_equal(BLOB_OF(ledger), BLOB_OF(ledger_head.hash)) &&
                blob_equal(BLOB_OF(audit), BLOB_OF(audit_head.hash)),
            HISTORY_STAYS, "an entry of the ledger or the audit log has changed");
    ledger_head = store_get_chain_head(store, CHAIN_LEDGER);
    audit_head = store_get_chain_head(store, CHAIN_AUDIT);
    return true;
}

void check_history(void)
{
    issued = issued ? issued : g_hash_table_new(g_str_hash, g_str_equal);
    issued_in_order = issued_in_order ? issued_in_order : NEW_ARRAY(IssuedDocument);
    lost = lost ? lost : g_hash_table_new(g_str_hash, g_str_equal);
    Store *store = server_numbered(0)->store;
    must(store_read, store, check_documents, store);
    must(store_read, store, check_chains, store);
    check_wallets();
}

static void check_month(Store *store, const GArray *pieces, int tenant, int month,
                        const Closings *closings)
{
    ShortText period = period_text(month);
    const char *name = owner_names[tenant];
    g_autoptr(GArray) documents = store_list_documents_in(store, name, period.text);
    int64_t ready_ms = model_month(&world.model, tenant, month).to_ms + TOLERANCE_MS;
    if (documents->len == 0 && closings->done_ms[month] < ready_ms)
        return;
    /* A change of zone after the close can move the month's end to before that close. */
    const Document *first = (const Document *)documents->data;
    require(closings->tried_ms[month] >= ready_ms || !*first->number ||
                (closings->tried_ms[month] > 0 && first->made_ms >= ready_ms),
            MONEY_IS_EXACT, "%s of %s is billed too early", period.text, name);

    Due due = model_due(&world.model, pieces, tenant, month), billed = {0};
    FOR_EACH(Document, document, documents) {
        billed.subtotal += document->subtotal;
        billed.tax += document->tax;
        billed.lacks_price |= g_str_equal(document->hold_code, "block.missing_price");
        require(*document->number || billed.lacks_price ||
                    decisions_explain_hold(document, tenant, month),
                MONEY_IS_EXACT, "%s of %s is on hold: %s", period.text, name, document->hold_code);
    }
    if (world.model.customers[tenant].months[month].state == MONTH_VOID &&
        document_is_issued(&g_array_index(documents, Document, documents->len - 1))) {
        require(!decisions_need_replacement(tenant, month), MONEY_IS_EXACT,
                "%s of %s is closed again, and has no replacement", period.text, name);
        due = (Due){0};
    }
    require(billed.lacks_price == due.lacks_price, UNKNOWN_IS_NOT_ZERO,
            "%s of %s is %s for a missing price", period.text, name,
            due.lacks_price ? "not on hold" : "on hold");
    /* What waits for a price is no bill yet, and is rated anew when that comes. */
    require(due.lacks_price || (billed.subtotal == due.subtotal && billed.tax == due.tax),
            MONEY_IS_EXACT,
            "%s of %s is billed %" PRId64 " + %" PRId64 ", and the model has %" PRId64
            " + %" PRId64,
            period.text, name, billed.subtotal, billed.tax, due.subtotal, due.tax);
    require(documents->len > 0 || !due.has_billed_line, MONEY_IS_EXACT, "%s of %s has no invoice",
            period.text, name);
    world.result->counts[PRICE_WAS_MISSING] += due.lacks_price;
    world.result->counts[TRUE_UP_CHECKED] += due.true_up > 0;
    world.result->counts[MONTH_CHECKED] += due.subtotal > 0;
}

static bool check_months(void *closings, GError **error G_GNUC_UNUSED)
{
    g_autoptr(GArray) pieces = model_pieces(&world.model, INSTANT_MAX_MS);
    for (int tenant = 0; tenant < TENANTS; tenant++)
        for (int month = 0; month < MONTHS; month++)
            check_month(server_numbered(0)->store, pieces, tenant, month, closings);
    return true;
}

void check_money(const Closings *closings)
{
    must(store_read, server_numbered(0)->store, check_months, (void *)closings);
}

typedef struct {
    const char *number;
    int64_t sum, receivable, tax;
} Postings;

static bool add_posting(const LedgerEntry *entry, void *data)
{
    Postings *postings = data;
    if (!g_str_equal(entry->document, postings->number))
        return true;
    postings->sum += entry->amount;
    postings->receivable += g_str_equal(entry->account, "assets:receivable") ? entry->amount : 0;
    postings->tax -= g_str_equal(entry->account, "liabilities:tax") ? entry->amount : 0;
    return true;
}

static bool check_postings(void *data, GError **error G_GNUC_UNUSED)
{
    Context *context = data;
    for (int tenant = 0; tenant < TENANTS; tenant++) {
        g_autoptr(GArray) documents = store_list_documents_of(context->store, owner_names[tenant]);
        FOR_EACH(Document, document, documents) {
            if (!*document->number)
                continue;
            Postings postings = {document->number};
            store_visit_ledger(context->store, 0, add_posting, &postings);
            require(postings.sum == 0 && postings.receivable == document->total &&
                        postings.tax == document->tax,
                    HISTORY_STAYS, "the postings of %s do not balance with it", document->number);
        }
    }
    g_autoptr(GArray) checks = checks_new();
    verify_store(context, checks);
    verify_events(context->store, checks);
    FOR_EACH(Check, check, checks)
        require(check->is_sound,
                g_str_equal(check->part, "evidence") ? EVIDENCE_IS_TRUTH : HISTORY_STAYS,
                "%s does not verify: %s: %s", check->part, check->item, check->detail);
    return true;
}

void check_ledger(void)
{
    check_history();
    Context *context = server_numbered(0);
    must(store_read, context->store, check_postings, context);
    trace("the ledger ends in %s", digest_format(ledger_head.hash).text);
    trace("the audit log ends in %s", digest_format(audit_head.hash).text);
}
