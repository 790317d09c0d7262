#include "platform/kernel/loading_call.h"

#include "platform/db/dry_run.h"
#include "platform/kernel/call.h"

const Column loading_columns[] = {
    {"new", COLUMN_COUNT},     {"already_known", COLUMN_COUNT}, {"changed", COLUMN_COUNT},
    {"no_gpus", COLUMN_COUNT}, {"conflicts", COLUMN_COUNT},     {"new_tenants", COLUMN_COUNT},
    {"timezone", COLUMN_TEXT}, {"change_id", COLUMN_COUNT},     {0},
};

static ShortText counted(int64_t count)
{
    return decimal_group(decimal_format(count, 1, 0));
}

void loading_append_new_tenants(GString *line, const NewTenants *created)
{
    g_string_append_printf(line, "; %s new tenant%s", counted(created->count).text,
                           plural(created->count));
    int64_t named = MIN(created->count, NEW_TENANTS_NAMED_MAX);
    for (int64_t i = 0; i < named; i++)
        g_string_append_printf(line, "%s%s", i ? ", " : " (", created->ids[i]);
    if (created->count > named)
        g_string_append_printf(line, " and %s more", counted(created->count - named).text);
    g_string_append_c(line, ')');
}

static void say_summary(Call *call, const Import *import)
{
    const ImportSummary *summary = &import->summary;
    g_autoptr(GString) line = g_string_new(NULL);
    g_string_printf(line, "%s: %s new, %s already known", call->file.name,
                    counted(summary->fresh).text, counted(summary->known).text);
    if (summary->changed > 0)
        g_string_append_printf(line, ", %s changed", counted(summary->changed).text);
    if (summary->without_gpus > 0)
        g_string_append_printf(line, ", %s with no GPUs", counted(summary->without_gpus).text);
    if (summary->new_tenants.count > 0)
        loading_append_new_tenants(line, &summary->new_tenants);
    if (import->sheet->traits.used_zone)
        g_string_append_printf(line, ". Times with no offset were read in %s",
                               zone_name(call->file.zone));
    call_say(call, "%s.", line->str);
}

static void say_labels_not_stored(Call *call, const Import *import)
{
    const TableTraits *traits = &import->sheet->traits;
    const Faults *left_out[] = {&traits->refused_labels, &traits->left_out_labels};
    for (size_t i = 0; i < G_N_ELEMENTS(left_out); i++)
        if (left_out[i]->count > 0)
            call_warn(call, "Cells that cannot be labels, and were left out: %s.%s",
                      counted(left_out[i]->count).text, left_out[i]->shown->str);
    if (import->summary.other_labels > 0)
        call_warn(call,
                  "Known jobs that have other labels in this file: %s. Give %s to store those.",
                  counted(import->summary.other_labels).text, import->amend_label.text);
}

static void say_unread_columns(Call *call, const Sheet *sheet)
{
    const char *unread = sheet->traits.ignored_columns->str;
    if (!*unread)
        return;
    call_warn(call, "These columns were not read: %s.", unread);
    if (sheet->kind == TABLE_JOBS &&
        g_regex_match_simple("(?<![a-z])(ram|mem|v?cpu|core|disk|storage)|内存|存储|核数", unread,
                             G_REGEX_CASELESS, 0))
        call_say(call, "To meter cores, RAM or storage, name the column `cpus`, `ram_gib` or "
                       "`storage_gib`, and give sizes in GiB.");
    if (table_kind_is_usage(sheet->kind) || sheet->kind == TABLE_TENANTS)
        call_say(call,
                 "To keep a column as a label, name it `label.NAME`, as in `label.department`.");
}

