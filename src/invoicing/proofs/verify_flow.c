#include "invoicing/proofs/verify_flow.h"

#include <inttypes.h>

#include "accounts/receivables/documents_sql.h"
#include "accounts/receivables/postings.h"
#include "accounts/receivables/wallets_sql.h"
#include "invoicing/proofs/verify_labels_flow.h"
#include "invoicing/proofs/verify_terms_flow.h"
#include "metering/evidence/checkpoints_flow.h"
#include "metering/evidence/quarantine_flow.h"
#include "metering/evidence/verify_evidence_flow.h"
#include "model/check.h"
#include "model/words.h"
#include "platform/kernel/chains_sql.h"
#include "platform/kernel/credentials_sql.h"
#include "platform/tenants/currency_flow.h"

/* Walks one chain. After a flaw it accepts an entry that follows from either the stored hash or the
 * recomputed one, so that one changed entry is reported once. */
typedef struct {
    const char *name;
    GArray *checks;
    ChainHead by_stored, by_content;
} Chain;

typedef void (*Link)(ChainHead *head, const void *entry);

static void link_audit(ChainHead *head, const void *entry)
{
    AuditEntry copy = *(const AuditEntry *)entry;
    chain_link_audit(head, &copy);
}

static void link_ledger(ChainHead *head, const void *entry)
{
    LedgerEntry copy = *(const LedgerEntry *)entry;
    chain_link_ledger(head, &copy);
}

static bool has_hash(const ChainHead *head, Digest hash)
{
    return blob_equal(BLOB_OF(head->hash), BLOB_OF(hash));
}

static void flag_entries(const Chain *chain, int64_t first, int64_t last, const char *flaw)
{
    g_autofree char *item = first == last
                                ? g_strdup_printf("entry %" PRId64, first)
                                : g_strdup_printf("entries %" PRId64 " to %" PRId64, first, last);
    checks_flaw(chain->checks, chain->name, item, "%s", flaw);
}

static void follow(Chain *chain, Link link, const void *entry, int64_t position, Digest hash)
{
    int64_t expected = chain->by_stored.length + 1;
    link(&chain->by_stored, entry);
    link(&chain->by_content, entry);
    if (position > expected)
        flag_entries(chain, expected, position - 1, "missing");
    else if (!has_hash(&chain->by_stored, hash) && !has_hash(&chain->by_content, hash))
        flag_entries(chain, position, position, "changed: it does not match its hash");
    chain->by_content = chain->by_stored;
    chain->by_stored.hash = hash;
    chain->by_stored.length = chain->by_content.length = CLAMP(position, 0, INT64_MAX - 1);
}

static void check_head(Context *context, const Chain *chain)
{
    ChainHead head = store_get_chain_head(context->store, chain->name);
    int64_t length = chain->by_stored.length;
    if ((head.length != 0 || length != 0) && !chain_is_signed(&head, &context->signer.public_key))
        checks_flaw(chain->checks, chain->name, "head", "the server has not signed it");
    else if (head.length > length)
        flag_entries(chain, length + 1, head.length, "missing");
    else if (head.length < length)
        flag_entries(chain, head.length + 1, length, "added: past the signed head");
    else if (!has_hash(&chain->by_stored, head.hash) && !has_hash(&chain->by_content, head.hash))
        checks_flaw(chain->checks, chain->name, "head",
                    "the entries were rewritten: their last hash is not the signed one");
    if (checks_count_flaws(chain->checks, chain->name) == 0)
        checks_add(chain->checks, chain->name, true, "",
                   "%" PRId64 " entries, up to the signed hash %s", length,
                   digest_format(head.hash).text);
}

/* What the audit log and the ledger say about one document or wallet transaction. */
typedef struct {
    char *digest;
    Wide balance, receivable;
    bool is_posted;
} Mention;

typedef struct {
    Context *context;
    GArray *checks;
    Chain chain;
    GHashTable *documents; /* of Mention, by number */
    GHashTable *keys;      /* nodes, by public key */
    AuditedEvidence audited;
    AuditedTerms *terms;
    int64_t document_count, transaction_count;
} Books;

