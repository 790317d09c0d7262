#include "agent/spool.h"

#include "base/file.h"

#include <glib/gstdio.h>
#include <inttypes.h>

#define SUFFIX ".batch"
#define REFUSED_FOLDER "refused"

enum {
    UNSAVED_BYTES_MAX = 8 << 20
};

typedef struct {
    int64_t number;
    GBytes *unsaved; /* NULL if it is in its file */
} Entry;

struct Spool {
    char *folder;
    GArray *entries;
    int64_t last_number;
    size_t unsaved_bytes;
};

static char *path_of(const Spool *spool, int64_t number)
{
    return g_strdup_printf("%s/%016" PRId64 SUFFIX, spool->folder, number);
}

static int compare_entries(gconstpointer left, gconstpointer right)
{
    int64_t left_number = ((const Entry *)left)->number,
            right_number = ((const Entry *)right)->number;
    return (left_number > right_number) - (left_number < right_number);
}

static void entry_clear(gpointer entry)
{
    g_clear_pointer(&((Entry *)entry)->unsaved, g_bytes_unref);
}

Spool *spool_open(const char *folder, GError **error)
{
    g_autofree char *refused = g_build_filename(folder, REFUSED_FOLDER, NULL);
    g_autoptr(GDir) listing = folder_make(refused, error) ? g_dir_open(folder, 0, error) : NULL;
    if (!listing)
        return NULL;
    Spool *spool = g_new(Spool, 1);
    *spool = (Spool){g_strdup(folder), g_array_new(false, false, sizeof(Entry))};
    g_array_set_clear_func(spool->entries, entry_clear);
    for (const char *name; (name = g_dir_read_name(listing));) {
        if (!g_regex_match_simple("^[0-9]{16}\\" SUFFIX "$", name, 0, 0))
            continue;
        Entry entry = {g_ascii_strtoll(name, NULL, 10)};
        g_array_append_val(spool->entries, entry);
        spool->last_number = MAX(spool->last_number, entry.number);
    }
    g_array_sort(spool->entries, compare_entries);
    return spool;
}

void spool_free(Spool *spool)
{
    g_array_unref(spool->entries);
    g_free(spool->folder);
    g_free(spool);
}

int64_t spool_length(const Spool *spool)
{
    return spool->entries->len;
}

bool spool_add(Spool *spool, GBytes *batch, GError **error)
{
    Entry entry = {++spool->last_number};
    g_autofree char *path = path_of(spool, entry.number);
    size_t size = g_bytes_get_size(batch);
    bool saved = file_write_durably(path, g_bytes_get_data(batch, NULL), size, error) &&
                 folder_sync_around(path, error);
    if (!saved && spool->unsaved_bytes + size > UNSAVED_BYTES_MAX)
        return fail_within(error, "a batch is lost: ");
    if (!saved) {
        entry.unsaved = g_bytes_ref(batch);
        spool->unsaved_bytes += size;
    }
    g_array_append_val(spool->entries, entry);
    return saved || fail_within(error, "a batch waits in memory only: ");
}

GBytes *spool_oldest(const Spool *spool, GError **error)
{
    const Entry *entry = &g_array_index(spool->entries, Entry, 0);
    if (entry->unsaved)
        return g_bytes_ref(entry->unsaved);
    g_autofree char *path = path_of(spool, entry->number);
    char *content = NULL;
    gsize size = 0;
    return g_file_get_contents(path, &content, &size, error) ? g_bytes_new_take(content, size)
                                                             : NULL;
}

/* If the file stays after all, the next run sends it again, which the server drops. */
void spool_discard_oldest(Spool *spool)
{
    const Entry *entry = &g_array_index(spool->entries, Entry, 0);
    g_autofree char *path = path_of(spool, entry->number);
    g_unlink(path);
    spool->unsaved_bytes -= entry->unsaved ? g_bytes_get_size(entry->unsaved) : 0;
    g_array_remove_index(spool->entries, 0);
}

void spool_set_aside_oldest(Spool *spool)
{
    const Entry *entry = &g_array_index(spool->entries, Entry, 0);
    g_autofree char *path = path_of(spool, entry->number);
    g_autofree char *unique = g_uuid_string_random();
    g_autofree char *aside =
        g_strdup_printf("%s/" REFUSED_FOLDER "/%s" SUFFIX, spool->folder, unique);
    if (g_rename(path, aside) == 0 || entry->unsaved)
        spool_discard_oldest(spool);
    else
        g_array_remove_index(spool->entries, 0);
}
