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

void chain_sign(ChainHead *head, const Signer *signer)
{
    /* The prefix differs from a batch's, so neither signature can pass for the other. */
    g_autoptr(GByteArray) message = g_byte_array_new();
    wire_put_bytes(message, "GMC\1", 4);
    wire_put_text(message, head->name);
    wire_put_fixed(message, head->length);
    wire_put_bytes(message, head->hash.bytes, sizeof head->hash.bytes);
    head->key_id = public_key_id(&signer->public_key);
    head->signature = signer_sign(signer, blob_of_array(message));
}