static void mention_free(gpointer mention)
{
    g_free(((Mention *)mention)->digest);
    g_free(mention);
}

static Mention *mention_of(Books *books, const char *number)
{
    if (!g_hash_table_contains(books->documents, number))
        g_hash_table_insert(books->documents, g_strdup(number), g_new0(Mention, 1));
    return g_hash_table_lookup(books->documents, number);
}

static int64_t number_in(const json_t *arguments, const char *name)
{
    return g_ascii_strtoll(words_argument(arguments, name), NULL, 10);
}

static void remember_checkpoint(AuditedEvidence *audited, const json_t *arguments)
{
    StatedCheckpoint *checkpoint = g_new(StatedCheckpoint, 1);
    checkpoint->count = number_in(arguments, "count");
    g_strlcpy(checkpoint->digest.text, words_argument(arguments, "digest"),
              sizeof checkpoint->digest.text);
    g_hash_table_insert(audited->checkpoints,
                        g_memdup2(&(int64_t){number_in(arguments, "round")}, sizeof(int64_t)),
                        checkpoint);
}

static void remember_expiry(AuditedEvidence *audited, const json_t *arguments)
{
    audited->expired_batches += CLAMP(number_in(arguments, "count"), 0, INT64_C(1) << 48);
    audited->last_expired_epoch = number_in(arguments, "round");
    audited->totals_until_ms = number_in(arguments, "until");
}

static bool take_audit_entry(const AuditEntry *entry, void *data)
{
    Books *books = data;
    follow(&books->chain, link_audit, entry, entry->position, entry->hash);
    json_auto_t *arguments = json_loads(entry->arguments, 0, NULL);
    audited_terms_add(books->terms, entry->code, arguments);
    if (text_equal(entry->code, CHECKPOINT_CODE))
        remember_checkpoint(&books->audited, arguments);
    if (text_equal(entry->code, EXPIRY_CODE))
        remember_expiry(&books->audited, arguments);
    if (text_equal(entry->code, "node.added"))
        g_hash_table_insert(books->keys, g_strdup(words_argument(arguments, "key")),
                            g_strdup(words_argument(arguments, "node")));
    if (text_equal(entry->code, "document.issued") || text_equal(entry->code, "money.moved")) {
        Mention *mention = mention_of(books, words_argument(arguments, "number"));
        g_free(mention->digest);
        mention->digest = g_strdup(words_argument(arguments, "digest"));
    }
    return true;
}

static bool take_ledger_entry(const LedgerEntry *entry, void *data)
{
    Books *books = data;
    follow(&books->chain, link_ledger, entry, entry->position, entry->hash);
    Mention *mention = mention_of(books, entry->document);
    mention->is_posted = true;
    mention->balance += entry->amount;
    mention->receivable += text_equal(entry->account, ACCOUNT_RECEIVABLE) ? entry->amount : 0;
    return true;
}

/* A damaged document may name no currency, and then its amounts have no known decimal places. */
static ShortText describe_amount(const char *currency_code, Wide amount)
{
    Currency currency;
    if (currency_find(currency_code, &currency, NULL))
        return money_for_people(&currency, money_format(&currency, amount));
    ShortText text = decimal_format(amount, 1, 0);
    g_strlcat(text.text, " minor units", sizeof text.text);
    return text;
}

static void check_mention(Books *books, const char *name, Digest digest, int64_t receivable,
                          const char *currency_code)
{
    const Mention *mention = mention_of(books, name);
    ShortText number = text_excerpt(name);
    if (!mention->digest)
        checks_flaw(books->checks, "documents", number.text, "the audit log has no entry for it");
    else if (!text_equal(mention->digest, digest_format(digest).text))
        checks_flaw(books->checks, "documents", number.text, "changed since it was issued");
    if (mention->balance != 0)
        checks_flaw(books->checks, CHAIN_LEDGER, number.text,
                    "its entries are out of balance by %s",
                    describe_amount(currency_code, mention->balance).text);
    else if (!mention->is_posted || mention->receivable != receivable)
        checks_flaw(books->checks, CHAIN_LEDGER, number.text, "%s is posted, and its total is %s",
                    describe_amount(currency_code, mention->receivable).text,
                    describe_amount(currency_code, receivable).text);
    g_hash_table_remove(books->documents, name);
}

