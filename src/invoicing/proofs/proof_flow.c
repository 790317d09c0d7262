#include "invoicing/proofs/proof_flow.h"

#include "accounts/pricing/prices_sql.h"
#include "accounts/receivables/account_flow.h"
#include "accounts/receivables/adjustments_sql.h"
#include "accounts/receivables/documents_sql.h"
#include "accounts/receivables/session_terms_flow.h"
#include "base/interval_set.h"
#include "invoicing/proofs/proof_prices.h"
#include "invoicing/proofs/proof_skus_flow.h"
#include "invoicing/proofs/proof_values.h"
#include "invoicing/proofs/signed_lines.h"
#include "metering/evidence/evidence_source_flow.h"
#include "metering/live/allocations_sql.h"
#include "metering/recount/claim.h"
#include "metering/recount/recount.h"
#include "platform/kernel/credentials_sql.h"
#include "platform/tenants/tenant_labels_sql.h"
#include "record/batch.h"

typedef struct {
    Store *store;
    const Document *document;
    SignedLines lines;
    Recount *recount;
    GHashTable *key_ids; /* of the keys written so far */
    GArray *claims;      /* of Claim: those of the batch that is being written */
    const Account *account;
    Range rated_range;
    SessionSource sessions;
    GHashTable *mentioned; /* the sessions whose class is written */
    int version;
    bool may_be_split;
    const PricedLabels *priced; /* NULL unless a price of the proof depends on labels */
    GHashTable *labelled;       /* the sessions whose labels are written */
} Proof;

static void write_key(Proof *proof, int64_t key_id)
{
    SigningKey key;
    if (g_hash_table_add(proof->key_ids, g_memdup2(&key_id, sizeof key_id)) &&
        store_get_signing_key(proof->store, key_id, &key))
        signed_lines_write(&proof->lines, "key",
                           json_pack("{ss ss}", "node", key.node, "public_key",
                                     public_key_format(&key.public_key).text));
}

/* The labels whose names the proof's prices have. The caller frees them. */
static char *priced_of(const Proof *proof, const char *labels)
{
    return proof->priced ? priced_labels_select(proof->priced, labels) : g_strdup("");
}

static bool is_cut_by_billing_start(const Proof *proof)
{
    return proof->account->tariff.billed_from_ms > proof->document->range.from_ms;
}

static void write_terms(Proof *proof, const GArray *prices)
{
    const Document *subject = proof->document;
    g_autoptr(GArray) documents = store_list_documents_of(proof->store, subject->tenant);
    for (guint i = 0; i < documents->len; i++) {
        const Document *document = &g_array_index(documents, Document, i);
        if (!text_equal(document->period, subject->period) ||
            document->revision > subject->revision)
            continue;
        g_autoptr(GArray) lines = store_list_lines(proof->store, document);
        signed_lines_write(&proof->lines, "document", proof_document_to_json(document, lines));
    }
    for (guint i = 0; i < prices->len; i++)
        signed_lines_write(&proof->lines, "price",
                           proof_price_to_json(&g_array_index(prices, Price, i)));
    g_autofree char *labels = priced_of(
        proof, store_get_tenant_labels(proof->store, subject->tenant, subject->epoch).labels);
    if (*labels)
        signed_lines_write(&proof->lines, "tenant", json_pack("{ss}", "labels", labels));
    if (is_cut_by_billing_start(proof))
        signed_lines_write(&proof->lines, "billing_start",
                           proof_integer_to_json(proof->account->tariff.billed_from_ms));
    Contract contract = contract_of(proof->account->contracts, subject->period);
    if (*contract.period)
        signed_lines_write(&proof->lines, "contract", proof_contract_to_json(&contract));
    g_autoptr(GArray) adjustments =
        store_list_adjustments_of(proof->store, subject->tenant, subject->period, subject->epoch);
    for (guint i = 0; i < adjustments->len; i++)
        signed_lines_write(&proof->lines, "adjustment",
                           proof_adjustment_to_json(&g_array_index(adjustments, Adjustment, i)));
}

static void write_alias(const Alias *alias, void *lines)
{
    signed_lines_write(lines, "alias", proof_alias_to_json(alias));
}

/* An agent's record does not have the labels of its session's lease. */
static void write_session_labels(Proof *proof, const Use *use)
{
    if (!proof->priced || use->leased_from_ms > 0 || !*use->labels ||
        !g_hash_table_add(proof->labelled, g_strdup(use->session)))
        return;
    g_autofree char *labels = priced_of(proof, use->labels);
    if (*labels)
        signed_lines_write(&proof->lines, "labels",
                           json_pack("{ss ss}", "session", use->session, "labels", labels));
}

/* Writes only the aliases, labels, classes and refunds that apply to this use, because the others
 * may reveal other tenants' business. */
