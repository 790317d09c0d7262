#include "ops/loading.h"

const Column loading_columns[] = {
    {"new", COLUMN_COUNT},       {"already_known", COLUMN_COUNT},
    {"changed", COLUMN_COUNT},   {"no_gpus", COLUMN_COUNT},
    {"conflicts", COLUMN_COUNT}, {"new_tenants", COLUMN_COUNT},
    {"timezone", COLUMN_TEXT},   {0},
};

static ShortText counted(int64_t count)
{
    return decimal_group(decimal_format(count, 1, 0));
}

static void say_summary(Call *call, const Loader *loader, const ImportSummary *summary)
{
    g_autoptr(GString) line = g_string_new(NULL);
    g_string_printf(line, "%s: %s new, %s already known", call->file.name,
                    counted(summary->fresh).text, counted(summary->known).text);
    if (summary->changed > 0)
        g_string_append_printf(line, ", %s changed", counted(summary->changed).text);
    if (loader->has_gpus)
        g_string_append_printf(line, ", %s with no GPUs", counted(summary->without_gpus).text);
    if (summary->new_tenants > 0)
        g_string_append_printf(line, "; %s new tenant%s", counted(summary->new_tenants).text,
                               plural(summary->new_tenants));
    if (loader->has_times)
        g_string_append_printf(line, ". Times with no offset were read in %s",
                               zone_name(call->file.zone));
    call_say(call, "%s.", line->str);
}

static void report(Call *call, const Loader *loader, const Import *import)
{
    const ImportSummary *summary = &import->summary;
    say_summary(call, loader, summary);
    if (import->sheet->ignored_columns->len > 0)
        call_say(call, "Columns that were not read: %s.", import->sheet->ignored_columns->str);
    if (summary->reaching_back > 0)
        call_say(call,
                 "%s row%s may change a month that is invoiced. Close it again to issue the "
                 "difference.",
                 counted(summary->reaching_back).text, plural(summary->reaching_back));
    call->needs_person = summary->conflicts > 0;
    if (call->needs_person)
        call_say(call, "Left out, in conflict with what is stored: %s row%s.%s",
                 counted(summary->conflicts).text, plural(summary->conflicts),
                 import->conflicts.shown->str);
    call_cells(call, COUNT_CELL(summary->fresh), COUNT_CELL(summary->known),
               COUNT_CELL(summary->changed), COUNT_CELL(summary->without_gpus),
               COUNT_CELL(summary->conflicts), COUNT_CELL(summary->new_tenants),
               TEXT_CELL(zone_name(call->file.zone)));
}

bool load_file(Call *call, const Loader *loader, GError **error)
{
    g_auto(Sheet) sheet = {.file = &call->file,
                           .settings = &call->context->settings,
                           .now_ms = call->now_ms,
                           .progress = call->progress};
    const Argument *amend = call_argument(call, "amend");
    Import import = {.context = call->context,
                     .sheet = &sheet,
                     .amend = amend && amend->is_on,
                     .conflicts = FAULTS_OF(call->file.name)};
    bool stored = loader->read(&sheet, error) && loader->store(&import, error);
    if (stored)
        report(call, loader, &import);
    faults_clear(&import.conflicts);
    return stored;
}
