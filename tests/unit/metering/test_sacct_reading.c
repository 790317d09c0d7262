/* From the text of sacct to leases, in Berlin, whose clocks went back at 03:00 on 2025-10-26. */
#include "metering/ingest/alloc_tres.h"
#include "metering/ingest/sacct.h"
#include "record/lease.h"
#include "support.h"

#define HEADER "JobID|Account|Start|End|ElapsedRaw|AllocTRES\n"
#define TABLE                                                                                      \
    "JobID        Account      Start ElapsedRaw        AllocTRES \n"                               \
    "------------ ------- ---------- ---------- ---------------- \n"

/* The caller frees the error's message, or else the leases and what is left unbilled. In the text,
 * a ' stands for a quotation mark. */
static char *read_text(const char *text, const char *sizes, const char *columns)
{
    Settings settings = settings_defaults();
    g_autoptr(GBytes) content =
        g_bytes_new_take(g_strdelimit(g_strdup(text), "'", '"'), strlen(text));
    InputFile input = {"in", content, .zone = zone_find("Europe/Berlin", NULL), .columns = columns};
    g_autoptr(GError) error = NULL;
    g_auto(SacctFile) file = {gres_sizes_parse(sizes, &error)};
    g_auto(Sheet) sheet = {&input, &settings, at("2026-01-01T00:00:00Z"), .reader = &file};
    if (!file.gres_sizes || !sacct_read(&sheet, &error))
        return g_strdup(error->message);
    GString *result = g_string_new(NULL);
    for (guint i = 0; i < sheet.values->len; i++) {
        LeaseRecord *lease = &g_array_index(sheet.values, LeaseRecord, i);
        lease->labels = "";
        const SacctNote *note = &g_array_index(file.notes, SacctNote, i);
        g_autofree char *description = lease_describe(lease);
        g_string_append_printf(result, "%s %s%s%s%s%s;", lease->session, description,
                               lease->job_state == JOB_RUNNING ? " running" : "",
                               note->is_start_ambiguous ? " ambiguous" : "",
                               note->cut_column ? " cut " : "",
                               note->cut_column ? note->cut_column : "");
    }
    if (file.unbilled->len > 0 && !g_array_index(file.unbilled, UnbilledJob, 0).has_lease)
        g_string_append_printf(result, "unbilled %s",
                               g_array_index(file.unbilled, UnbilledJob, 0).gres);
    if (file.ignored_gres)
        g_string_append_printf(result, "ignored %s", file.ignored_gres);
    return g_string_free(result, false);
}

static void assert_read(const char *text, const char *sizes, const char *expected)
{
    g_autofree char *result = read_text(text, sizes, NULL);
    assert_case(text, result, expected);
}

#define ONE(what) "1@1760000000 (lab, " what ", 2025-10-09T08:53:20Z to 2025-10-09T08:54:20Z)"

