/* Who pays for an allocation or an event. The live meter and the recount implement these rules
 * separately, and both are held to the same tables. Times are seconds from START_MS. */
#include "base/interval_set.h"
#include "metering/live/circumstances.h"
#include "metering/live/lease_segment.h"
#include "metering/recount/matching_rules.h"
#include "model/name.h"
#include "support.h"

#define START_MS INT64_C(1772323200000) /* 2026-03-01T00:00:00Z */
#define DAY 86400
#define OPEN INT32_MAX

/* In these rows, text that is left out is empty, and a share that is left out is one GPU. */
typedef struct {
    const char *id, *owner;
    int from, to;
    const char *gpus, *job, *cluster;
    int milligpus, job_state, suspended;
    bool has_no_gpus;
} LeaseRow;

typedef struct {
    const char *owner;
    int from, to;
    const char *device, *whole, *label, *job, *cluster;
    int key_id, sequence;
    bool is_estimate, has_no_share;
} AllocationRow;

typedef struct {
    const char *owner, *tenant;
    int from;
    const char *cluster;
} MappingRow;

typedef struct {
    const char *name;
    AllocationRow seen;   /* of the session "s", on "GPU-0" unless it says otherwise */
    const char *expected; /* each part's time, tenant, lease and match status */
    LeaseRow leases[2];
    MappingRow mappings[2];
    AllocationRow other; /* of the same session and device */
    const char *assigned;
} Scenario;

