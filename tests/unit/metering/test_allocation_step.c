/* The cutting and joining of allocations. Times are minutes from START_MS. Every allocation is
 * acme's, on one GPU, and of Slurm's job 7. */
#include "metering/live/allocation_step.h"
#include "metering/live/circumstances.h"
#include "support.h"

#define START_MS INT64_C(1772323200000) /* 2026-03-01T00:00:00Z */
#define STORED_ID 5

typedef struct {
    int from, to, sequence;
    int run, key_id;
    bool is_half;            /* of the GPU */
    Attribution attribution; /* of a stored one; billed to acme if it is left out */
} AllocationRow;

/* A lease of the GPU or, if the session overlaps it for some minutes, a run of job 7. */
typedef struct {
    const char *id;
    int from, to, session_overlap;
} LeaseRow;

typedef struct {
    const char *name;
    AllocationRow allocation;
    const char *expected;
    AllocationRow neighbour;
    LeaseRow leases[2];
    const char *mapped_to; /* from minute 2 */
    int batch_from;
} Scenario;

// clang-format off
static const Scenario additions[] = {
    {"the first", {0, 5, 1}, "insert 0-5 acme billed; +time 0-5 acme billed; +samples 0-5 acme billed"},
    {"cut by a lease", {0, 5, 1},
     "insert 0-2 acme billed, 2-5 acme L leased; +time 0-2 acme billed, 2-5 acme L leased; "
     "+samples 0-2 acme billed, 2-5 acme L leased; leases L", .leases = {{"L", 2, 9}}},
    {"cut by a mapping", {0, 5, 1}, "insert 0-2 acme billed, 2-5 bolt billed; *", .mapped_to = "bolt"},
    {"not cut by a mapping that changes nothing", {0, 5, 1}, "insert 0-5 acme billed; *", .mapped_to = "acme"},

    {"joined to the batch before", {0, 5, 2},
     "extend #5 0-5 acme billed; +time 0-5 acme billed; +samples 0-5 acme billed", {-5, 0, 1}},
    {"joined up to a lease", {0, 5, 2}, "extend #5 0-2 acme billed; insert 2-5 acme L leased; *", {-5, 0, 1}, {{"L", 2, 9}}},
    {"joined inside a lease, whose model is known", {0, 5, 2},
     "extend #5 0-5 acme L leased; +time 0-5 acme L leased; +samples 0-5 acme L leased",
     {-5, 0, 1, .attribution = {"acme", "L", MATCH_LEASED}}, {{"L", -5, 9}}},
    {"inserted inside a lease", {0, 5, 2}, "insert 0-5 acme L leased; *; leases L", .leases = {{"L", -5, 9}}},
    {"joined up to a day", {0, 5, 2}, "extend *", {-1435, 0, 1}},
    {"not joined past a day", {0, 5, 2}, "insert *", {-1436, 0, 1}},
    {"not joined over a pause", {0, 5, 2}, "insert *", {-5, -1, 1}},
    {"not joined over a missing batch", {0, 5, 3}, "insert *", {-5, 0, 1}},
    {"not joined to another run", {0, 5, 2}, "insert *", {-5, 0, 1, .run = 1}},
    {"not joined to another signing key", {0, 5, 2}, "insert *", {-5, 0, 1, .key_id = 1}},
    {"not joined to another share", {0, 5, 2}, "insert *", {-5, 0, 1, .is_half = true}},
    {"not joined to another tenant's", {0, 5, 2}, "insert *", {-5, 0, 1, .attribution = {"bolt", ""}}},
    {"not joined inside a batch", {0, 5, 2}, "insert *", {-5, 0, 1}, .batch_from = -1},

    {"outranked", {0, 5, 1, .key_id = 1}, "insert 0-3 acme duplicate, 3-5 acme billed; *billed", {0, 3, 1}},
    {"outranking", {0, 5, 1}, "insert 0-5 acme billed; *; dirty #5", {0, 3, 1, .key_id = 1}},
    {"outranking one that it only touches", {0, 5, 1}, "insert *billed", {-5, 0, 1, .key_id = 1}},
    {"the first overlap with a job", {0, 5, 1}, "*; dirty session; *", .leases = {{"L", -9, 9, 5}}},
    {"a later overlap with its only run", {0, 5, 1}, "*leased; leases L", .leases = {{"L", -9, 9, 8}}},
    {"an overlap with one of two runs", {0, 5, 1}, "*; dirty session; *", .leases = {{"K", -30, -20, 3}, {"L", -9, 9, 8}}},
};

