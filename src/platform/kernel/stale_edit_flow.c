#include "platform/kernel/stale_edit_flow.h"

#include "model/words.h"
#include "platform/kernel/audit_subjects.h"
#include "platform/kernel/chains_sql.h"

#define REFUSAL "Nothing was stored, because your page is out of date"

void edit_basis_clear(EditBasis *basis)
{
    g_clear_pointer(&basis->unseen, g_hash_table_unref);
}

static bool is_own(const Context *context, const AuditEntry *entry, const json_t *arguments)
{
    return text_equal(entry->actor, context->actor) &&
           text_equal(words_argument(arguments, EDITOR_ARGUMENT),
                      context->editor ? context->editor : "");
}

static bool note_unseen(const AuditEntry *entry, void *data)
{
    const Context *context = data;
    if (!audit_code_has_subjects(entry->code))
        return true;
    json_auto_t *arguments = json_loads(entry->arguments, 0, NULL);
    if (is_own(context, entry, arguments))
        return true;
    g_autoptr(GPtrArray) subjects = audit_subjects(entry->code, arguments, SUBJECT_CHANGED);
    for (guint i = 0; i < subjects->len; i++)
        g_hash_table_insert(context->basis->unseen, g_strdup(subjects->pdata[i]),
                            g_memdup2(&entry->position, sizeof entry->position));
    return true;
}

static void read_unseen(Context *context)
{
    EditBasis *basis = context->basis;
    edit_basis_clear(basis);
    basis->unseen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    store_visit_audit(context->store, basis->position, false, note_unseen, context);
}

/* The position of an unseen entry that changed what this one relies on, or 0. */
static int64_t find_conflict(const EditBasis *basis, const AuditEntry *entry)
{
    json_auto_t *arguments = json_loads(entry->arguments, 0, NULL);
    g_autoptr(GPtrArray) subjects = audit_subjects(entry->code, arguments, SUBJECT_RELIED_ON);
    int64_t latest = 0;
    for (guint i = 0; i < subjects->len; i++) {
        const int64_t *position = g_hash_table_lookup(basis->unseen, subjects->pdata[i]);
        latest = position ? MAX(latest, *position) : latest;
    }
    return latest;
}

static void describe_conflict(Context *context, int64_t position, GError **error)
{
    AuditEntry other;
    if (!context->basis->may_read_audit ||
        !store_get_audit_entry(context->store, position, &other)) {
        g_set_error(error, ERROR_DOMAIN, ERROR_CONFLICT, REFUSAL ". Load it again, and retry.");
        return;
    }
    json_auto_t *arguments = json_loads(other.arguments, 0, NULL);
    const char *reason = words_argument(arguments, "reason");
    g_autofree char *what =
        words_render_in(english, other.code, other.arguments, &context->settings.store_currency);
    g_set_error(error, ERROR_DOMAIN, ERROR_CONFLICT, REFUSAL ": at %s, %s %s%s%s%s.",
                instant_format(other.time_ms, context->settings.zone).text, other.actor, what,
                *reason ? ", with the reason \"" : "", reason, *reason ? "\"" : "");
}

void stale_edit_check(Context *context, const ChainHead *before, const AuditEntry *entry)
{
    EditBasis *basis = context->basis;
    if (!basis->unseen || digest_id(before->hash) != basis->own_hash)
        read_unseen(context);
    basis->own_hash = digest_id(entry->hash);
    /* The log is shorter than the page knew it only if a backup has been restored. */
    bool was_restored = basis->position > before->length;
    int64_t position = find_conflict(basis, entry);
    if (!position && !was_restored)
        return;
    g_autoptr(GError) refusal = NULL;
    describe_conflict(context, position, &refusal);
    store_abort_with(context->store, refusal);
}