// clang-format off
static const Scenario scenarios[] = {
    {"the owner is the tenant", {"acme", 0, 60}, "0-60 acme - billed"},
    {"no owner", {"", 0, 60}, "0-60 " UNATTRIBUTED " - billed"},
    {"a mapping cuts a session", {"lab", 0, 60}, "0-20 lab - billed, 20-60 acme - billed",
     .mappings = {{"lab", "acme", 20}}},
    {"the later mapping applies", {"lab", 0, 60}, "0-20 acme - billed, 20-60 bolt - billed",
     .mappings = {{"lab", "acme", -9}, {"lab", "bolt", 20}}},
    {"a cluster's mapping beats a later general one", {"lab", 0, 60, .cluster = "c"},
     "0-60 acme - billed", .mappings = {{"lab", "acme", -9, "c"}, {"lab", "bolt", 20}}},
    {"another cluster's mapping", {"lab", 0, 60, .cluster = "c"}, "0-60 lab - billed",
     .mappings = {{"lab", "acme", -9, "d"}}},
    {"an assignment beats a mapping", {"lab", 0, 60}, "0-60 bolt - billed",
     .mappings = {{"lab", "acme", -9}}, .assigned = "bolt"},

    {"a lease of the GPU", {"acme", 0, 60},
     "0-20 acme - billed, 20-40 acme L leased, 40-60 acme - billed",
     {{"L", "acme", 20, 40, "GPU-0"}}},
    {"a lease of another GPU", {"acme", 0, 60}, "0-60 acme - billed",
     {{"L", "acme", 0, 60, "GPU-1"}}},
    {"a slice of a leased GPU", {"acme", 0, 60, "MIG-1", "GPU-0"}, "0-60 acme L leased",
     {{"L", "acme", 0, OPEN, "GPU-0"}}},
    {"a lease of no GPUs", {"acme", 0, 60, .label = "L"}, "0-60 acme - billed",
     {{"L", "acme", 0, 60, "GPU-0", .has_no_gpus = true}}},
    {"a wholly leased GPU, whoever is seen", {"bolt", 0, 60}, "0-60 acme L leased",
     {{"L", "acme", 0, 60, "GPU-0"}}},
    {"another tenant on a partly leased GPU", {"bolt", 0, 60}, "0-60 bolt - unmatched",
     {{"L", "acme", 0, 60, "GPU-0", .milligpus = 999}}},
    {"one GPU spread over two is half of each", {"bolt", 0, 60}, "0-60 bolt - unmatched",
     {{"L", "acme", 0, 60, "GPU-0,GPU-1"}}},
    {"no owner on a partly leased GPU", {"", 0, 60}, "0-60 acme L leased",
     {{"L", "acme", 0, 60, "GPU-0", .milligpus = 500}}},
    {"the tenant's own lease comes first", {"bolt", 0, 60}, "0-60 bolt M leased",
     {{"L", "acme", 0, 60, "GPU-0", .milligpus = 500}, {"M", "bolt", 0, 60, "GPU-0", .milligpus = 500}}},
    {"no guess between two leases of others", {"cogs", 0, 60}, "0-60 cogs - leased",
     {{"L", "acme", 0, 60, "GPU-0", .milligpus = 500}, {"M", "bolt", 0, 60, "GPU-0", .milligpus = 500}}},

    {"a label outlasts its lease", {"bolt", 0, 60, .label = "L"},
     "0-40 acme L leased, 40-60 acme L billed", {{"L", "acme", 0, 40}}},
    {"a label beats the GPU", {"bolt", 0, 60, .label = "M"}, "0-60 cogs M leased",
     {{"L", "bolt", 0, 60, "GPU-0"}, {"M", "cogs", 0, 60}}},
    {"a lease that covers the time beats a label", {"bolt", 0, 60, .label = "M"},
     "0-20 cogs M leased, 20-60 acme L leased", {{"L", "acme", 0, 60, "GPU-0"}, {"M", "cogs", 0, 20}}},

    {"a lease that names no GPUs may be the same use", {"acme", 0, 60},
     "0-20 acme - billed, 20-60 acme - unmatched", {{"L", "acme", 20, OPEN}}},
    {"but not if it is another tenant's", {"acme", 0, 60}, "0-60 acme - billed", {{"L", "bolt", 0, 60}}},
    {"or of another cluster", {"acme", 0, 60, .cluster = "c"}, "0-60 acme - billed",
     {{"L", "acme", 0, 60, .cluster = "d"}}},
    {"or of another job", {"acme", 0, 60, .job = "7"}, "0-60 acme - billed",
     {{"L", "acme", 0, 60, .job = "8", .job_state = JOB_ENDED}}},
    {"an array task's id does not show that", {"acme", 0, 60, .job = "7"}, "0-60 acme - unmatched",
     {{"L", "acme", 0, 60, .job = "8_1", .job_state = JOB_ENDED}}},

    {"Slurm's record of an ended job is all of it", {"", 0, 60, .job = "7"}, "0-60 acme L leased",
     {{"L", "acme", 10, 50, .job = "7", .job_state = JOB_ENDED}}},
    {"the agent takes over a running job", {"", 0, 60, .job = "7"},
     "0-50 acme L leased, 50-60 acme L billed", {{"L", "acme", 10, 50, .job = "7", .job_state = JOB_RUNNING}}},
    {"a job of another cluster", {"acme", 0, 60, .job = "7", .cluster = "c"}, "0-60 acme - billed",
     {{"L", "acme", 0, 60, .job = "7", .cluster = "d", .job_state = JOB_ENDED}}},
    {"1 second after a job is still the job", {"acme", 51, 60, .job = "7"}, "51-60 acme L leased",
     {{"L", "acme", 0, 50, .job = "7", .job_state = JOB_ENDED}}},
    {"2 seconds after it is not", {"acme", 52, 60, .job = "7"}, "52-60 acme - billed",
     {{"L", "acme", 0, 50, .job = "7", .job_state = JOB_ENDED}}},
    {"suspended time extends a job", {"acme", 52, 60, .job = "7"}, "52-60 acme L leased",
     {{"L", "acme", 0, 50, .job = "7", .job_state = JOB_ENDED, .suspended = 5}}},
    {"the run under way, and else the one overlapped most", {"acme", 0, 60, .job = "7"},
     "0-10 acme L leased, 10-60 acme M leased",
     {{"L", "acme", 0, 10, .job = "7", .job_state = JOB_ENDED}, {"M", "acme", 20, 60, .job = "7", .job_state = JOB_ENDED}}},
    {"a job reaches one day past its end", {"acme", DAY, DAY + 60, .job = "7"},
     "86400-86450 acme L leased, 86450-86460 acme - unmatched",
     {{"L", "acme", 0, 50, .job = "7", .job_state = JOB_ENDED}}, .other = {"acme", 0, 50, .job = "7"}},

    {"the lower signing key is counted", {"acme", 0, 60, .key_id = 2},
     "0-20 acme - billed, 20-40 acme - duplicate, 40-60 acme - billed", .other = {"acme", 20, 40, .key_id = 1}},
    {"and the higher is not", {"acme", 0, 60, .key_id = 1}, "0-60 acme - billed",
     .other = {"acme", 20, 40, .key_id = 2}},
    {"the earlier batch is counted", {"acme", 0, 60, .sequence = 2}, "0-60 acme - duplicate",
     .other = {"acme", 0, 60, .sequence = 1}},
    {"one batch does not contradict itself", {"acme", 0, 60}, "0-60 acme - billed", .other = {"bolt", 0, 60}},
    {"a duplicate belongs to no lease", {"bolt", 0, 60, .key_id = 2}, "0-60 bolt - duplicate",
     {{"L", "acme", 0, 60, "GPU-0"}}, .other = {"acme", 0, 60, .key_id = 1}},
    {"an estimate yields to any agent", {"acme", 0, 60, .is_estimate = true},
     "0-20 acme - duplicate, 20-60 acme - billed", .other = {"acme", 0, 20, .key_id = 9}},
    {"an agent yields to no estimate", {"acme", 0, 60, .key_id = 9}, "0-60 acme - billed",
     .other = {"acme", 0, 20, .is_estimate = true}},
    {"an estimate of no share cancels one", {"acme", 0, 60, .is_estimate = true},
     "0-20 acme - duplicate, 20-60 acme - billed", .other = {"acme", 0, 20, .is_estimate = true, .has_no_share = true}},
};

