#include "platform/kernel/import_flow.h"
#include "platform/kernel/changes_sql.h"

typedef struct {
    Import *import;
    StoreWork work;
} Importing;

/* 0 if no waiting change has the same rows as the one that is being stored. */
static int64_t find_repeated(const Context *context)
{
    g_autoptr(GArray) waiting = store_list_waiting_changes(context->store);
    for (guint i = 0; i < waiting->len; i++)
        if (g_array_index(waiting, Change, i).digest == context->change->digest)
            return g_array_index(waiting, Change, i).id;
    return 0;
}

/* A repeat fails, so that its rows are rolled back. */
static bool apply_guard(Import *import, ChangeGuard *guard, GError **error)
{
    guard->repeated_id = find_repeated(import->context);
    if (guard->repeated_id)
        return fail(error, ERROR_CONFLICT, "the same rows wait for approval");
    guard->conclude(import->context, guard->data);
    if (guard->makes_wait)
        import->summary.reaching_back = 0;
    return true;
}

static bool store_and_summarize(void *data, GError **error)
{
    Import *import = ((Importing *)data)->import;
    ImportSummary *summary = &import->summary;
    if (!((Importing *)data)->work(import, error))
        return false;
    if (summary->fresh + summary->changed == 0)
        return true;
    if (!faults_none(&import->sheet->traits.refused_labels, ERROR_INPUT, error))
        return false;
    summary->change_id = import->context->change->id;
    change_summarize(import->context, "change.file", "file", import->sheet->file->name, "new",
                     decimal_format(summary->fresh, 1, 0).text, "changed",
                     decimal_format(summary->changed, 1, 0).text);
    return !import->context->guard || apply_guard(import, import->context->guard, error);
}

bool import_write(Import *import, const char *kind, StoreWork work, GError **error)
{
    const ChangeGuard *guard = import->context->guard;
    if (change_write(import->context, kind, store_and_summarize, &(Importing){import, work}, error))
        return true;
    if (!guard || !guard->repeated_id)
        return false;
    g_clear_error(error);
    ImportSummary *summary = &import->summary;
    *summary = (ImportSummary){.known = summary->known + summary->fresh + summary->changed};
    return true;
}
