#include "agent/owner/process.h"

#include "agent/host.h"

#include <inttypes.h>

#define UID_LINE "\nUid:\t"
#define MPS_SERVER_LINE "Name:\tnvidia-cuda-mps\n"

/* In /proc/PID/stat, counted from the field after the process's name. */
enum {
    START_TIME_FIELD = 19
};

/* A process chooses its own name, so each file is read in a way that no name can mislead. */
bool process_read(const Options *options, int64_t pid, ProcessFacts *facts)
{
    *facts = (ProcessFacts){.pid = pid};
    g_autofree char *status = host_read(options, "proc/%" PRId64 "/status", pid);
    g_autofree char *cgroup = host_read(options, "proc/%" PRId64 "/cgroup", pid);
    g_autofree char *stat = host_read(options, "proc/%" PRId64 "/stat", pid);
    const char *uid_line = status ? strstr(status, UID_LINE) : NULL;
    const char *field = stat ? strrchr(stat, ')') : NULL;
    for (int i = 0; field && i <= START_TIME_FIELD; i++)
        field = strchr(field + 1, ' ');
    if (!uid_line || !field)
        return false;
    facts->uid = g_ascii_strtoll(uid_line + strlen(UID_LINE), NULL, 10);
    facts->start_ticks = g_ascii_strtoull(field, NULL, 10);
    facts->cgroup = cgroup_parse(cgroup ? cgroup : "");
    facts->is_mps_server = facts->uid == 0 && g_str_has_prefix(status, MPS_SERVER_LINE);
    return true;
}
