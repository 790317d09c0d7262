#include "metering/ingest/sacct_resources.h"

enum {
    PLACES = 2 /* of an amount that sacct has converted to a larger unit */
};

/* The value of NAME=VALUE in the list, or NULL. The caller frees it. */
static char *find_value(const char *list, const char *name)
{
    size_t length = strlen(name);
    for (const char *item = list; item; item = strchr(item, ',')) {
        item += strspn(item, ", ");
        if (g_ascii_strncasecmp(item, name, length) == 0 && item[length] == '=')
            return g_strstrip(g_strndup(item + length + 1, strcspn(item + length + 1, ",")));
    }
    return NULL;
}

static int64_t within_limit(Wide steps)
{
    return steps <= RESOURCE_STEPS_MAX ? (int64_t)steps : RESOURCE_UNREADABLE;
}

static int64_t read_count(const char *text, int64_t steps_per_unit)
{
    int64_t count;
    return decimal_parse(text, 0, INT32_MAX, &count, NULL)
               ? within_limit((Wide)count * steps_per_unit)
               : RESOURCE_UNREADABLE;
}

/* Slurm's units are powers of 1,024, and a number with none is in MiB. */
static int64_t read_memory(const char *text)
{
    static const char units[] = "KMGTP";
    size_t length = strspn(text, G_CSET_DIGITS ".");
    const char *unit = strchr(units, text[length] ? g_ascii_toupper(text[length]) : 'M');
    g_autofree char *number = g_strndup(text, length);
    int64_t amount;
    if (!unit || strlen(text) > length + 1 ||
        !decimal_parse(number, PLACES, INT64_MAX / 1024, &amount, NULL))
        return RESOURCE_UNREADABLE;
    return within_limit(divide_rounded(((Wide)amount << 10 * (unit - units)) * RAM_STEPS_PER_GIB,
                                       power_of_ten(PLACES) << 20));
}

static int64_t read_requested_memory(SacctAmounts amounts, int64_t cpu_steps)
{
    g_autofree char *size = g_strdup(amounts.req_mem);
    char *last = size + strlen(size) - 1;
    if (*last == '?') /* as in 0?, where the job asked for nothing */
        return UNKNOWN;
    if (*last != 'c' && *last != 'n')
        return read_memory(size);
    g_autofree char *nodes = find_value(amounts.alloc_tres, "node");
    int64_t count = *last == 'c' ? cpu_steps / CPU_STEPS_PER_CORE
                    : nodes      ? read_count(nodes, 1)
                                 : UNKNOWN;
    *last = '\0';
    int64_t each = read_memory(size);
    return each <= 0 ? each : count < 0 ? count : within_limit((Wide)each * count);
}

void sacct_resources_read(SacctAmounts amounts, int64_t *resources)
{
    for (int kind = 0; kind < RESOURCE_KINDS; kind++)
        resources[kind] = UNKNOWN;
    /* A job that never started has no AllocTRES, and one that sacct cut short ends in +. */
    if (!*amounts.alloc_tres || g_str_has_suffix(amounts.alloc_tres, "+"))
        return;
    g_autofree char *cpus = find_value(amounts.alloc_tres, "cpu");
    g_autofree char *memory = find_value(amounts.alloc_tres, "mem");
    if (cpus || *amounts.alloc_cpus)
        resources[RESOURCE_CPU] = read_count(cpus ? cpus : amounts.alloc_cpus, CPU_STEPS_PER_CORE);
    if (memory)
        resources[RESOURCE_RAM] = read_memory(memory);
    else if (*amounts.req_mem && resources[RESOURCE_CPU] > 0)
        resources[RESOURCE_RAM] = read_requested_memory(amounts, resources[RESOURCE_CPU]);
}
