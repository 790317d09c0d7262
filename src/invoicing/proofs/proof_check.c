#include "invoicing/proofs/proof_check.h"

#include <inttypes.h>

#include "invoicing/documents/draft.h"
#include "invoicing/proofs/proof_evidence.h"
#include "invoicing/proofs/proof_values.h"
#include "invoicing/proofs/signed_lines.h"
#include "model/check.h"

#define PART "proof"

typedef struct {
    SignedLines lines;
    json_t *kept; /* the lines whose text the terms borrow */
    const char *number;
    int64_t version;
    bool has_variants; /* or else its SKUs follow the first rules */
    Currency currency;
    GArray *documents, *prices, *adjustments;
    Document void_note; /* the last before `documents`, if its number is set */
    Contract contract;
    GHashTable *classes, *refunds; /* by session */
    GHashTable *labels;            /* likewise */
    const char *tenant_labels;
    int64_t billed_from_ms;
    GArray *earlier_lines, *last_lines; /* of Line */
    Wide billed_size;                   /* of all amounts, which must add up in 64 bits */
    ProofEvidence evidence;
    Tariff tariff; /* once the terms have ended */
    Rating rating;
    int64_t restated;
    bool is_signed;
} Checking;

static void checking_clear(Checking *checking)
{
    GArray *arrays[] = {checking->documents, checking->prices, checking->adjustments,
                        checking->earlier_lines, checking->last_lines};
    for (size_t i = 0; i < G_N_ELEMENTS(arrays); i++)
        g_array_unref(arrays[i]);
    g_hash_table_unref(checking->classes);
    g_hash_table_unref(checking->labels);
    g_hash_table_unref(checking->refunds);
    json_decref(checking->kept);
    proof_evidence_clear(&checking->evidence);
    tariff_clear(&checking->tariff);
    rating_clear(&checking->rating);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Checking, checking_clear)

static const Document *subject_of(const Checking *checking)
{
    return &g_array_index(checking->documents, Document, checking->documents->len - 1);
}

static bool take_heading(Checking *checking, const json_t *heading, GError **error)
{
    checking->number = json_string_value(json_object_get(heading, "of"));
    checking->evidence.simulated = json_is_true(json_object_get(heading, "simulated"));
    checking->version = json_integer_value(json_object_get(heading, "version"));
    checking->has_variants = checking->version >= PROOF_VERSION_WITH_VARIANTS &&
                             json_is_true(json_object_get(heading, "variants"));
    return (checking->number && checking->version >= PROOF_VERSION_FIRST &&
            checking->version <= PROOF_VERSION_LATEST) ||
           fail(error, ERROR_INPUT,
                "the file is not a proof of version %d to %d; a newer gpumeter may read it",
                PROOF_VERSION_FIRST, PROOF_VERSION_LATEST);
}

/* A replacement is checked as a first invoice is, without the documents that it replaces. */
static void forget_void_documents(Checking *checking)
{
    checking->void_note = *subject_of(checking);
    checking->billed_size = 0;
    g_array_set_size(checking->documents, 0);
    g_array_set_size(checking->earlier_lines, 0);
    g_array_set_size(checking->last_lines, 0);
}

static bool take_document(Checking *checking, const json_t *value)
{
    if (checking->documents->len > 0 && document_is_void_note(subject_of(checking)))
        forget_void_documents(checking);
    g_array_append_vals(checking->earlier_lines, checking->last_lines->data,
                        checking->last_lines->len);
    g_array_set_size(checking->last_lines, 0);
    Document document = {0};
    if (!proof_document_from_json(value, &document, checking->last_lines))
        return false;
    checking->billed_size += (Wide)ABS(document.subtotal) + ABS(document.tax);
    for (guint i = 0; i < checking->last_lines->len; i++)
        checking->billed_size += ABS(g_array_index(checking->last_lines, Line, i).amount);
    g_array_append_val(checking->documents, document);
    const Document *invoice = &g_array_index(checking->documents, Document, 0);
    return checking->billed_size <= 5 * MONEY_MAX &&
           (checking->documents->len > 1 || !document_is_void_note(&document)) &&
           currency_find(document.currency, &checking->currency, NULL) &&
           text_equal(document.currency, invoice->currency) &&
           text_equal(document.tenant, invoice->tenant) &&
           range_equal(document.range, invoice->range);
}