static const struct {
    const char *name;
    RecordType type;
    const char *api_key;
    bool needs_mapping;
    MappingRow mappings[2];
    const char *tenant;
} events[] = { /* Each is of the owner "lab", at time 0, from the source or cluster "c". */
    {"the owner pays", RECORD_REQUEST, "k", false, {{0}}, "lab"},
    {"unless a mapping is required", RECORD_REQUEST, "k", true, {{0}}, UNATTRIBUTED},
    {"a mapping from that instant", RECORD_REQUEST, "", true, {{"lab", "acme", 0}}, "acme"},
    {"a mapping from a second later", RECORD_REQUEST, "", false, {{"lab", "acme", 1}}, "lab"},
    {"the API key beats the owner", RECORD_QUANTITY, "k", false, {{"lab", "acme"}, {"k", "bolt"}}, "bolt"},
    {"a source is a cluster", RECORD_REQUEST, "", false, {{"lab", "acme", 0, "c"}, {"lab", "bolt", 0, "d"}}, "acme"},
    {"a counter has a cluster", RECORD_COUNTER, "", false, {{"lab", "acme", 0, "c"}}, "acme"},
};
// clang-format on

static const char *or_empty(const char *text)
{
    return text ? text : "";
}

static Range span_of(int from, int to)
{
    return (Range){START_MS + from * SECOND_MS, to == OPEN ? NEVER_MS : START_MS + to * SECOND_MS};
}

static LeaseRecord lease_of(const LeaseRow *row)
{
    return (LeaseRecord){RECORD_LEASE,
                         row->owner,
                         row->id,
                         "H100",
                         span_of(row->from, row->to),
                         or_empty(row->gpus),
                         "",
                         or_empty(row->cluster),
                         or_empty(row->job),
                         row->has_no_gpus ? 0
                         : row->milligpus ? row->milligpus
                                          : WHOLE_GPU,
                         .job_state = row->job_state,
                         row->suspended * SECOND_MS,
                         .labels = ""};
}