static void write_terms_of_use(const Use *use, void *data)
{
    Proof *proof = data;
    const Tariff *tariff = &proof->account->tariff;
    skus_find(tariff->skus, use->meter, use->model); /* This calls write_alias(). */
    if (!use->meter->is_timed)
        return;
    write_session_labels(proof, use);
    PriceClass price_class = tariff->has_classes
                                 ? proof->sessions.find_class(proof->sessions.source, use->session)
                                 : CLASS_ON_DEMAND;
    if (price_class != CLASS_ON_DEMAND &&
        g_hash_table_add(proof->mentioned, g_strdup(use->session)))
        signed_lines_write(&proof->lines, "class",
                           json_pack("{ss so}", "session", use->session, "class",
                                     proof_integer_to_json(price_class)));
    const GArray *refunds = g_hash_table_lookup(proof->sessions.refunds, use->session);
    for (guint i = 0; refunds && i < refunds->len; i++)
        signed_lines_write(&proof->lines, "refund",
                           proof_refund_to_json(&g_array_index(refunds, Refund, i)));
    g_hash_table_remove(proof->sessions.refunds, use->session);
}

static bool is_billed(const Proof *proof, const Claim *claim)
{
    return claim->counts && text_equal(claim->tenant, proof->document->tenant) &&
           range_touches(claim->span, proof->rated_range);
}

/* A part is shown only if this tenant pays for all of it, alone or with others. */
static bool may_show(const Proof *proof, const Batch *batch, const Claim *first, const Claim *end)
{
    const char *owner = first->record->owner;
    for (const Claim *claim = first; claim < end; claim++)
        if (claim->is_anothers || !text_equal(claim->tenant, proof->document->tenant))
            return false;
    for (guint i = 0; !*owner && i < batch->records->len; i++) {
        const Record *record = &g_array_index(batch->records, Record, i);
        if (!*record->owner && (record->type == RECORD_FAULT || record->type == RECORD_COUNTER))
            return false;
    }
    return true;
}

static int compare_claims(gconstpointer left_item, gconstpointer right_item)
{
    const Claim *left = left_item, *right = right_item;
    return (left->record > right->record) - (left->record < right->record);
}

/* The billed pieces of each record in the part that is not billed exactly as it was signed. */
static json_t *exceptions_of(const Tariff *tariff, const Batch *batch, const Claim *first,
                             const Claim *end)
{
    const Record *start = first->record;
    while (start > (const Record *)batch->records->data && start[-1].owner == start->owner)
        start--;
    json_t *exceptions = json_object();
    for (const Claim *claim = first; claim < end; claim++) {
        const Record *record = claim->record;
        if (claim->counts && !claim->part && range_equal(claim->span, record_covers(record)) &&
            text_equal(claim->model, record->sku) &&
            (text_equal(claim->session, record->session) ||
             !(tariff_prices_sessions_apart(tariff) || tariff->has_rounding)))
            continue;
        ShortText index = decimal_format(record - start, 1, 0);
        if (!json_object_get(exceptions, index.text))
            json_object_set_new(exceptions, index.text, json_array());
        if (claim->counts)
            json_array_append_new(json_object_get(exceptions, index.text),
                                  json_pack("[oosso*]", proof_integer_to_json(claim->span.from_ms),
                                            proof_integer_to_json(claim->span.to_ms), claim->model,
                                            claim->session,
                                            claim->part ? proof_part_to_json(claim->part) : NULL));
    }
    return exceptions;
}

/* A resource that has no price is on no bill. */
static void write_use(const Use *use, void *data)
{
    Proof *proof = data;
    g_autofree char *labels = priced_of(proof, use->labels);
    Use shown = *use;
    shown.labels = labels;
    if (!proof->priced || priced_labels_from_ms(proof->priced, LABEL_API_KEY "=") == NEVER_MS)
        shown.api_key = NULL;
    if (!meter_is_resource(use->meter) ||
        price_book_has_meter(proof->account->tariff.prices, use->meter))
        signed_lines_write(&proof->lines, "restated", proof_use_to_json(&shown));
}

static void write_part(Proof *proof, const Batch *batch, const Claim *first, const Claim *end)
{
    const Claim *billed = first;
    while (billed < end && !is_billed(proof, billed))
        billed++;
    if (billed == end)
        return;
    for (const Claim *claim = billed; claim < end; claim++)
        if (is_billed(proof, claim))
            claim_visit_uses(claim, proof->rated_range, write_terms_of_use, proof);
    if (!may_show(proof, batch, first, end)) {
        for (; billed < end; billed++)
            if (is_billed(proof, billed))
                claim_visit_uses(billed, proof->rated_range, write_use, proof);
        return;
    }
    write_key(proof, batch->header.key_id);
    g_autoptr(GBytes) excerpt = batch_excerpt(batch, first->record->owner);
    g_autofree char *base64 =
        g_base64_encode(g_bytes_get_data(excerpt, NULL), g_bytes_get_size(excerpt));
    signed_lines_write(&proof->lines, "evidence",
                       json_pack("{ss so}", "excerpt", base64, "only",
                                 exceptions_of(&proof->account->tariff, batch, first, end)));
}