TEST(every_gres_is_billed_or_named)
{
    static const char *const cases[][3] = {
        {"cpu=2,gres/shard=1", "shard=4", ONE("0.25 x gpu, 2 cores") ";"},
        {"gres/shard:l40s=4,gres/shard=4", "shard=4, gres/shard:L40S=8", ONE("0.5 x l40s") ";"},
        {"gres/shard:l40s=4,gres/shard=4", "shard:l40s=8", ONE("0.5 x l40s") ";"},
        {"gres/shard:a40=6", "shard=4", ONE("1.5 x a40") ";"},
        {"gres/shard=2", "shard=3", ONE("0.666 x gpu") ";"},
        {"gres/shard=1", "shard=4000", ONE("0.001 x gpu") ";"},
        {"gres/shard=6K", "shard=24576", ONE("0.25 x gpu") ";"},
        {"gres/shard=6.50K", "shard=24576", "*cannot be read; give sacct --noconvert"},
        {"gres/shard=1", "", "unbilled shard"},
        {"gres/shard:a40=1,gres/shard=1", "shard:l40s=8", "unbilled shard"},
        {"gres/mps=50", "", ONE("0.5 x gpu") ";"},
        {"gres/mps=50", "mps=200", ONE("0.25 x gpu") ";"},
        {"gres/mps=50,gres/shard=1", "shard=4", ONE("0.75 x gpu") ";"},
        {"gres/gpu=4,gres/mps=400,gres/shard=16", "", ONE("4 x gpu") ";"},
        {"gres/npu:910b=8,gres/npu=8", "", ONE("8 x 910b") ";"},
        {"gres/DCU=2", "", ONE("2 x DCU") ";"},
        {"gres/npu=1,gres/gpu=2", "", "1@*/gpu (lab, 2 x gpu*1@*/npu (lab, 1 x npu*"},
        {"gres/xpu=2", "", "unbilled xpu"},
        {"gres/xpu=2", "xpu=1", ONE("2 x xpu") ";"},
        {"gres/gpu=1,gres/licence=2", "", ONE("1 x gpu") ";ignored licence"},
        {"gres/licence=2", "licence=0", ""},
        {"gres/xpu=0,gres/gpumem=0,gres/lscratch=100,gres/flash=1.50T,gres/io=10000000", "", ""},
        {"gres/npu=1000001", "", "*cannot be read*"},
        {"billing=8+", "", "*AllocTRES: \"billing=8+\" ends in +*-P*"},
        {"gres/gpu=1+", "", "*ends in +*"},
        {"gres/gpu=1,gres/gp+", "", ONE("1 x gpu") " cut AllocTRES;"},
        {"cpu=1", "shard", "\"shard\" is not a name and a whole number*"},
        {"cpu=1", "shard=0.5", "* is not a name and a whole number*"},
        {"cpu=1", "gpu:a100=2", "*counts whole GPUs"},
    };
    FOR_EACH(each, cases) {
        g_autofree char *text =
            g_strconcat(HEADER "1|lab|1760000000|1760000060|60|", (*each)[0], NULL);
        assert_read(text, (*each)[1], (*each)[2]);
    }
}

/* From 00:00Z to 01:00Z the clocks showed 02:00 to 03:00, and then again until 02:00Z. */
TEST(the_elapsed_time_tells_which_hour_is_meant)
{
    static const char *const cases[][4] = {
        {"01:30:00", "2025-10-26T02:30:00", "3600", "*25T23:30:00Z to *T00:30:00Z);"},
        {"01:30:00", "2025-10-26T02:30:00", "7200", "*25T23:30:00Z to *T01:30:00Z);"},
        {"02:30:00", "2025-10-26T04:00:00", "9000", "*T00:30:00Z to *T03:00:00Z);"},
        {"02:30:00", "2025-10-26T04:00:00", "5400", "*T01:30:00Z to *T03:00:00Z);"},
        {"02:50:00", "2025-10-26T02:10:00", "1200", "*T00:50:00Z to *T01:10:00Z);"},
        {"02:10:00", "2025-10-26T02:20:00", "4200", "*T00:10:00Z to *T01:20:00Z);"},
        {"02:10:00", "2025-10-26T02:20:00", "600", "*T00:10:00Z to *T00:20:00Z) ambiguous;"},
        {"02:10:00", "Unknown", "600", "*T00:10:00Z to *T00:20:00Z) running ambiguous;"},
        {"01:30:00", "2025-10-26T02:30:00", "", "*End: * occurs twice*SLURM_TIME_FORMAT=%s"},
    };
    FOR_EACH(each, cases) {
        g_autofree char *text = g_strdup_printf(HEADER "1|lab|2025-10-26T%s|%s|%s|gres/gpu=1",
                                                (*each)[0], (*each)[1], (*each)[2]);
        assert_read(text, "", (*each)[3]);
    }
}

TEST(other_forms_are_read_or_named)
{
    static const char *const cases[][2] = {
        {TABLE "1                lab 1760000000         60 cpu=8,gres/gpu=2 \r\n"
               "1.batch          lab 1760000000         60 cpu=8,gres/gpu=2\n\n" TABLE
               "2                lab    Unknown          0\n",
         ONE("2 x gpu, 8 cores") " running;"},
        {TABLE "1            physic+ 1760000000         60 cpu=8,gres/gpu=2", "* cut Account;"},
        {TABLE "123456789_1+     lab 1760000000         60 cpu=8,gres/gpu=2", "* cut JobID;"},
        {TABLE "1                lab 1760000000         60 billing=8,cpu=8+", "*line 3*ends in +*"},
        {TABLE "1 lab 1760000000 60 gres/gpu=2", "*line 3: it does not line up*-P*"},
        {HEADER "1|astrophys+|1760000000||60|gres/gpu=1", "* cut Account;"},
        {HEADER "1|c++|1760000000|1760000060|60|gres/gpu=1", "1@1760000000 (c++, *Z);"},
        {"%YAML 1.1\n--- !!map", "*this is YAML*"},
        {"JobId=1 JobName=wrap\n", "*output of scontrol*"},
    };
    FOR_EACH(each, cases)
        assert_read((*each)[0], "", (*each)[1]);
    g_autofree char *headless = read_text("1  lab 1760000000 60 gres/gpu=2\n", "",
                                          "JobID,Account,Start,ElapsedRaw,AllocTRES");
    assert_case("no header", headless, "*table for people; give sacct -P");
}

