#include <inttypes.h>

#include "metering/evidence/archiving_flow.h"
#include "platform/db/open.h"
#include "platform/kernel/call.h"
#include "server/admin/backup_flow.h"
#include "server/admin/move_flow.h"
#include "server/admin/rebuild_flow.h"

static bool rebuild(Call *call, GError **error)
{
    Rebuild result = {call_is_on(call, "force"), call_label(call, "force")};
    if (!rebuild_usage(call->context, &result, error))
        return false;
    call_say(call, "Rebuilt all usage from %" PRId64 " batch%s.", result.batches,
             result.batches == 1 ? "" : "es");
    call->needs_person = result.left_out > 0;
    if (call->needs_person)
        call_say(call, "Batches left out, because they do not verify: %" PRId64 ".",
                 result.left_out);
    return call_cells(call, COUNT_CELL(result.batches), COUNT_CELL(result.left_out));
}

const Operation rebuild_operation = {
    .command = "rebuild",
    .summary = "Compute all usage again from the stored evidence",
    .method = "POST",
    .route = "/api/v1/rebuilds",
    .roles = FOR_ADMINS,
    .store_use = STORE_CHANGED,
    .dry_run = DRY_RUN_ON_REQUEST,
    .parameters =
        (const Parameter[]){
            {"force", PARAMETER_SWITCH,
             "skip evidence that is missing or does not verify, instead of failing"},
            {0}},
    .columns = (const Column[]){{"batches", COLUMN_COUNT}, {"left_out", COLUMN_COUNT}, {0}},
    .shown = SHOWN_AS_MESSAGE,
    .handle = rebuild,
};

/* A request to the API can reach only the store's own folder of backups. The caller frees the path.
 */
static char *folder_of(const Call *call, GError **error)
{
    const char *folder = call_text(call, "folder");
    if (!call->caller)
        return g_strdup(folder);
    if (g_regex_match_simple("^[A-Za-z0-9][A-Za-z0-9_.-]{0,99}\\z", folder, 0, 0))
        return g_build_filename(store_folder(call->context->store), "backups", folder, NULL);
    g_set_error(error, ERROR_DOMAIN, ERROR_USAGE,
                "folder: \"%s\" is not a plain name; the API takes letters, digits, dots and "
                "dashes, and no path",
                text_excerpt(folder).text);
    return NULL;
}

static const Column folder_columns[] = {{"folder"}, {0}};

static bool backup(Call *call, GError **error)
{
    g_autofree char *folder = folder_of(call, error);
    g_autoptr(Context) opened = folder ? context_open(call->location, error) : NULL;
    int64_t left_out = 0;
    if (!opened || !backup_make(opened, folder, &left_out, error))
        return false;
    call->needs_person = left_out > 0;
    if (call->needs_person)
        call_say(call,
                 "Segments left out, because they are missing or changed: %" PRId64
                 ". `verify` names them. Keep the earlier backups that have them.",
                 left_out);
    call_say(call,
             "The backup is in %s. It contains the server's private signing key, so guard it as "
             "you do the store.",
             folder);
    g_autofree char *shown = g_filename_display_name(folder);
    return call_cells(call, TEXT_CELL(shown));
}

const Operation backup_operation = {
    .command = "backup",
    .summary = "Copy the store, its signing key and its archived evidence to a folder, even while "
               "a server runs",
    .method = "POST",
    .route = "/api/v1/backups",
    .roles = FOR_ADMINS,
    .store_use = STORE_UNOPENED,
    .parameters = (const Parameter[]){{"folder", PARAMETER_TEXT,
                                       "a new or empty folder for the backup; in the API, a name "
                                       "in the store's folder `backups`",
                                       .required = true, .positional = true},
                                      {0}},
    .columns = folder_columns,
    .shown = SHOWN_AS_MESSAGE,
    .handle = backup,
};

static bool restore(Call *call, GError **error)
{
    g_autofree char *folder = folder_of(call, error);
    if (!folder)
        return false;
    Restore work = {folder,
                    call->location,
                    call_is_on(call, "replace"),
                    call->actor,
                    call_text(call, "reason"),
                    call->now_ms,
                    call_is_on(call, "force"),
                    call_is_on(call, "up-to-date")};
    if (work.replace && work.is_up_to_date)
        return fail(error, ERROR_USAGE,
                    "`%s` is only for a new folder or database; leave it out, since the store that "
                    "is replaced shows what has happened",
                    call_label(call, "up-to-date").text);
    bool restored = backup_restore(&work, error);
    g_autofree char *replaced = work.replaced, *losses = work.losses;
    if (!restored)
        return false;
    g_autofree char *location = store_location_shown(call->location);
    call->needs_person = !work.verifies;
    call_say(call, "The backup %s, and is restored to %s.",
             work.verifies ? "verifies" : "does not verify", location);
    if (store_is_remote(call->location))
        call_say(call, LOCAL_SEGMENTS_ADVICE);
    if (replaced)
        call_say(call, "The store that was replaced is kept in %s.", replaced);
    if (losses)
        call_say(call,
                 "Agents will send the batches in their spools again. `findings list` has this "
                 "finding: %s.",
                 losses);
    g_autofree char *shown = g_filename_display_name(folder);
    return call_cells(call, TEXT_CELL(shown));
}

static const Parameter restore_parameters[] = {
    {"folder", PARAMETER_TEXT, "the folder that `backup` wrote", .required = true,
     .positional = true},
    {"replace", PARAMETER_SWITCH, "replace an existing store, and keep a copy of it"},
    {"force", PARAMETER_SWITCH,
     "restore even if the backup does not verify, as when a segment file was lost"},
    {"up-to-date", PARAMETER_SWITCH,
     "for a planned move: nothing has happened since the backup, so numbers and scheduled billing "
     "go on as they were"},
    OPTIONAL_REASON,
    {0},
};

const Operation restore_operation = {
    .command = "restore",
    .has_no_page = true,
    .summary = "Verify a backup, and restore the store from it",
    .method = "POST",
    .route = "/api/v1/restorations",
    .roles = FOR_ADMINS,
    .store_use = STORE_UNOPENED,
    .parameters = restore_parameters,
    .columns = folder_columns,
    .shown = SHOWN_AS_MESSAGE,
    .handle = restore,
};

static bool migrate(Call *call, GError **error)
{
    g_autoptr(Context) moved = move_to_postgres(call->context, call_text(call, "to"), error);
    if (!moved)
        return false;
    g_autofree char *shown = store_location_shown(moved->location);
    call_say(call,
             "The store is now in %s. Every table there reads back the same, and it verifies.",
             shown);
    call_say(call, KEY_ADVICE, store_folder(moved->store));
    if (!*moved->settings.archive.text)
        call_say(call, LOCAL_SEGMENTS_ADVICE);
    call_say(call, "Start the servers again with that URL: the old store can now only be read.");
    return call_cells(call, TEXT_CELL(shown));
}

const Operation migrate_operation = {
    .command = "migrate",
    .summary = "Move the store from a folder to PostgreSQL, and verify the copy",
    .store_use = STORE_CHANGED,
    .dry_run = DRY_RUN_NONE,
    .parameters =
        (const Parameter[]){{"to", PARAMETER_TEXT,
                             "the URL of an empty database, such as postgresql://HOST/DATABASE",
                             .placeholder = "URL", .required = true},
                            {0}},
    .columns = (const Column[]){{"store"}, {0}},
    .shown = SHOWN_AS_MESSAGE,
    .handle = migrate,
};
