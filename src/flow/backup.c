#include "flow/backup.h"

#include <errno.h>
#include <glib/gstdio.h>
#include <inttypes.h>

#include "base/file.h"
#include "flow/compare.h"
#include "flow/journal.h"
#include "flow/verify.h"
#include "model/check.h"

/* A folder of our own beside a path, which is removed unless it has been renamed. */
typedef char *Staging;

static void staging_remove(Staging path)
{
    g_autoptr(GDir) folder = g_dir_open(path, 0, NULL);
    for (const char *name; folder && (name = g_dir_read_name(folder));) {
        g_autofree char *file = g_build_filename(path, name, NULL);
        g_unlink(file);
    }
    g_rmdir(path);
    g_free(path);
}

G_DEFINE_AUTO_CLEANUP_FREE_FUNC(Staging, staging_remove, NULL)

static Staging staging_new(const char *parent, GError **error)
{
    g_autofree char *path = g_build_filename(parent, "partial-XXXXXX", NULL);
    if (!folder_make(parent, error))
        return NULL;
    if (g_mkdtemp(path))
        return g_steal_pointer(&path);
    g_set_error(error, ERROR_DOMAIN, ERROR_SYSTEM, "cannot write in %s: %s", parent,
                g_strerror(errno));
    return NULL;
}

static bool copy_store(const char *from, const char *to, GError **error)
{
    g_autofree char *from_key = g_build_filename(from, KEY_FILE, NULL);
    g_autofree char *to_key = g_build_filename(to, KEY_FILE, NULL);
    g_autofree char *key = NULL;
    gsize size = 0;
    return g_file_get_contents(from_key, &key, &size, error) &&
           file_write_durably(to_key, key, size, error) && store_copy(from, to, error);
}

bool backup_make(const char *location, const char *folder, GError **error)
{
    g_autofree char *target = g_canonicalize_filename(folder, NULL);
    g_autofree char *parent = g_path_get_dirname(target);
    g_autoptr(GDir) existing = g_dir_open(target, 0, NULL);
    if (existing ? g_dir_read_name(existing) != NULL : g_file_test(target, G_FILE_TEST_EXISTS))
        return fail(error, ERROR_CONFLICT, "%s exists; a backup needs a new or empty folder",
                    folder);
    g_auto(Staging) staging = staging_new(parent, error);
    return staging && copy_store(location, staging, error) &&
           (g_rename(staging, target) == 0 ||
            fail(error, ERROR_SYSTEM, "cannot make %s: %s", folder, g_strerror(errno))) &&
           folder_sync_around(target, error);
}

typedef struct {
    Context *context;
    Restore *restore;
} Preparing;

static bool verify_and_note(void *data, GError **error)
{
    Context *context = ((Preparing *)data)->context;
    Restore *restore = ((Preparing *)data)->restore;
    g_autoptr(GArray) checks = checks_new();
    verify_store(context, checks);
    if (checks_count_flaws(checks, NULL) > 0)
        return fail(error, ERROR_INPUT,
                    "the backup does not verify, and was not restored; `gpumeter --store %s "
                    "verify` says why",
                    restore->folder);
    g_autofree char *name = g_filename_display_name(restore->folder);
    audit(context, "store.restored", "folder", name);
    sums_renew_version(context->store);
    return true;
}

/* A server that runs there goes on signing with the key that it has read. */
static bool may_take_place(Restore *restore, const PublicKey *key, GError **error)
{
    g_autofree char *path = g_build_filename(restore->location, KEY_FILE, NULL);
    Signer present;
    if (signer_load(path, &present, NULL) &&
        !blob_equal(BLOB_OF(present.public_key), BLOB_OF(*key)))
        return fail(error, ERROR_CONFLICT, "%s holds another store; restore into a new folder",
                    restore->location);
    if (!store_exists(restore->location))
        return true;
    if (!restore->replace)
        return fail(error, ERROR_CONFLICT,
                    "there is a store in %s; give --replace, or restore into a new folder",
                    restore->location);
    restore->replaced = g_strdup_printf("%s/replaced-%" PRId64, restore->location, restore->now_ms);
    return backup_make(restore->location, restore->replaced, error) ||
           fail_within(error,
                       "the store that is there cannot be kept, so restore into a new folder: ");
}

bool backup_restore(Restore *restore, GError **error)
{
    if (!store_exists(restore->folder))
        return fail(error, ERROR_NOT_FOUND, "there is no backup in %s", restore->folder);
    g_auto(Staging) staging = staging_new(restore->location, error);
    if (!staging || !copy_store(restore->folder, staging, error))
        return false;
    g_autoptr(Context) context = context_open(staging, error);
    if (!context)
        return false;
    context->actor = restore->actor;
    context->reason = restore->reason;
    context->now_ms = restore->now_ms;
    return store_write(context->store, verify_and_note, &(Preparing){context, restore}, error) &&
           may_take_place(restore, &context->signer.public_key, error) &&
           copy_store(staging, restore->location, error);
}
