#include "invoicing/proofs/proof_skus_flow.h"

#include "accounts/receivables/account_flow.h"
#include "accounts/receivables/documents_sql.h"
#include "accounts/receivables/session_terms_flow.h"
#include "metering/evidence/evidence_source_flow.h"
#include "metering/recount/claim.h"
#include "metering/recount/recount.h"
#include "model/priced_sku.h"
#include "platform/tenants/tenants_sql.h"

typedef struct {
    const Document *document;
    const Tariff *tariff;
    Range rated_range;
    SessionSource sessions;
    Recount *recount;
    bool is_found;
} Search;

/* Without aliases or rounding, a new SKU shows as a line whose SKU has several words. This spares
 * most proofs a second recount. */
static bool may_have_new_skus(Store *store, const Account *account, const Document *subject)
{
    g_autoptr(GArray) aliases = store_list_aliases(store, subject->epoch);
    bool may = aliases->len > 0 || account->tariff.has_rounding;
    for (guint i = 0; !may && i < account->documents->len; i++) {
        const Document *document = &g_array_index(account->documents, Document, i);
        if (!text_equal(document->period, subject->period))
            continue;
        g_autoptr(GArray) lines = store_list_lines(store, document);
        for (guint j = 0; j < lines->len; j++) {
            const Line *line = &g_array_index(lines, Line, j);
            may |= line->kind == LINE_USAGE && line->meter->is_timed && strpbrk(line->sku, " _-");
        }
    }
    return may;
}

/* It looks at the whole month, because rounding depends on the SKU at the month's end. */
static void check_use(const Use *use, void *data)
{
    Search *search = data;
    const Tariff *tariff = search->tariff;
    PriceClass price_class =
        tariff->has_classes ? search->sessions.find_class(search->sessions.source, use->session)
                            : CLASS_ON_DEMAND;
    PriceBook *prices = tariff_prices_of(tariff, search->sessions, use);
    for (Range rest = search->document->range; !search->is_found && !range_is_empty(rest);) {
        PricedSku priced = priced_sku_find(tariff->skus, prices, use->meter, use->model,
                                           price_class, rest.from_ms);
        search->is_found = priced.is_new;
        rest.from_ms = priced.until_ms;
    }
}

static void check_claim(const Claim *claim, void *data)
{
    const Search *search = data;
    if (claim->counts && text_equal(claim->tenant, search->document->tenant))
        claim_visit_uses(claim, search->rated_range, check_use, data);
}

static void check_batch(const Batch *batch, void *data)
{
    const Search *search = data;
    if (!search->is_found)
        recount_batch(search->recount, batch, check_claim, data);
}

bool proof_needs_new_skus(Context *context, const Document *document, const GArray *recounted)
{
    g_auto(Account) account = account_load_as_of(context, document->tenant, document->epoch);
    if (document_is_void_note(document) || !may_have_new_skus(context->store, &account, document))
        return false;
    g_autoptr(SessionTerms) sessions =
        session_terms_new(context->store, document->range, document->epoch);
    StoredEvidence stored = {context->store, document->epoch};
    EvidenceSource source = evidence_source(&stored);
    g_autoptr(Recount) recount = recount_new(source, recounted);
    Search search = {document, &account.tariff, rating_range(&account.tariff, document->range),
                     session_terms_source(sessions), recount};
    for (BatchKind kind = BATCH_READINGS; kind <= BATCH_LEASES; kind++)
        source.read(source.source, kind, search.rated_range, check_batch, &search);
    return search.is_found;
}