static bool check_document(const Document *document, void *data)
{
    Books *books = data;
    if (!document_is_issued(document))
        return true;
    books->document_count++;
    store_forget_text(books->context->store);
    g_autoptr(GArray) lines = store_list_lines(books->context->store, document);
    check_mention(books, document->number, chain_document_digest(document, lines), document->total,
                  document->currency);
    return true;
}

static bool check_transaction(const WalletTransaction *transaction, void *data)
{
    Books *books = data;
    books->transaction_count++;
    check_mention(books, wallet_transaction_number(transaction).text,
                  chain_transaction_digest(transaction),
                  *transaction->document ? -MAX(transaction->amount, -INT64_MAX) : 0,
                  tenant_currency(books->context, transaction->tenant)->code);
    return true;
}

static void flag_missing_document(gpointer number, gpointer mention G_GNUC_UNUSED, gpointer checks)
{
    checks_flaw(checks, "documents", text_excerpt(number).text,
                "the ledger or the audit log names it, and it is missing");
}

static void check_keys(const Books *books)
{
    const PublicKey *own = &books->context->signer.public_key;
    g_autoptr(GArray) keys = store_list_signing_keys(books->context->store, NULL);
    for (guint i = 0; i < keys->len; i++) {
        const SigningKey *key = &g_array_index(keys, SigningKey, i);
        ShortText hex = public_key_format(&key->public_key);
        const char *node = text_equal(hex.text, public_key_format(own).text)
                               ? SERVER_NODE
                               : g_hash_table_lookup(books->keys, hex.text);
        if (g_strcmp0(node, key->node) != 0 || key->key_id != public_key_id(&key->public_key))
            checks_flaw(books->checks, "keys", text_excerpt(key->node).text,
                        "the audit log does not record the signing key %s for this node", hex.text);
    }
    if (checks_count_flaws(books->checks, "keys") == 0)
        checks_add(books->checks, "keys", true, "",
                   "%u signing key%s; the server's fingerprint is %s", keys->len, plural(keys->len),
                   public_key_fingerprint(own).text);
}

void verify_store(Context *context, GArray *checks)
{
    g_autoptr(GHashTable) documents =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, mention_free);
    g_autoptr(GHashTable) keys = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    g_autoptr(GHashTable) checkpoints =
        g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, g_free);
    g_autoptr(AuditedTerms) terms = audited_terms_new();
    Books books = {context, checks, {CHAIN_AUDIT, checks}, documents, keys, {checkpoints}, terms};
    store_visit_audit(context->store, INT64_MIN, false, take_audit_entry, &books);
    if (books.chain.by_stored.length == 0)
        checks_flaw(checks, CHAIN_AUDIT, "", "it is empty");
    check_head(context, &books.chain);

    books.chain = (Chain){CHAIN_LEDGER, checks};
    store_visit_ledger(context->store, INT64_MIN, take_ledger_entry, &books);
    store_visit_documents(context->store, check_document, &books);
    store_visit_wallet_transactions(context->store, INT64_MIN, check_transaction, &books);
    check_head(context, &books.chain);
    g_hash_table_foreach(documents, flag_missing_document, checks);
    if (checks_count_flaws(checks, "documents") == 0)
        checks_add(checks, "documents", true, "",
                   "%" PRId64 " document%s as issued, and %" PRId64 " wallet transaction%s",
                   books.document_count, plural(books.document_count), books.transaction_count,
                   plural(books.transaction_count));

    verify_terms(context, terms, checks);
    check_keys(&books);
    verify_evidence(context->store, &books.audited, checks);
    verify_tenant_labels(context->store, checks);
}