static void *append_blank(GArray *array)
{
    g_array_set_size(array, array->len + 1);
    return array->data + (size_t)(array->len - 1) * g_array_get_element_size(array);
}

static bool take_terms(Checking *checking, const char *name, const json_t *value)
{
    if (text_equal(name, "document"))
        return take_document(checking, value);
    if (text_equal(name, "price"))
        return proof_price_from_json(value, checking->version, append_blank(checking->prices));
    if (text_equal(name, "tenant"))
        return checking->version >= PROOF_VERSION_WITH_LABELS &&
               proof_labels_from_json(value, &checking->tenant_labels);
    if (text_equal(name, "billing_start"))
        return checking->version >= PROOF_VERSION_WITH_BILLING_START &&
               proof_integer_from_json(value, 0, INSTANT_MAX_MS + DAY_MS,
                                       &checking->billed_from_ms);
    if (text_equal(name, "contract"))
        return proof_contract_from_json(value, &checking->contract);
    return proof_adjustment_from_json(value, append_blank(checking->adjustments));
}

static bool take_terms_of_use(Checking *checking, const char *name, const json_t *value)
{
    Alias alias;
    Refund refund;
    int64_t price_class;
    const char *labels;
    const char *session = json_string_value(json_object_get(value, "session"));
    if (text_equal(name, "alias") && proof_alias_from_json(value, &alias))
        skus_add_alias(checking->tariff.skus, alias);
    else if (text_equal(name, "refund") && proof_refund_from_json(value, &refund))
        refunds_add(checking->refunds, &refund);
    else if (text_equal(name, "class") && session &&
             proof_integer_from_json(json_object_get(value, "class"), 0, CLASS_RESERVED,
                                     &price_class))
        g_hash_table_insert(checking->classes, (char *)session, GINT_TO_POINTER(price_class));
    else if (text_equal(name, "labels") && session &&
             checking->version >= PROOF_VERSION_WITH_LABELS &&
             proof_labels_from_json(value, &labels))
        g_hash_table_insert(checking->labels, (char *)session, (char *)labels);
    else
        return false;
    return true;
}

static PriceClass find_class(void *checking, const char *session)
{
    return (PriceClass)GPOINTER_TO_INT(
        g_hash_table_lookup(((Checking *)checking)->classes, session));
}

static const char *find_labels(void *checking, const char *session)
{
    return g_hash_table_lookup(((Checking *)checking)->labels, session);
}

static bool end_terms(Checking *checking, GError **error)
{
    if (checking->rating.lines)
        return true;
    if (checking->documents->len == 0 || checking->evidence.keys->len == 0 ||
        !text_equal(subject_of(checking)->number, checking->number))
        return fail(error, ERROR_INPUT,
                    "the document or the server's key is missing before this line");
    g_autoptr(GArray) plans = g_array_new(false, false, sizeof(PlanStart)),
                      aliases = g_array_new(false, false, sizeof(Alias));
    g_array_append_vals(plans, &(PlanStart){0, checking->contract.plan}, 1);
    checking->tariff = tariff_new(checking->prices, plans, aliases);
    checking->tariff.billed_from_ms = checking->billed_from_ms;
    price_book_set_tenant_labels(checking->tariff.prices, checking->tenant_labels);
    if (!checking->has_variants)
        skus_keep_first_rules(checking->tariff.skus, ALL_TIME);
    checking->rating = rating_new(&checking->tariff, subject_of(checking)->range);
    checking->rating.sessions =
        (SessionSource){find_class, checking, checking->refunds, find_labels};
    return true;
}