static bool is_of_fellow_payer(const Claim *claim, const char *tenant)
{
    for (const SplitPart *part = claim->part ? claim->part - claim->part->position : NULL;
         part && part->tenant; part++)
        if (text_equal(part->tenant, tenant))
            return part != claim->part;
    return false;
}

/* Of a split that the tenant is in, only its own claim is kept. */
static void keep_claim(const Claim *claim, void *data)
{
    const Proof *proof = data;
    if (!is_of_fellow_payer(claim, proof->document->tenant))
        g_array_append_vals(proof->claims, claim, 1);
}

static void write_batch(const Batch *batch, void *data)
{
    Proof *proof = data;
    g_array_set_size(proof->claims, 0);
    recount_batch(proof->recount, batch, keep_claim, proof);
    g_array_sort(proof->claims, compare_claims); /* which is stable, so pieces stay in order */
    const Claim *all = (const Claim *)proof->claims->data;
    for (guint first = 0, end = 0; first < proof->claims->len; first = end) {
        while (end < proof->claims->len && all[end].record->owner == all[first].record->owner)
            end++;
        write_part(proof, batch, all + first, all + end);
    }
}

static void raise_version_for_batch(const Batch *batch, void *data)
{
    Proof *proof = data;
    if ((batch->version == 1 && !proof->may_be_split) || proof->version >= PROOF_VERSION_LATEST)
        return;
    g_array_set_size(proof->claims, 0);
    recount_batch(proof->recount, batch, keep_claim, proof);
    for (guint i = 0; i < proof->claims->len; i++) {
        const Claim *claim = &g_array_index(proof->claims, Claim, i);
        if (is_billed(proof, claim) && (batch->version > 1 || claim->part))
            proof->version = claim->part ? PROOF_VERSION_WITH_SPLITS : PROOF_VERSION_WITH_PARTS;
    }
}

void proof_write(Context *context, const Document *document, FILE *out)
{
    g_auto(Account) account = account_load_as_of(context, document->tenant, document->epoch);
    g_autoptr(SessionTerms) sessions =
        session_terms_new(context->store, document->range, document->epoch);
    Range rated_range = rating_range(&account.tariff, document->range);
    /* A batch at the month's edge is attributed whole. */
    int64_t margin_ms = batch_span_max_ms(BATCH_READINGS);
    g_autoptr(GArray) intervals = interval_set_new();
    interval_set_add(intervals,
                     (Range){rated_range.from_ms - margin_ms, rated_range.to_ms + margin_ms});
    StoredEvidence stored = {context->store, document->epoch};
    EvidenceSource source = evidence_source(&stored);
    g_autoptr(Recount) recount = recount_new(source, intervals);
    g_autoptr(GHashTable) key_ids =
        g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL);
    g_autoptr(GArray) claims = g_array_new(false, false, sizeof(Claim));
    g_autoptr(GHashTable) mentioned = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    Proof proof = {context->store, document,    {out},
                   recount,        key_ids,     claims,
                   &account,       rated_range, session_terms_source(sessions),
                   mentioned};
    skus_observe_aliases(account.tariff.skus, write_alias, &proof.lines);

    g_autoptr(GArray) all_prices =
        store_list_prices_for(context->store, document->tenant, document->epoch);
    g_autoptr(GArray) prices = proof_prices_select(all_prices, &account.calendar, document->range);
    proof.version =
        account.tariff.has_token_parts ? PROOF_VERSION_WITH_PARTS : proof_prices_version(prices);
    if (is_cut_by_billing_start(&proof))
        proof.version = MAX(proof.version, PROOF_VERSION_WITH_BILLING_START);
    g_autoptr(PricedLabels) priced = proof_prices_labels(prices);
    g_autoptr(GHashTable) labelled = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    proof.priced = priced;
    proof.labelled = labelled;
    proof.may_be_split = recount_has_splits(recount);
    for (BatchKind kind = proof.may_be_split || store_has_container_labels(context->store)
                              ? BATCH_READINGS
                              : BATCH_LEASES;
         kind <= BATCH_REQUESTS && proof.version < PROOF_VERSION_LATEST &&
         !document_is_void_note(document);
         kind++)
        source.read(source.source, kind, rated_range, raise_version_for_batch, &proof);
    json_t *heading = json_pack("{si ss sb}", "version", proof.version, "of", document->number,
                                "simulated", context->settings.simulated);
    if (proof_needs_new_skus(context, document, intervals))
        json_object_update_new(heading, json_pack("{si sb}", "version", PROOF_VERSION_WITH_VARIANTS,
                                                  "variants", true));
    signed_lines_write(&proof.lines, "proof", heading);
    write_key(&proof, public_key_id(&context->signer.public_key));
    write_terms(&proof, prices);
    /* A void note follows from the documents before it, and needs no evidence. */
    for (BatchKind kind = BATCH_READINGS;
         !document_is_void_note(document) && kind <= BATCH_REQUESTS; kind++)
        source.read(source.source, kind, rated_range, write_batch, &proof);
    signed_lines_sign(&proof.lines, &context->signer);
}
