#include "metering/ingest/sacct_json.h"

#include <inttypes.h>
#include <jansson.h>

/* Slurm's mark for a 32-bit number that has no value. The one after it means infinity. */
#define NO_VALUE INT64_C(0xfffffffe)
#define NONE (-1)

typedef struct {
    Slice rest;
    int64_t line, lines_written;
    GString *bars;
    Faults *faults;
} Scan;

static void advance(Scan *scan, size_t size)
{
    for (size_t i = 0; i < size; i++)
        scan->line += scan->rest.data[i] == '\n';
    scan->rest = (Slice){scan->rest.data + size, scan->rest.size - size};
}

/* Returns the next character after white space, or NUL at the end. */
static char peek(Scan *scan)
{
    while (scan->rest.size > 0 && g_ascii_isspace(*scan->rest.data))
        advance(scan, 1);
    return *(scan->rest.size > 0 ? scan->rest.data : "");
}

static bool take(Scan *scan, char wanted)
{
    bool is_next = peek(scan) == wanted;
    advance(scan, is_next);
    return is_next;
}

static bool expect(Scan *scan, char wanted)
{
    if (take(scan, wanted))
        return true;
    faults_add(scan->faults, scan->line, NULL,
               "the JSON lacks a %c here, and may be cut short; run sacct again", wanted);
    return false;
}

/* Slurm has counts beyond 63 bits, which Jansson takes only as reals. Every number that is used
 * here is a whole one below 2^53, and so is exact. */
static json_t *take_value(Scan *scan)
{
    json_error_t error;
    json_t *value = json_loadb(scan->rest.data, MIN(scan->rest.size, TABLE_ROW_BYTES_MAX),
                               JSON_DECODE_ANY | JSON_DISABLE_EOF_CHECK | JSON_DECODE_INT_AS_REAL |
                                   JSON_ALLOW_NUL,
                               &error);
    if (value)
        advance(scan, (size_t)error.position);
    else if (error.position >= TABLE_ROW_BYTES_MAX)
        faults_add(scan->faults, scan->line, NULL,
                   "a value is longer than the limit of 1 MiB; give sacct -P instead");
    else
        faults_add(scan->faults, scan->line + MAX(error.line, 1) - 1, NULL,
                   "the JSON is broken or cut short: %s; run sacct again",
                   text_excerpt(error.text).text);
    return value;
}

/* Moves to the comma or the brace that follows a member's value, which may be of any size. */
static void skip_value(Scan *scan)
{
    size_t size = 0;
    bool is_in_string = false;
    for (int64_t depth = 0; size < scan->rest.size; size++) {
        char next = scan->rest.data[size];
        if (!is_in_string && depth == 0 && (next == ',' || next == '}'))
            break;
        if (is_in_string && next == '\\')
            size++;
        else if (next == '"')
            is_in_string = !is_in_string;
        else if (!is_in_string)
            depth += (next == '{' || next == '[') - (next == '}' || next == ']');
    }
    advance(scan, MIN(size, scan->rest.size));
}

/* Takes a member's name and its colon. */
static bool take_name(Scan *scan, ShortText *name)
{
    json_auto_t *key = take_value(scan);
    *name = text_excerpt(json_is_string(key) ? json_string_value(key) : "");
    return key && expect(scan, ':');
}

/* Returns an object with just the members that are used, since a job can have thousands of steps.
 */
static json_t *take_job(Scan *scan)
{
    static const char *const used[] = {"job_id", "array",     "het",   "cluster", "account",
                                       "state",  "qos",       "nodes", "time",    "tres",
                                       "user",   "partition", NULL};
    json_auto_t *job = json_object();
    if (!expect(scan, '{'))
        return NULL;
    do {
        ShortText name;
        if (!take_name(scan, &name))
            return NULL;
        if (!g_strv_contains(used, name.text))
            skip_value(scan);
        else if (json_object_set_new(job, name.text, take_value(scan)) != 0)
            return NULL;
    } while (take(scan, ','));
    return expect(scan, '}') ? json_incref(job) : NULL;
}

static json_t *member(const json_t *object, const char *group, const char *name)
{
    return json_object_get(json_object_get(object, group), name);
}

/* Returns NONE for a number that is missing or not set. */
static int64_t number_of(const json_t *value)
{
    if (json_is_true(json_object_get(value, "set")))
        value = json_object_get(value, "number");
    double number = json_is_number(value) ? json_number_value(value) : NONE;
    bool is_whole = number >= 0 && number < 0x1p53 && number == (double)(int64_t)number;
    return is_whole && (int64_t)number / 2 != NO_VALUE / 2 ? (int64_t)number : NONE;
}

/* A bar or a line break would end the cell, so each becomes a control code, which no name has. */
static void append_text(GString *row, const json_t *value)
{
    const char *text = json_string_value(value);
    for (size_t i = 0; i < json_string_length(value); i++)
        g_string_append_c(row, strchr("|\r\n", text[i]) ? '\x01' : text[i]);
}