static void rate_use(const Use *use, void *data)
{
    rating_add(&((Checking *)data)->rating, use);
}

static bool take_restated(Checking *checking, const json_t *value, GError **error)
{
    Use use = {0};
    if (!proof_use_from_json(value, &use))
        return fail(error, ERROR_INPUT, "the restated usage is malformed");
    checking->restated++;
    rate_use(&use, checking);
    return true;
}

static bool take_proof_line(Checking *checking, json_t *line, Digest digest_before, GError **error)
{
    void *member =
        json_object_size(line) == 2 ? json_object_iter_next(line, json_object_iter(line)) : NULL;
    const char *name = member ? json_object_iter_key(member) : "";
    const json_t *value = json_object_iter_value(member);
    if (checking->is_signed)
        return fail(error, ERROR_INPUT, "the line follows the signature, which must come last");
    if (checking->number && text_equal(name, "key"))
        return proof_evidence_add_key(&checking->evidence, value, error);
    if (checking->number && text_equal(name, "evidence"))
        return end_terms(checking, error) &&
               proof_evidence_add(&checking->evidence, value,
                                  rating_range(&checking->tariff, checking->rating.period),
                                  rate_use, checking, error);
    if (checking->number && text_equal(name, "restated"))
        return end_terms(checking, error) && take_restated(checking, value, error);
    if (checking->number && text_equal(name, "signature")) {
        checking->is_signed = true;
        return end_terms(checking, error) &&
               (signed_lines_verify(digest_before, value,
                                    &g_array_index(checking->evidence.keys, ProofKey, 0).key) ||
                fail(error, ERROR_INPUT,
                     "the server's signature does not match the lines before it"));
    }
    json_array_append(checking->kept, line);
    if (!checking->number)
        return take_heading(checking, json_object_get(line, "proof"), error);
    /* A term that is refused may be half read, so nothing more is done with the terms then. */
    static const char *const terms[] = {"document", "price",         "contract", "adjustment",
                                        "tenant",   "billing_start", NULL};
    bool is_taken = g_strv_contains(terms, name)
                        ? !checking->rating.lines && take_terms(checking, name, value)
                        : end_terms(checking, NULL) && take_terms_of_use(checking, name, value);
    return is_taken || fail(error, ERROR_INPUT, "the line is malformed, or out of place");
}

static bool read_all(Checking *checking, GError **error)
{
    for (;;) {
        Digest digest_before = checking->lines.digest;
        json_auto_t *line = signed_lines_read(&checking->lines, error);
        if (!line)
            return !*error &&
                   (checking->is_signed ||
                    fail(error, ERROR_INPUT, "the file ends here, before its signature"));
        if (!take_proof_line(checking, line, digest_before, error))
            return false;
    }
}

/* Where only the server's key is given, its signature vouches for those of the nodes. */
static void check_keys(const GArray *keys, char **fingerprints, GArray *checks)
{
    const char *const *given = (const char *const *)fingerprints;
    ShortText servers = public_key_fingerprint(&g_array_index(keys, ProofKey, 0).key);
    bool pins_nodes =
        g_strv_length(fingerprints) > (g_strv_contains(given, servers.text) ? 1U : 0U);
    for (guint i = 0; i < keys->len; i++) {
        const ProofKey *key = &g_array_index(keys, ProofKey, i);
        ShortText fingerprint = public_key_fingerprint(&key->key);
        bool is_given = g_strv_contains(given, fingerprint.text);
        checks_add(checks, "key", is_given || !pins_nodes, key->node, "%s%s", fingerprint.text,
                   is_given     ? ", as given"
                   : pins_nodes ? " is not among the fingerprints given"
                                : "");
    }
}

