/* Records are decoded whatever the signature says. Those that decode are signed again, and then
 * come back the same, whole and in each owner's excerpt. */
#include "metering/ingest/readings.h"
#include "record/index_entries.h"
#include "target.h"

static void assert_same_records(const GArray *left, const GArray *right)
{
    g_assert_cmpuint(left->len, ==, right->len);
    for (guint i = 0; i < left->len; i++)
        g_assert(record_equal(&g_array_index(left, Record, i), &g_array_index(right, Record, i)));
}

static void check_excerpt(const Batch *whole, const char *owner)
{
    g_autoptr(GBytes) bytes = batch_excerpt(whole, owner);
    g_auto(Batch) excerpt, part;
    g_assert(batch_open_excerpt(&excerpt, blob_of_bytes(bytes), NULL));
    g_assert(batch_parts_intact(&excerpt) && batch_decode(&excerpt, NULL, NULL));
    g_assert(batch_open(&part, whole->bytes, NULL) && batch_decode(&part, owner, NULL));
    assert_same_records(excerpt.records, part.records);
}

static void check_entry(const IndexEntry *entry, void *header)
{
    Range covers = ((const BatchHeader *)header)->covers;
    g_assert(range_equal(range_hull(covers, entry->covers), covers));
}

static void check_decoded(const Batch *batch)
{
    g_autoptr(GBytes) bytes = sign_again(batch);
    g_auto(Batch) again, evaluated;
    g_assert(batch_open(&again, blob_of_bytes(bytes), NULL) && batch_decode(&again, NULL, NULL));
    assert_same_records(batch->records, again.records);
    g_assert(blob_equal(batch->parts, again.parts)); /* There is one encoding. */
    batch_visit_entries(&again, check_entry, &again.header);
    if (again.records->len > 0)
        check_excerpt(&again, g_array_index(again.records, Record, again.records->len / 2).owner);

    g_assert(batch_open(&evaluated, blob_of_bytes(bytes), NULL));
    Outcome outcome =
        readings_verify(&evaluated, &forger.public_key, batch->header.simulated, NOW_MS, NULL);
    g_assert(outcome != OUTCOME_BAD_SIGNATURE && outcome != OUTCOME_ALTERED);
}

static bool take_as(bool (*open)(Batch *batch, Blob bytes, GError **error), Blob input)
{
    g_auto(Batch) batch;
    if (!open(&batch, input, NULL))
        return false;
    IGNORE_RESULT(batch_parts_intact(&batch));
    if (!batch_decode(&batch, NULL, NULL))
        return false;
    check_decoded(&batch);
    return true;
}

static bool take_batch(Blob input)
{
    return take_as(batch_open, input) || take_as(batch_open_excerpt, input);
}

#define SECONDS(from, to) .span = {START_MS + (from)*SECOND_MS, START_MS + (to)*SECOND_MS}

// clang-format off
static const struct {
    BatchKind kind;
    Record records[8]; /* up to one with no type */
} examples[] = {
    {BATCH_READINGS, {
        {.fault = {RECORD_FAULT, "", SECONDS(0, 10), "GPU-2", FAULT_XID, 79}},
        {.allocation = {RECORD_ALLOCATION, "acme", "7", "H100", SECONDS(0, 30), "GPU-0", "", "l", "c", "7", 750, .labels = ""}},
        {.sample = {RECORD_SAMPLE, "acme", SECONDS(0, 10), .memory_mib = 40960, 500, UNKNOWN}},
        {.sample = {RECORD_SAMPLE, "acme", SECONDS(10, 20), .memory_mib = 40960, 450, 700}},
        {.sample = {RECORD_SAMPLE, "acme", SECONDS(20, 30), .memory_mib = UNKNOWN, 0, 750}},
        {.allocation = {RECORD_ALLOCATION, "bolt", "8", "H100", SECONDS(5, 20), "GPU-0", "w", "", "", "", 250, .labels = ""}},
        {.counter = {RECORD_COUNTER, "bolt", "s", "llama", SECONDS(9, 9), "vllm", "", {5, 6}}}}},
    {BATCH_LEASES, {
        {.lease = {RECORD_LEASE, "acme", "1", "H100", {START_MS, NEVER_MS}, "a,b", "n", "", "", 1, .labels = ""}},
        {.lease = {RECORD_LEASE, "北京", "2", "A100", SECONDS(0, 9), "", "", "c", "3", 8000, 1, JOB_ENDED, 5, "qos=high", {4000, 1024}}}}},
    {BATCH_REQUESTS, {
        {.request = {RECORD_REQUEST, "acme", "a", "llama", SECONDS(9, 9), "api", "key", .tokens = {1, 2, 3, 4}, .network = "", .labels = ""}},
        {.quantity = {RECORD_QUANTITY, "acme", "b", "disk", SECONDS(9, 9), "api", "", .meter = "m", 7, .labels = ""}}}},
    {BATCH_ZONES, {{.zone = {RECORD_ZONE, "acme", SECONDS(0, 0), "Asia/Shanghai", 1}}}},
    {BATCH_MAPPINGS, {{.mapping = {RECORD_MAPPING, "lab", SECONDS(0, 0), "acme", "c", .split = ""}}}},
    {BATCH_LABELS, {{.labels = {RECORD_LABELS, "acme", SECONDS(0, 0), "pi=bob,team=a%2Cb", 1}}}},
    {BATCH_ASSIGNMENTS, {{.assignment = {RECORD_ASSIGNMENT, "acme", "7", SECONDS(0, 0)}}}},
    {BATCH_TOTALS, {{.total = {RECORD_TOTAL, "acme", .sku = "H100", SECONDS(0, 0), "card_time", 9, 1}}}},
};
// clang-format on

/* Every kind of batch and type of record. Other targets take the first for an agent's. */
static void add_batches(GPtrArray *seeds)
{
    FOR_EACH(example, examples)
    {
        size_t count = 0;
        while (example->records[count].type)
            count++;
        BatchHeader header = header_for(example->records, count, 1);
        header.kind = example->kind;
        header.signs_off = header.has_successor = header.kind == BATCH_READINGS;
        header.successor = test_signer().public_key;
        g_ptr_array_add(seeds, sign_batch(header, example->records, count));
    }
    g_auto(Batch) batch;
    g_assert(batch_open(&batch, blob_of_bytes(seeds->pdata[0]), NULL));
    g_ptr_array_add(seeds, batch_excerpt(&batch, "acme"));
}

const Target batch_target = {"batch", take_batch, add_batches};