#define JOB(ids, state, times)                                                                     \
    "{'account': 'lab', 'name': '\\'}a|b\\n\\u0000', 'job_id': 1, " ids                            \
    "'state': {'current': " state "}, 'time': {" times                                             \
    "}, 'steps': [{'energy': 18446744073709551614, 'x': NaN}], 'tres': {'allocated': "             \
    "[{'type': 'cpu', 'name': null, 'count': 8}, {'type': 'gres', 'name': 'gpu:a100', 'count': "   \
    "2}, {'type': 'gres', 'name': 'gpu', 'count': 2}]}}"
#define OUTPUT(jobs) "{'meta': {'jobs': 1}, 'errors': [],\n'jobs': [\n" jobs "], 'warnings': []}\n"
#define ENDED "'eligible': 1759990000, 'start': 1760000000, 'end': 1760000060, 'elapsed': 60"
#define UNSET "{'set': false, 'infinite': false, 'number': 0}"
#define SET "{'set': true, 'infinite': false, 'number': 0}"
#define A100S ONE("2 x a100, 8 cores")

TEST(json_of_old_and_new_schemas)
{
    static const char *const cases[][2] = {
        {OUTPUT(JOB("'array': {'job_id': 0, 'task_id': null},", "'COMPLETED'", ENDED)), A100S ";"},
        {OUTPUT(JOB("'het': {'job_id': 0, 'job_offset': " UNSET "},", "['COMPLETED']", ENDED)),
         A100S ";"},
        {OUTPUT(JOB("'array': {'job_id': 9, 'task_id': 3},", "'FAILED'", ENDED)), "9_3@*"},
        {OUTPUT(JOB("'array': {'job_id': 9, 'task_id': 4294967294},", "'FAILED'", ENDED)), "1@*"},
        {OUTPUT(JOB("'array': {'job_id': 9, 'task_id': " SET "},", "['FAILED']", ENDED)), "9_0@*"},
        {OUTPUT(JOB("'het': {'job_id': 9, 'job_offset': " SET "},", "['FAILED']", ENDED)), "9+0@*"},
        {OUTPUT(JOB("", "['RUNNING']", "'start': 1760000000, 'end': 0, 'elapsed': 60")),
         A100S " running;"},
        {OUTPUT(JOB("", "'CANCELLED'", "'start': null, 'end': 1760000060, 'elapsed': 0")), ""},
        {OUTPUT(JOB("", "'COMPLETED'",
                    "'eligible': 1759990000, 'start': 1759990000, 'end': 1760000070, "
                    "'elapsed': 60, 'suspended': 10")),
         A100S ";"},
        {OUTPUT("") OUTPUT(JOB("", "'FAILED'", ENDED) "," JOB("", "'FAILED'", ENDED)), A100S ";"},
        {"[" JOB("", "'FAILED'", ENDED) "]", A100S ";"},
        {OUTPUT("\n\n" JOB("'cluster': 'a|b',", "'FAILED'", ENDED)), "*line 5, column Cluster*"},
        {"{'jobs': [" JOB("", "'FAILED'", ENDED), "*may be cut short*"},
        {"{'jobs': [\n{'job_id': 1,\n'acc", "*line 3: the JSON is broken or cut short*"},
        {"{'errors': [{'description': 'No time'}]}", "*reports the error \"No time\"*"},
        {OUTPUT("{'job_id': 1, 'start_time': 1760000000}"), "*line 3*not of squeue*"},
        {"{'nodes': []}", "*has no \"jobs\"*"},
    };
    FOR_EACH(each, cases)
        assert_read((*each)[0], "", (*each)[1]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_gres_is_billed_or_named),
        cmocka_unit_test(the_elapsed_time_tells_which_hour_is_meant),
        cmocka_unit_test(other_forms_are_read_or_named),
        cmocka_unit_test(json_of_old_and_new_schemas),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
