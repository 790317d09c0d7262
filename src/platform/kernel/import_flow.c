#include "platform/kernel/import_flow.h"

#include "platform/kernel/stale_edit_flow.h"

typedef struct {
    Import *import;
    StoreWork work;
} Importing;

static bool store_and_summarize(void *data, GError **error)
{
    Import *import = ((Importing *)data)->import;
    ImportSummary *summary = &import->summary;
    if (!((Importing *)data)->work(import, error))
        return false;
    const EditBasis *basis = import->context->basis;
    if (basis && basis->only_adds && summary->known + summary->changed > 0)
        return fail(error, ERROR_CONFLICT,
                    "this exists already, and was left as it is; change it in its list instead");
    if (summary->fresh + summary->changed == 0)
        return true;
    if (!faults_none(&import->sheet->traits.refused_labels, ERROR_INPUT, error))
        return false;
    summary->change_id = import->context->change->id;
    const InputFile *file = import->sheet->file;
    change_summarize(import->context, "change.file", "file",
                     *file->title.text ? file->title.text : file->name, "new",
                     decimal_format(summary->fresh, 1, 0).text, "changed",
                     decimal_format(summary->changed, 1, 0).text);
    if (change_must_wait(import->context))
        summary->reaching_back = 0;
    return change_apply_guard(import->context, error);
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