static Allocation allocation_from(const AllocationRow *row)
{
    return (Allocation){.seen = {RECORD_ALLOCATION, row->owner, "s", "H100",
                                 span_of(row->from, row->to), row->device ? row->device : "GPU-0",
                                 or_empty(row->whole), or_empty(row->label), or_empty(row->cluster),
                                 or_empty(row->job), row->has_no_share ? 0 : WHOLE_GPU, ""},
                        .source = {row->is_estimate ? SERVER_NODE : "node-1", row->key_id, 1,
                                   row->sequence, row->sequence}};
}

static MappingRecord mapping_of(const MappingRow *row)
{
    return (MappingRecord){
        RECORD_MAPPING,         row->owner, "", "", span_of(row->from, row->from), row->tenant,
        or_empty(row->cluster), .split = ""};
}

static GArray *mappings_of(const MappingRow *rows, const char *owner)
{
    GArray *mappings = g_array_new(false, false, sizeof(MappingRecord));
    for (const MappingRow *row = rows; row < rows + 2 && row->owner; row++) {
        MappingRecord mapping = mapping_of(row);
        if (text_equal(row->owner, owner))
            g_array_append_val(mappings, mapping);
    }
    return mappings;
}

static Declarations declarations_of(const MappingRow *rows)
{
    Declarations declarations = declarations_new();
    for (const MappingRow *row = rows; row < rows + 2 && row->owner; row++)
        declarations_add(&declarations, &(Record){.mapping = mapping_of(row)});
    return declarations;
}

/* Adds a part to a description, and joins it to the last one if they differ only in time. */
static void describe(GString *text, Range span, const char *tenant, const char *lease,
                     const char *status)
{
    int from = (int)((span.from_ms - START_MS) / SECOND_MS),
        to = (int)((span.to_ms - START_MS) / SECOND_MS);
    g_autofree char *rest = g_strdup_printf(" %s %s %s", tenant, *lease ? lease : "-", status);
    g_autofree char *ending = g_strdup_printf("-%d%s", from, rest);
    if (g_str_has_suffix(text->str, ending))
        g_string_truncate(text, text->len - strlen(ending));
    else
        g_string_append_printf(text, "%s%d", text->len ? ", " : "", from);
    g_string_append_printf(text, "-%d%s", to, rest);
}

typedef struct {
    GArray *segments, *time;
} Leased;

static const GArray *leased_time(void *data, const AllocationRecord *allocation, const char *tenant,
                                 int64_t from_ms G_GNUC_UNUSED)
{
    const Leased *leased = data;
    g_array_set_size(leased->time, 0);
    for (guint i = 0; i < leased->segments->len; i++) {
        const LeaseSegment *segment = &g_array_index(leased->segments, LeaseSegment, i);
        if (text_equal(segment->tenant, tenant) && lease_segment_may_bill(segment, allocation))
            interval_set_add(leased->time, segment->span);
    }
    interval_set_normalize(leased->time);
    return leased->time;
}

static char *attribute_live(const Scenario *scenario)
{
    static const char *const statuses[] = {"billed", "leased", "unmatched", "duplicate"};
    static const GArray no_mappings;
    Allocation allocation = allocation_from(&scenario->seen),
               other = allocation_from(&scenario->other);
    g_autoptr(GArray) stored = g_array_new(false, false, sizeof(Allocation)),
                      leases = g_array_new(false, false, sizeof(LeaseRecord)),
                      segments = g_array_new(false, false, sizeof(LeaseSegment)),
                      time = interval_set_new(),
                      mappings = mappings_of(scenario->mappings, allocation.seen.owner);
    g_array_append_vals(stored, &other, scenario->other.owner != NULL);
    FOR_EACH(row, scenario->leases) {
        LeaseRecord lease = lease_of(row);
        g_array_append_vals(leases, &lease, row->id != NULL);
    }
    circumstances_select_leases(leases);

    g_auto(Circumstances) circumstances = {
        {allocation.seen.owner, allocation.seen.cluster, scenario->assigned, mappings},
        g_array_new(false, false, sizeof(Candidate)),
        circumstances_outranked_time(&allocation, stored),
        leased_time,
        &(Leased){segments, time}};
    for (guint i = 0; i < leases->len; i++) {
        const LeaseRecord *lease = &g_array_index(leases, LeaseRecord, i);
        Candidate candidate = {*lease,
                               {lease->owner, lease->cluster, NULL, &no_mappings},
                               circumstances_session_overlap_ms(lease, &allocation, stored)};
        g_array_append_val(circumstances.candidates, candidate);
        g_autoptr(GArray) cut = lease_segments_cut(lease, &candidate.payer, NULL);
        g_array_append_vals(segments, cut->data, cut->len);
    }

    GString *text = g_string_new(NULL);
    FOR_EACH_PIECE(piece, allocation.seen.span) {
        Attribution got =
            attribution_at(&allocation.seen, &circumstances, piece.from_ms, &piece.to_ms);
        describe(text, piece, got.tenant, got.lease, statuses[got.match_status]);
    }
    return g_string_free(text, false);
}

