#include "agent/owner/unix_user.h"

#include "model/name.h"

#include <inttypes.h>
#include <pwd.h>
#include <stdio.h>

/* In /proc/PID/stat, counted from the field after the process's name. */
enum {
    START_TIME_FIELD = 19
};

struct UnixUsers {
    char *host_root;
    char *session_prefix; /* a pid and its start time are unique within one boot of one node */
    GHashTable *names;    /* by uid, so that a directory that is down changes no owner */
};

static char *read_host_file(const char *host_root, const char *name, GError **error)
{
    g_autofree char *path = g_build_filename(host_root, name, NULL);
    char *content = NULL;
    g_file_get_contents(path, &content, NULL, error);
    return content;
}

UnixUsers *unix_users_new(const char *host_root, const char *node, GError **error)
{
    g_autofree char *boot_id = read_host_file(host_root, "proc/sys/kernel/random/boot_id", error);
    if (!boot_id)
        return NULL;
    UnixUsers *users = g_new(UnixUsers, 1);
    *users = (UnixUsers){
        g_strdup(host_root),
        g_strdup_printf("%s/%.*s", node, (int)MIN(strspn(boot_id, "0123456789abcdef"), 8), boot_id),
        g_hash_table_new_full(NULL, NULL, NULL, g_free)};
    return users;
}

void unix_users_free(UnixUsers *users)
{
    g_free(users->host_root);
    g_free(users->session_prefix);
    g_hash_table_unref(users->names);
    g_free(users);
}

static const struct passwd *find_account(const UnixUsers *users, uid_t uid)
{
    if (text_equal(users->host_root, "/"))
        return getpwuid(uid);
    g_autofree char *path = g_build_filename(users->host_root, "etc/passwd", NULL);
    FILE *file = fopen(path, "re");
    if (!file)
        return NULL;
    const struct passwd *account;
    while ((account = fgetpwent(file)) && account->pw_uid != uid)
        continue;
    fclose(file);
    return account;
}

static char *user_name(UnixUsers *users, uid_t uid)
{
    const char *known = g_hash_table_lookup(users->names, GUINT_TO_POINTER(uid));
    if (known)
        return g_strdup(known);
    const struct passwd *account = find_account(users, uid);
    if (!account || text_is_empty(account->pw_name) || !name_check(account->pw_name, NULL))
        return g_strdup_printf("uid-%u", uid);
    g_hash_table_insert(users->names, GUINT_TO_POINTER(uid), g_strdup(account->pw_name));
    return g_strdup(account->pw_name);
}

static char *read_process_file(const UnixUsers *users, int64_t pid, const char *name)
{
    g_autofree char *relative = g_strdup_printf("proc/%" PRId64 "/%s", pid, name);
    return read_host_file(users->host_root, relative, NULL);
}

/* A process chooses its own name, so both files are read in a way that no name can mislead. */
static bool read_process(const UnixUsers *users, int64_t pid, uid_t *uid, uint64_t *start_ticks)
{
    g_autofree char *status = read_process_file(users, pid, "status");
    g_autofree char *stat = read_process_file(users, pid, "stat");
    const char *uid_line = status ? strstr(status, "\nUid:\t") : NULL;
    const char *name_end = stat ? strrchr(stat, ')') : NULL;
    if (!uid_line || !name_end || !name_end[1])
        return false;
    g_auto(GStrv) fields = g_strsplit(name_end + 2, " ", START_TIME_FIELD + 2);
    if (g_strv_length(fields) <= START_TIME_FIELD)
        return false;
    *uid = (uid_t)g_ascii_strtoull(uid_line + strlen("\nUid:\t"), NULL, 10);
    *start_ticks = g_ascii_strtoull(fields[START_TIME_FIELD], NULL, 10);
    return true;
}

static void attribute(UnixUsers *users, Holder *holder, GStringChunk *strings)
{
    uid_t uid = 0;
    uint64_t start_ticks = 0;
    g_autofree char *owner =
        read_process(users, holder->pid, &uid, &start_ticks) ? user_name(users, uid) : NULL;
    g_autofree char *session =
        g_strdup_printf("%s/%" PRId64 "-%" PRIu64, users->session_prefix, holder->pid, start_ticks);
    holder->owner = g_string_chunk_insert(strings, owner ? owner : "");
    holder->session = g_string_chunk_insert(strings, session);
}

void unix_users_attribute(UnixUsers *users, Reading *reading)
{
    for (guint card = 0; card < reading->cards->len; card++) {
        GArray *holders = g_array_index(reading->cards, Card, card).holders;
        for (guint i = 0; i < holders->len; i++)
            attribute(users, &g_array_index(holders, Holder, i), reading->strings);
    }
}