static void report(Call *call, const Import *import)
{
    const ImportSummary *summary = &import->summary;
    say_summary(call, import);
    const Sheet *sheet = import->sheet;
    if (sheet->job_steps > 0 && sheet->values->len == 0 && sheet->without_gpus == 0)
        call_warn(call,
                  "The file has only job steps, whose JobID has a dot. Steps are skipped, "
                  "because they repeat their job's GPUs. Run sacct with -X to list the jobs.");
    else if (sheet->values->len == 0 && sheet->without_gpus == 0)
        call_warn(call, "The file has a header and no rows, so nothing was stored.");
    say_unread_columns(call, sheet);
    if (sheet->traits.long_ids > 0 && sheet->traits.padded_ids == sheet->traits.long_ids)
        call_warn(call,
                  "Every long id has only zeros after its 15th digit, as it would if a "
                  "spreadsheet had dropped the rest. If so, these rows are billed again beside "
                  "those of the original file; take this import back with `changes undo`.");
    if (sheet->traits.can_be_forged)
        call_warn(
            call,
            "The file has a column of free text, such as JobName, in which a user could forge "
            "the rows of other jobs. Leave such columns out of files that you bill from.");
    say_labels_not_stored(call, import);
    const Faults *remarks = &sheet->remarks;
    if (remarks->count > 0)
        call_warn(call, "Please check %s row%s:%s", counted(remarks->count).text,
                  plural(remarks->count), remarks->shown->str);
    if (summary->without_resources > 0)
        call_warn(call,
                  "Left out the cores, RAM or storage of %s job%s that an earlier import had "
                  "without them. Give %s to add them.",
                  counted(summary->without_resources).text, plural(summary->without_resources),
                  import->amend_label.text);
    if (summary->open > 0)
        call_say(call,
                 "Still running: %s job%s. A job with no end is billed until a later import gives "
                 "its end.",
                 counted(summary->open).text, plural(summary->open));
    if (summary->reaching_back > 0)
        call_say(call,
                 "%s row%s may change a month that is invoiced. Run `reconcile` to issue "
                 "any correction.",
                 counted(summary->reaching_back).text, plural(summary->reaching_back));
    call->needs_person = summary->conflicts > 0;
    if (call->needs_person)
        call_say(call, "Left out %s row%s whose id is already stored with other content:%s",
                 counted(summary->conflicts).text, plural(summary->conflicts),
                 import->conflicts.shown->str);
    loading_say_miscounted(call, summary->miscounted);
    loading_say_quarantined(call, summary->quarantined);
    if (remarks->count > 0 || summary->reaching_back > 0)
        loading_say_change(call, summary);
    loading_give_row(call, summary);
}

void loading_give_row(Call *call, const ImportSummary *summary)
{
    call_cells(call, COUNT_CELL(summary->fresh), COUNT_CELL(summary->known),
               COUNT_CELL(summary->changed), COUNT_CELL(summary->without_gpus),
               COUNT_CELL(summary->conflicts), COUNT_CELL(summary->new_tenants.count),
               TEXT_CELL(zone_name(call->file.zone)),
               summary->change_id ? COUNT_CELL(summary->change_id) : NO_CELL);
}

void loading_say_change(Call *call, const ImportSummary *summary)
{
    if (summary->change_id && !change_must_wait(call->context) &&
        !store_is_dry_run(call->context->store))
        call_say(call, "If this was a mistake, `changes undo %s` takes it back.",
                 decimal_format(summary->change_id, 1, 0).text);
}

typedef struct {
    Call *call;
    LoadWarning warn;
    const NewTenants *created;
} Warning;

static bool run_warning(void *data, GError **error G_GNUC_UNUSED)
{
    const Warning *warning = data;
    warning->warn(warning->call, warning->created);
    return true;
}

void loading_warn(Call *call, LoadWarning warn, const NewTenants *created)
{
    IGNORE_RESULT(
        store_read(call->context->store, run_warning, &(Warning){call, warn, created}, NULL));
}

bool loading_run(Call *call, const Loader *loader, GError **error)
{
    g_auto(Sheet) sheet = {.file = &call->file,
                           .settings = &call->context->settings,
                           .now_ms = call->now_ms,
                           .progress = call->progress,
                           .cluster = call_text(call, "cluster"),
                           .feeds = loader->feeds,
                           .reader = loader->reader};
    Import import = {.context = call->context,
                     .sheet = &sheet,
                     .amend = call_is_on(call, "amend"),
                     .amend_label = call_label(call, "amend"),
                     .conflicts = FAULTS_OF(call->file.name)};
    bool stored = loader->read(&sheet, error) && loader->store(&import, error);
    call->follow_up.imported_change = import.summary.change_id;
    bool has_changed = stored && import.summary.fresh + import.summary.changed > 0;
    /* The file is stored by now, so a failure to remark or to warn is no failure of the call. */
    if (has_changed && loader->remark)
        IGNORE_RESULT(store_read(call->context->store, loader->remark, &import, NULL));
    if (stored)
        report(call, &import);
    faults_clear(&import.conflicts);
    if (has_changed && loader->warn)
        loading_warn(call, loader->warn, &import.summary.new_tenants);
    return stored;
}

void loading_say_miscounted(Call *call, int64_t requests)
{
    if (requests > 0)
        call_warn(call,
                  "Stored %s request%s whose token counts do not add up, or could not all be read. "
                  "See `gpumeter events list --problems`.",
                  counted(requests).text, plural(requests));
}

void loading_say_quarantined(Call *call, int64_t records)
{
    call->needs_person |= records > 0;
    if (records > 0)
        call_say(call,
                 "Quarantined %s record%s: stored but not billed, because records this old can no "
                 "longer be checked for duplicates. See `gpumeter late-data list`.",
                 counted(records).text, plural(records));
}