static void append_ids(GString *row, const json_t *job)
{
    int64_t id = number_of(json_object_get(job, "job_id"));
    int64_t array = number_of(member(job, "array", "job_id"));
    int64_t task = number_of(member(job, "array", "task_id"));
    int64_t leader = number_of(member(job, "het", "job_id"));
    int64_t offset = number_of(member(job, "het", "job_offset"));
    if (array > 0 && task != NONE)
        g_string_append_printf(row, "%" PRId64 "_%" PRId64, array, task);
    else if (leader > 0 && offset != NONE)
        g_string_append_printf(row, "%" PRId64 "+%" PRId64, leader, offset);
    else
        g_string_append_printf(row, "%" PRId64, id);
    g_string_append_printf(row, "|%" PRId64 "|", id);
}

static void append_times(GString *row, const json_t *job)
{
    int64_t start = number_of(member(job, "time", "start"));
    int64_t end = number_of(member(job, "time", "end"));
    int64_t elapsed = number_of(member(job, "time", "elapsed"));
    int64_t suspended = MAX(0, number_of(member(job, "time", "suspended")));
    /* Some releases give the time at which the job became eligible as its start. */
    if (start > 0 && end > 0 && elapsed > 0 && start == number_of(member(job, "time", "eligible")))
        start = MAX(start, end - elapsed - suspended);
    const int64_t times[] = {start, end};
    for (size_t i = 0; i < G_N_ELEMENTS(times); i++)
        if (times[i] > 0)
            g_string_append_printf(row, "%" PRId64 "|", times[i]);
        else
            g_string_append(row, "Unknown|");
    if (elapsed != NONE)
        g_string_append_printf(row, "%" PRId64, elapsed);
    g_string_append_c(row, '|');
}

static void append_resources(GString *row, const json_t *resources)
{
    for (size_t i = 0; i < json_array_size(resources); i++) {
        const json_t *resource = json_array_get(resources, i);
        g_string_append(row, i > 0 ? "," : "");
        append_text(row, json_object_get(resource, "type"));
        g_string_append(row, json_string_length(json_object_get(resource, "name")) ? "/" : "");
        append_text(row, json_object_get(resource, "name"));
        g_string_append_printf(row, "=%" PRId64, number_of(json_object_get(resource, "count")));
    }
}

static void append_job(Scan *scan, const json_t *job, int64_t line)
{
    const json_t *resources = member(job, "tres", "allocated"),
                 *state = member(job, "state", "current");
    if (number_of(json_object_get(job, "job_id")) == NONE || !resources ||
        !member(job, "time", "start")) {
        faults_add(scan->faults, line, NULL,
                   "this job lacks job_id, time.start or tres.allocated; give the JSON of sacct, "
                   "and not of squeue or scontrol");
        return;
    }
    GString *row = scan->bars;
    for (; scan->lines_written < line - 1; scan->lines_written++)
        g_string_append_c(row, '\n');
    append_ids(row, job);
    const json_t *texts[] = {json_object_get(job, "cluster"),
                             json_object_get(job, "account"),
                             json_is_array(state) ? json_array_get(state, 0) : state,
                             json_object_get(job, "qos"),
                             json_object_get(job, "nodes"),
                             json_object_get(job, "user"),
                             json_object_get(job, "partition")};
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++) {
        append_text(row, texts[i]);
        g_string_append_c(row, '|');
    }
    append_times(row, job);
    append_resources(row, resources);
    g_string_append_c(row, '\n');
    scan->lines_written++;
}

static bool take_jobs(Scan *scan)
{
    if (!expect(scan, '['))
        return false;
    if (take(scan, ']'))
        return true;
    do {
        peek(scan);
        int64_t line = scan->line;
        json_auto_t *job = take_job(scan);
        if (!job)
            return false;
        append_job(scan, job, line);
    } while (take(scan, ','));
    return expect(scan, ']');
}

/* sacct can report an error and still exit with 0. The jobs are then missing or incomplete. */
static bool take_errors(Scan *scan)
{
    int64_t line = scan->line;
    json_auto_t *value = take_value(scan);
    const json_t *first = json_array_get(value, 0);
    const char *description = json_string_value(json_object_get(first, "description"));
    const char *cause =
        description ? description : json_string_value(json_object_get(first, "error"));
    if (first)
        faults_add(
            scan->faults, line, NULL,
            "sacct reports the error \"%s\"; run it again, and leave SLURM_TIME_FORMAT unset "
            "with --json",
            text_excerpt(cause ? cause : "").text);
    return value && !first;
}

static bool take_output(Scan *scan)
{
    if (peek(scan) == '[')
        return take_jobs(scan);
    if (!expect(scan, '{'))
        return false;
    int64_t line = scan->line;
    bool has_jobs = false;
    do {
        ShortText name;
        if (!take_name(scan, &name))
            return false;
        bool is_jobs = text_equal(name.text, "jobs");
        has_jobs |= is_jobs;
        if (!is_jobs && !text_equal(name.text, "errors"))
            skip_value(scan);
        else if (!(is_jobs ? take_jobs(scan) : take_errors(scan)))
            return false;
    } while (take(scan, ','));
    if (!has_jobs)
        faults_add(scan->faults, line, NULL,
                   "this JSON has no \"jobs\"; give the output of sacct -P or sacct --json");
    return has_jobs && expect(scan, '}');
}

void sacct_json_convert(Slice text, GString *bars, Faults *faults)
{
    Scan scan = {text, .line = 1, .bars = bars, .faults = faults};
    while (take_output(&scan) && peek(&scan))
        continue;
}