/* An empty result means that the allocation has to take the general path. */
static const Scenario continuations[] = {
    {"unchanged", {0, 5, 2}, "extend #5 0-5 acme billed; +time 0-5 acme billed; +samples 0-5 acme billed"},
    {"a lease starts at its end", {0, 5, 2}, "extend #5 0-5 acme billed; *", .leases = {{"L", 5, 9}}},
    {"a lease starts before its end", {0, 5, 2}, "", .leases = {{"L", 4, 9}}},
    {"a lease starts with it", {0, 5, 2}, "extend #5 0-5 acme L leased; *; leases L", .leases = {{"L", 0, 9}}},
};

static const Scenario reattributions[] = {
    {"nothing has changed", {0, 5, 1}, ""},
    {"a lease covers a part", {0, 5, 1},
     "delete #5; insert 0-2 acme billed, 2-5 acme L leased; -time 2-5 acme billed; +time 2-5 acme L leased; "
     "-samples 2-5 acme billed; +samples 2-5 acme L leased; leases L", .leases = {{"L", 2, 9}}},
    {"its lease is gone", {0, 5, 1, .attribution = {"acme", "L", MATCH_LEASED}},
     "delete #5; insert 0-5 acme billed; -time 0-5 acme L leased; +time 0-5 acme billed; "
     "-samples 0-5 acme L leased; +samples 0-5 acme billed; leases L"},
    {"a mapping moves a part", {0, 5, 1},
     "delete #5; insert 0-2 acme billed, 2-5 bolt billed; -time 2-5 acme billed; +time 2-5 bolt billed; "
     "-samples 2-5 acme billed; +samples 2-5 bolt billed", .mapped_to = "bolt"},
    {"samples stay where only the match status changes", {0, 5, 1, .attribution = {"acme", "", MATCH_UNMATCHED}},
     "delete #5; insert 0-5 acme billed; -time 0-5 acme unmatched; +time 0-5 acme billed"},
    {"unless it becomes a duplicate", {0, 5, 1, .key_id = 1},
     "delete #5; insert 0-5 acme duplicate; -time 0-5 acme billed; +time 0-5 acme duplicate; "
     "-samples 0-5 acme billed; +samples 0-5 acme duplicate", {0, 5, 1}},
};
// clang-format on

static Range span_of(int from, int to)
{
    return (Range){START_MS + from * MINUTE_MS, START_MS + to * MINUTE_MS};
}

static Allocation stored(const AllocationRow *row)
{
    Allocation allocation = {STORED_ID,
                             allocation_of("acme", "s", "GPU-0", span_of(row->from, row->to),
                                           row->is_half ? 500 : WHOLE_GPU)
                                 .allocation,
                             {"node-1", row->key_id, row->run, row->sequence, row->sequence},
                             row->attribution.tenant ? row->attribution
                                                     : (Attribution){"acme", "", MATCH_BILLED}};
    allocation.seen.job = "7";
    return allocation;
}

static void describe_allocations(GString *text, const char *title, const Allocation *allocations,
                                 guint count)
{
    static const char *const statuses[] = {"billed", "leased", "unmatched", "duplicate"};
    for (const Allocation *each = allocations; count > 0; each++, count--) {
        const Attribution *attribution = &each->attribution;
        g_string_append_printf(text, "%s %d-%d %s %s%s%s", each == allocations ? title : ",",
                               (int)((each->seen.span.from_ms - START_MS) / MINUTE_MS),
                               (int)((each->seen.span.to_ms - START_MS) / MINUTE_MS),
                               attribution->tenant, attribution->lease,
                               *attribution->lease ? " " : "", statuses[attribution->match_status]);
    }
}

static void describe_array(GString *text, const char *title, const GArray *allocations)
{
    describe_allocations(text, title, (const Allocation *)allocations->data, allocations->len);
}

