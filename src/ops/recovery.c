#include <inttypes.h>

#include "flow/backup.h"
#include "flow/rebuild.h"
#include "ops/call.h"

static bool rebuild(Call *call, GError **error)
{
    Rebuild result = {call_is_on(call, "force")};
    if (!rebuild_usage(call->context, &result, error))
        return false;
    call_say(call, "All usage was made again. Batches read: %" PRId64 ".", result.batches);
    call->needs_person = result.left_out > 0;
    if (call->needs_person)
        call_say(call, "Left out, because they do not verify: %" PRId64 ".", result.left_out);
    return call_cells(call, COUNT_CELL(result.batches), COUNT_CELL(result.left_out));
}

const Operation rebuild_operation = {
    .command = "rebuild",
    .summary = "Make all usage again from evidence",
    .store_use = STORE_CHANGED,
    .parameters = (const Parameter[]){{"force", PARAMETER_SWITCH,
                                       "do without evidence that is missing or does not verify"},
                                      {0}},
    .columns = (const Column[]){{"batches", COLUMN_COUNT}, {"left_out", COLUMN_COUNT}, {0}},
    .shown = SHOWN_AS_NOTE,
    .handle = rebuild,
};

static bool backup(Call *call, GError **error)
{
    const char *folder = call_text(call, "folder");
    if (!backup_make(call->location, folder, error))
        return false;
    call_say(
        call,
        "The backup is in %s. It holds the server's private key, so guard it as you do the store.",
        folder);
    return true;
}

const Operation backup_operation = {
    .command = "backup",
    .summary = "Copy the store and its key, as of one moment, while a server may run",
    .parameters = (const Parameter[]){{"folder", PARAMETER_TEXT, "a new or empty folder",
                                       .required = true, .positional = true},
                                      {0}},
    .handle = backup,
};

static bool restore(Call *call, GError **error)
{
    Restore work = {call_text(call, "folder"),   call->location,
                    call_is_on(call, "replace"), call->actor,
                    call_text(call, "reason"),   call->now_ms};
    bool restored = backup_restore(&work, error);
    g_autofree char *replaced = work.replaced;
    if (!restored)
        return false;
    call_say(call, "The backup verifies, and is restored to %s.", call->location);
    if (replaced)
        call_say(call, "The store that was there is kept in %s.", replaced);
    call_say(
        call,
        "Agents send again what they have kept. Repeat any other change since the backup before "
        "the next reconciliation: numbers of documents issued since then will be used again.");
    return true;
}

static const Parameter restore_parameters[] = {
    {"folder", PARAMETER_TEXT, "that `backup` made", .required = true, .positional = true},
    {"replace", PARAMETER_SWITCH,
     "take the place of the store that is there, and keep a copy of it"},
    OPTIONAL_REASON,
    {0},
};

const Operation restore_operation = {
    .command = "restore",
    .summary = "Verify a backup, and make it the store",
    .store_use = STORE_UNOPENED,
    .parameters = restore_parameters,
    .handle = restore,
};
