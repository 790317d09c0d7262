#include "record/chain.h"

static GByteArray *begin_entry(ChainHead *head, int64_t *position, int64_t time_ms)
{
    *position = ++head->length;
    GByteArray *content = g_byte_array_new();
    wire_put_bytes(content, head->hash.bytes, sizeof head->hash.bytes);
    wire_put_fixed(content, *position);
    wire_put_fixed(content, time_ms);
    return content;
}

void chain_link_ledger(ChainHead *head, LedgerEntry *entry)
{
    g_autoptr(GByteArray) content = begin_entry(head, &entry->position, entry->time_ms);
    wire_put_text(content, entry->document);
    wire_put_text(content, entry->tenant);
    wire_put_text(content, entry->account);
    wire_put_text(content, entry->currency);
    wire_put_fixed(content, entry->amount);
    head->hash = entry->hash = digest_of(NO_KEY, blob_of_array(content));
}

void chain_link_audit(ChainHead *head, AuditEntry *entry)
{
    g_autoptr(GByteArray) content = begin_entry(head, &entry->position, entry->time_ms);
    wire_put_text(content, entry->actor);
    wire_put_text(content, entry->code);
    wire_put_text(content, entry->arguments);
    head->hash = entry->hash = digest_of(NO_KEY, blob_of_array(content));
}

static GByteArray *content_of(const char *const *texts, size_t text_count, const int64_t *numbers,
                              size_t number_count)
{
    GByteArray *content = g_byte_array_new();
    for (size_t i = 0; i < text_count; i++)
        wire_put_text(content, texts[i]);
    for (size_t i = 0; i < number_count; i++)
        wire_put_fixed(content, numbers[i]);
    return content;
}

Digest chain_transaction_digest(const WalletTransaction *transaction)
{
    const char *const texts[] = {transaction->kind,     transaction->tenant, transaction->id,
                                 transaction->document, transaction->grant,  transaction->comment};
    const int64_t numbers[] = {transaction->position, transaction->amount, transaction->time_ms,
                               transaction->expires_ms};
    g_autoptr(GByteArray) content =
        content_of(texts, G_N_ELEMENTS(texts), numbers, G_N_ELEMENTS(numbers));
    if (transaction->starts_ms) /* The first release had no starts, and its digests must stay. */
        wire_put_fixed(content, transaction->starts_ms);
    return digest_of(NO_KEY, blob_of_array(content));
}

Digest chain_document_digest(const Document *document, const GArray *lines)
{
    const char *const texts[] = {document->number,      document->kind,     document->tenant,
                                 document->tenant_name, document->period,   document->timezone,
                                 document->currency,    document->corrects, document->causes,
                                 document->evidence,    document->details};
    const int64_t numbers[] = {document->revision,
                               document->epoch,
                               document->range.from_ms,
                               document->range.to_ms,
                               document->made_ms,
                               document->tax_terms.millionths,
                               document->tax_terms.is_included,
                               document->due_ms,
                               document->subtotal,
                               document->tax,
                               document->total};
    g_autoptr(GByteArray) content =
        content_of(texts, G_N_ELEMENTS(texts), numbers, G_N_ELEMENTS(numbers));
    for (guint i = 0; i < lines->len; i++) {
        const Line *line = &g_array_index(lines, Line, i);
        wire_put_text(content, line_key(line));
        wire_put_text(content, line->sku);
        wire_put_text(content, decimal_format(line->quantity, 1, 0).text);
        wire_put_fixed(content, line->price_nanos);
        wire_put_fixed(content, line->amount);
        wire_put_fixed(content, line->price_class);
        wire_put_fixed(content, line->above);
    }
    for (guint i = 0; i < lines->len; i++) {
        const char *labels = g_array_index(lines, Line, i).labels;
        if (text_is_empty(labels))
            continue;
        wire_put_fixed(content, i);
        wire_put_text(content, labels);
    }
    return digest_of(NO_KEY, blob_of_array(content));
}

/* The prefix differs from a batch's, so neither signature can pass for the other. */
static GByteArray *message_of(const ChainHead *head)
{
    GByteArray *message = g_byte_array_new();
    wire_put_bytes(message, "GMC\1", 4);
    wire_put_text(message, head->name);
    wire_put_fixed(message, head->length);
    wire_put_bytes(message, head->hash.bytes, sizeof head->hash.bytes);
    return message;
}

void chain_sign(ChainHead *head, const Signer *signer)
{
    g_autoptr(GByteArray) message = message_of(head);
    head->key_id = public_key_id(&signer->public_key);
    head->signature = signer_sign(signer, blob_of_array(message));
}

bool chain_is_signed(const ChainHead *head, const PublicKey *key)
{
    g_autoptr(GByteArray) message = message_of(head);
    return head->key_id == public_key_id(key) &&
           public_key_verifies(key, blob_of_array(message), &head->signature);
}