static void check_lines(const Checking *checking, const Draft *draft, GArray *checks)
{
    g_autoptr(GArray) excess = g_array_copy(checking->last_lines);
    lines_add_all(excess, draft->lines, -1);
    for (guint i = 0; i < excess->len; i++) {
        const Line *line = &g_array_index(excess, Line, i);
        if (line->quantity == 0 && line->amount == 0)
            continue;
        g_autofree char *quantity =
            line_is_amount(line)
                ? g_strdup("")
                : g_strdup_printf(
                      "%s %s, and ",
                      decimal_format(line->quantity, line->meter->steps_per_unit, 0).text,
                      line->meter->unit);
        checks_flaw(checks, "document", subject_of(checking)->number,
                    "%s on %s is off by %s%s %s, compared with what the evidence and prices give",
                    line_name(line), line->sku, quantity,
                    money_format(&checking->currency, line->amount).text, checking->currency.code);
    }
}

static void check_document(Checking *checking, GArray *checks)
{
    Document stated = *subject_of(checking);
    g_autoptr(GArray) earlier = g_array_copy(checking->documents);
    g_array_set_size(earlier, earlier->len - 1);
    rating_finish(&checking->rating,
                  (MonthTerms){&checking->currency, checking->contract, checking->adjustments});
    Billed billed = {earlier, checking->earlier_lines,
                     checking->void_note.number ? &checking->void_note : NULL};
    g_auto(Draft) draft = document_is_void_note(&stated)
                              ? draft_void_note(billed, stated.evidence)
                              : draft_document(&stated, &checking->rating, billed);
    check_lines(checking, &draft, checks);
    const Document *due = &draft.document;
    const Currency *currency = &checking->currency;
    bool agrees = draft.state == DRAFT_READY && due->subtotal == stated.subtotal &&
                  due->tax == stated.tax && due->total == stated.total &&
                  due->tax_terms.millionths == stated.tax_terms.millionths &&
                  due->tax_terms.is_included == stated.tax_terms.is_included &&
                  text_equal(due->kind, stated.kind);
    checks_add(checks, "total", agrees, stated.number,
               "%s for %s: %s %s is stated, and %s worked out again", stated.tenant, stated.period,
               money_format(currency, stated.total).text, currency->code,
               money_format(currency, due->total).text);
}

#define RESTATED_MEANING                                                                           \
    ". Restated usage is billed on the operator's word: its signed records are left out, because " \
    "they could reveal others' usage"

void proof_check(gzFile file, char **fingerprints, GArray *checks)
{
    g_auto(Checking) checking = {{.input = file},
                                 json_array(),
                                 .documents = g_array_new(false, true, sizeof(Document)),
                                 .prices = g_array_new(false, true, sizeof(Price)),
                                 .contract = NO_CONTRACT,
                                 .classes = g_hash_table_new(g_str_hash, g_str_equal),
                                 .labels = g_hash_table_new(g_str_hash, g_str_equal),
                                 .tenant_labels = "",
                                 .refunds = refunds_new(),
                                 .adjustments = g_array_new(false, true, sizeof(Adjustment)),
                                 .earlier_lines = g_array_new(false, true, sizeof(Line)),
                                 .last_lines = g_array_new(false, true, sizeof(Line)),
                                 .evidence = proof_evidence_new()};
    g_autoptr(GError) error = NULL;
    if (!read_all(&checking, &error)) {
        g_autofree char *item = g_strdup_printf("line %" PRId64, checking.lines.number);
        checks_flaw(checks, PART, item, "%s", g_strdelimit(error->message, "\t", ' '));
        return;
    }
    check_keys(checking.evidence.keys, fingerprints, checks);
    if (gpu_shares_check(&checking.evidence.shares, &error))
        checks_add(checks, "evidence", true, checking.evidence.simulated ? "simulated" : "",
                   "signed by agents: %" PRId64 " batches; by the server: %" PRId64
                   "; restated by the server: %" PRId64 " figure%s%s",
                   checking.evidence.by_agents, checking.evidence.by_server, checking.restated,
                   plural(checking.restated), checking.restated ? RESTATED_MEANING : "");
    else
        checks_flaw(checks, "evidence", "", "%s", error->message);
    check_document(&checking, checks);
}