static Stretch stretch_from(Allocation *allocation)
{
    const BatchSource *source = &allocation->source;
    return stretch_of(
        &(BatchHeader){.key_id = source->key_id, source->run, source->first_sequence, source->node},
        &allocation->seen);
}

static char *attribute_by_recount(const Scenario *scenario)
{
    Declarations declarations = declarations_of(scenario->mappings);
    FOR_EACH(row, scenario->leases)
        if (row->id)
            declarations_add(&declarations, &(Record){.lease = lease_of(row)});
    if (scenario->assigned)
        declarations_add(&declarations,
                         &(Record){.assignment = {RECORD_ASSIGNMENT, scenario->assigned, "s", ""}});
    Allocation allocation = allocation_from(&scenario->seen),
               other = allocation_from(&scenario->other);
    Stretch stretches[] = {stretch_from(&allocation), stretch_from(&other)};
    g_autoptr(GPtrArray) surveyed = g_ptr_array_new();
    for (int i = 0; i < (scenario->other.owner ? 2 : 1); i++)
        g_ptr_array_add(surveyed, &stretches[i]);
    Survey survey = {surveyed};
    MatchingRules *rules = matching_rules_new(&declarations, &survey);

    GString *text = g_string_new(NULL);
    FOR_EACH_PIECE(piece, allocation.seen.span) {
        Match got = matching_rules_attribute(rules, stretches, &piece);
        describe(text, piece, got.payers.tenant, got.lease ? got.lease->session : "",
                 got.is_duplicate ? "duplicate"
                 : got.is_billed  ? "billed"
                                  : "unbilled");
    }
    matching_rules_free(rules);
    declarations_clear(&declarations);
    return g_string_free(text, false);
}

TEST(the_live_meter_attributes_allocations)
{
    FOR_EACH(scenario, scenarios) {
        g_autofree char *got = attribute_live(scenario);
        assert_case(scenario->name, got, scenario->expected);
    }
}

/* The recount does not say why GPU time is not billed. */
TEST(the_recount_attributes_allocations)
{
    FOR_EACH(scenario, scenarios) {
        g_autofree char *got = attribute_by_recount(scenario);
        g_autoptr(GString) expected = g_string_new(scenario->expected);
        g_string_replace(expected, "leased", "unbilled", 0);
        g_string_replace(expected, "unmatched", "unbilled", 0);
        assert_case(scenario->name, got, expected->str);
    }
}

static Record event_of(RecordType type, const char *api_key, bool needs_mapping)
{
    Range instant = span_of(0, 0);
    if (type == RECORD_REQUEST)
        return (Record){
            .request = {type, "lab", "e", "llama", instant, "c", api_key, needs_mapping}};
    if (type == RECORD_QUANTITY)
        return (Record){
            .quantity = {type, "lab", "e", "disk", instant, "c", api_key, needs_mapping, "m"}};
    return (Record){.counter = {type, "lab", "e", "llama", instant, "server", "c"}};
}

