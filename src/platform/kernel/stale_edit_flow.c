#include "platform/kernel/stale_edit_flow.h"

#include "model/words.h"
#include "platform/kernel/audit_subjects.h"
#include "platform/kernel/chains_sql.h"

void edit_basis_clear(EditBasis *basis)
{
    g_clear_pointer(&basis->unseen, g_hash_table_unref);
    g_clear_pointer(&basis->created, g_hash_table_unref);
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

static void start_transaction(Context *context)
{
    EditBasis *basis = context->basis;
    edit_basis_clear(basis);
    basis->unseen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    basis->created = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    if (basis->position)
        store_visit_audit(context->store, basis->position, false, note_unseen, context);
}

/* Takes the position of the entry that outdates the page, or 0 if there is no such entry. */
static bool refuse_as_stale(Context *context, int64_t position, GError **error)
{
    AuditEntry other;
    if (!context->basis->may_read_audit || !store_get_audit_entry(context->store, position, &other))
        return fail(
            error, ERROR_CONFLICT,
            "Nothing was stored, because your page is out of date. Load it again, and retry.");
    json_auto_t *arguments = json_loads(other.arguments, 0, NULL);
    const char *reason = words_argument(arguments, "reason");
    ShortText time = instant_format(other.time_ms, context->settings.zone);
    g_autofree char *what =
        words_render_in(english, other.code, other.arguments, &context->settings.store_currency);
    if (!*reason)
        return fail(error, ERROR_CONFLICT,
                    "Nothing was stored, because your page is out of date: at %s, %s %s.",
                    time.text, other.actor, what);
    return fail(error, ERROR_CONFLICT,
                "Nothing was stored, because your page is out of date: at %s, %s %s, with the "
                "reason \"%s\".",
                time.text, other.actor, what, reason);
}

static bool check_is_current(Context *context, const char *code, const json_t *arguments,
                             GError **error)
{
    g_autoptr(GPtrArray) subjects = audit_subjects(code, arguments, SUBJECT_RELIED_ON);
    int64_t latest = 0;
    for (guint i = 0; i < subjects->len; i++) {
        const int64_t *position = g_hash_table_lookup(context->basis->unseen, subjects->pdata[i]);
        latest = position ? MAX(latest, *position) : latest;
    }
    return !latest || refuse_as_stale(context, latest, error);
}

static bool check_is_new(GHashTable *created, const char *code, const json_t *arguments,
                         GError **error)
{
    g_autoptr(GPtrArray) added = audit_subjects(code, arguments, SUBJECT_CREATED),
                         replaced = audit_subjects(code, arguments, SUBJECT_REPLACED);
    for (guint i = 0; i < added->len; i++)
        g_hash_table_add(created, g_strdup(added->pdata[i]));
    for (guint i = 0; i < replaced->len; i++) {
        g_autofree char *name = audit_subject_name(replaced->pdata[i]);
        if (!g_hash_table_contains(created, replaced->pdata[i]))
            return fail(
                error, ERROR_CONFLICT,
                "\"%s\" exists already, and was left as it is; edit it, or choose another name",
                name);
    }
    return true;
}

void stale_edit_check(Context *context, const ChainHead *before, const AuditEntry *entry)
{
    EditBasis *basis = context->basis;
    if (!basis->unseen || digest_id(before->hash) != basis->own_hash)
        start_transaction(context);
    basis->own_hash = digest_id(entry->hash);
    json_auto_t *arguments = json_loads(entry->arguments, 0, NULL);
    g_autoptr(GError) refusal = NULL;
    /* The log is shorter than the page knew it only if a backup has been restored. */
    if (!((basis->position <= before->length || refuse_as_stale(context, 0, &refusal)) &&
          (!basis->only_adds || check_is_new(basis->created, entry->code, arguments, &refusal)) &&
          check_is_current(context, entry->code, arguments, &refusal)))
        store_abort_with(context->store, refusal);
}