static char *describe(const AllocationWrites *writes)
{
    g_autoptr(GString) text = g_string_new(NULL);
    if (writes->id_to_delete)
        g_string_append_printf(text, "; delete #%d", (int)writes->id_to_delete);
    g_autofree char *extend = g_strdup_printf("; extend #%d", (int)writes->extension.id);
    describe_allocations(text, extend, &writes->extension, writes->extension.id != 0);
    describe_array(text, "; insert", writes->inserts);
    describe_array(text, "; -time", writes->gpu_time_to_subtract);
    describe_array(text, "; +time", writes->gpu_time_to_add);
    describe_array(text, "; -samples", writes->samples_to_subtract);
    describe_array(text, "; +samples", writes->samples_to_add);
    g_string_append(text, writes->is_session_dirty ? "; dirty session" : "");
    for (guint i = 0; i < writes->dirty_ids->len; i++)
        g_string_append_printf(text, "; dirty #%d",
                               (int)g_array_index(writes->dirty_ids, int64_t, i));
    char **leases = (char **)writes->changed_leases->pdata;
    for (guint i = 0; i < writes->changed_leases->len; i++)
        if (i == 0 || !text_equal(leases[i - 1], leases[i]))
            g_string_append_printf(text, "%s %s", i == 0 ? "; leases" : ",", leases[i]);
    return g_strdup(text->len ? text->str + strlen("; ") : "");
}

static const GArray *never_leased(void *data G_GNUC_UNUSED,
                                  const AllocationRecord *allocation G_GNUC_UNUSED,
                                  const char *tenant G_GNUC_UNUSED, int64_t from_ms G_GNUC_UNUSED)
{
    static const GArray no_time;
    return &no_time;
}

static GArray *candidates_of(const Scenario *scenario, Payer payer)
{
    GArray *candidates = g_array_new(false, false, sizeof(Candidate));
    FOR_EACH(row, scenario->leases) {
        bool is_job = row->session_overlap > 0;
        Candidate candidate = {{RECORD_LEASE, "acme", row->id, "H100", span_of(row->from, row->to),
                                is_job ? "" : "GPU-0", "", "", is_job ? "7" : "", WHOLE_GPU,
                                .job_state = is_job ? JOB_ENDED : JOB_NONE},
                               payer,
                               row->session_overlap * MINUTE_MS};
        g_array_append_vals(candidates, &candidate, row->id != NULL);
    }
    return candidates;
}

typedef enum {
    STEP_ADD,
    STEP_CONTINUE,
    STEP_REATTRIBUTE,
} Step;

static void check(AllocationWrites *writes, Step step, const Scenario *scenario)
{
    Allocation allocation = stored(&scenario->allocation), neighbour = stored(&scenario->neighbour);
    g_autoptr(GArray) neighbours = g_array_new(false, false, sizeof(Allocation)),
                      mappings = g_array_new(false, false, sizeof(MappingRecord));
    g_array_append_vals(neighbours, &neighbour, scenario->neighbour.sequence > 0);
    MappingRecord mapping = {RECORD_MAPPING,      "acme", "",         "", span_of(2, 2),
                             scenario->mapped_to, "",     .split = ""};
    g_array_append_vals(mappings, &mapping, scenario->mapped_to != NULL);
    Payer payer = {"acme", "", NULL, mappings};
    g_auto(Circumstances)
        circumstances = {payer, candidates_of(scenario, payer),
                         circumstances_outranked_time(&allocation, neighbours), never_leased};

    Allocation fresh = {.seen = allocation.seen, allocation.source};
    if (step == STEP_ADD)
        allocation_step_add(writes, &fresh, START_MS + scenario->batch_from * MINUTE_MS, neighbours,
                            &circumstances);
    else if (step == STEP_CONTINUE)
        assert_int_equal(allocation_step_continue(writes, &fresh, STORED_ID, &circumstances),
                         *scenario->expected != '\0');
    else
        allocation_step_reattribute(writes, &allocation, &circumstances);
    g_autofree char *got = describe(writes);
    assert_case(scenario->name, got, scenario->expected);
}

TEST(a_new_allocation_is_cut_and_joined)
{
    g_auto(AllocationWrites) writes = allocation_writes_new();
    FOR_EACH(scenario, additions)
        check(&writes, STEP_ADD, scenario);
}

TEST(an_allocation_with_one_attribution_is_continued)
{
    g_auto(AllocationWrites) writes = allocation_writes_new();
    FOR_EACH(scenario, continuations)
        check(&writes, STEP_CONTINUE, scenario);
}

TEST(usage_moves_only_where_the_attribution_changes)
{
    g_auto(AllocationWrites) writes = allocation_writes_new();
    FOR_EACH(scenario, reattributions)
        check(&writes, STEP_REATTRIBUTE, scenario);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_new_allocation_is_cut_and_joined),
        cmocka_unit_test(an_allocation_with_one_attribution_is_continued),
        cmocka_unit_test(usage_moves_only_where_the_attribution_changes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
