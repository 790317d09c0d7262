#include "platform/kernel/audit_flow.h"

#include "model/words.h"
#include "platform/kernel/chains_sql.h"
#include "platform/kernel/stale_edit_flow.h"

static void add_to_digest(Change *change, const char *code, const char *const *names_and_values)
{
    g_autofree char *arguments = words_pack(names_and_values);
    g_autofree char *text =
        g_strconcat(decimal_format(change->digest, 1, 0).text, code, arguments, NULL);
    change->digest = digest_id(digest_of(NO_KEY, blob_of_text(text)));
}

void audit_add(Context *context, const char *code, const char *const *names_and_values)
{
    if (context->guard && context->change && !context->change->code)
        add_to_digest(context->change, code, names_and_values);
    g_autoptr(GPtrArray) pairs = g_ptr_array_new_null_terminated(0, NULL, true);
    for (; *names_and_values; names_and_values++)
        g_ptr_array_add(pairs, (char *)*names_and_values);
    if (context->reason) {
        g_ptr_array_add(pairs, "reason");
        g_ptr_array_add(pairs, (char *)context->reason);
    }
    if (context->editor) {
        g_ptr_array_add(pairs, EDITOR_ARGUMENT);
        g_ptr_array_add(pairs, (char *)context->editor);
    }
    g_autofree char *arguments = words_pack((const char *const *)pairs->pdata);
    AuditEntry entry = {
        .time_ms = context->now_ms, .actor = context->actor, .code = code, .arguments = arguments};
    ChainHead head = store_take_chain_head(context->store, CHAIN_AUDIT), before = head;
    chain_link_audit(&head, &entry);
    if (context->basis)
        stale_edit_check(context, &before, &entry);
    context->audit_entries++;
    store_add_audit_entry(context->store, &entry);
    chain_sign(&head, &context->signer);
    store_put_chain_head(context->store, &head);
}