TEST(both_find_who_pays_for_an_event)
{
    FOR_EACH(row, events) {
        Record event = event_of(row->type, row->api_key, row->needs_mapping);
        g_autoptr(GArray) of_owner = mappings_of(row->mappings, "lab"),
                          of_key = mappings_of(row->mappings, row->api_key);
        assert_case(row->name, event_payer(&event, of_owner, of_key).tenant, row->tenant);

        Declarations declarations = declarations_of(row->mappings);
        assert_case(row->name, declarations_event_payer(&declarations, &event, row->api_key).tenant,
                    row->tenant);
        declarations_clear(&declarations);
    }
}

TEST(a_lease_is_cut_where_its_payer_changes)
{
    static const struct {
        const char *name;
        LeaseRow lease;
        const char *model, *expected; /* each segment's time, tenant, SKU and state */
    } cases[] = {
        {"before the mapping", {"L", "lab", 0, 20}, NULL, "0-20 lab H100 closed"},
        {"across it", {"L", "lab", 0, 60}, NULL, "0-20 lab H100 closed, 20-60 acme H100 closed"},
        {"from it", {"L", "lab", 20, 60}, "A100", "20-60 acme A100 closed"},
        {"with no end", {"L", "lab", 0, OPEN}, NULL, "0-20 lab H100 open, 20-99 acme H100 open"},
        {"with no length", {"L", "lab", 5, 5}, NULL, "5-5 lab H100 closed"},
        {"with no GPUs", {"L", "lab", 0, 60, .has_no_gpus = true}, NULL, ""},
    };
    g_autoptr(GArray) mappings = mappings_of((MappingRow[2]){{"lab", "acme", 20}}, "lab");
    FOR_EACH(each, cases) {
        LeaseRecord lease = lease_of(&each->lease);
        g_autoptr(GArray) segments =
            lease_segments_cut(&lease, &(Payer){"lab", "", NULL, mappings}, each->model);
        g_autoptr(GString) got = g_string_new(NULL);
        for (guint i = 0; i < segments->len; i++) {
            const LeaseSegment *segment = &g_array_index(segments, LeaseSegment, i);
            describe(got, range_overlap(segment->span, span_of(0, 99)), segment->tenant,
                     segment->sku, segment->is_open ? "open" : "closed");
        }
        assert_case(each->name, got->str, each->expected);
    }
}

TEST(a_lease_that_is_found_twice_is_one_candidate)
{
    g_autoptr(GArray) leases = g_array_new(false, false, sizeof(LeaseRecord));
    static const LeaseRow rows[] = {{"M"}, {"L"}, {"M"}, {"K", .has_no_gpus = true}};
    FOR_EACH(row, rows) {
        LeaseRecord lease = lease_of(row);
        g_array_append_val(leases, lease);
    }
    circumstances_select_leases(leases);
    assert_int_equal(leases->len, 2);
    assert_string_equal(g_array_index(leases, LeaseRecord, 0).session, "L");
    assert_string_equal(g_array_index(leases, LeaseRecord, 1).session, "M");
}

TEST(each_allocation_of_a_session_overlaps_its_job_once)
{
    LeaseRecord run = lease_of(&(LeaseRow){"L", "acme", 0, 100, .job = "7"});
    Allocation first = allocation_from(&(AllocationRow){"acme", 10, 20, .job = "7"}),
               second = allocation_from(&(AllocationRow){"acme", 20, 50, .job = "7"});
    g_autoptr(GArray) stored = g_array_new(false, false, sizeof(Allocation));
    first.id = 1;
    g_array_append_val(stored, first);
    assert_int_equal(circumstances_session_overlap_ms(&run, &first, stored), 10000);
    assert_int_equal(circumstances_session_overlap_ms(&run, &second, stored), 40000);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_live_meter_attributes_allocations),
        cmocka_unit_test(the_recount_attributes_allocations),
        cmocka_unit_test(both_find_who_pays_for_an_event),
        cmocka_unit_test(a_lease_is_cut_where_its_payer_changes),
        cmocka_unit_test(a_lease_that_is_found_twice_is_one_candidate),
        cmocka_unit_test(each_allocation_of_a_session_overlaps_its_job_once),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
