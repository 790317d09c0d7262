/* The batch's codec, and the judgement of what an agent sends. */
#include "metering/ingest/readings.h"
#include "support.h"

#define START_MS INT64_C(1772323200000) /* 2026-03-01T00:00:00Z */
#define SECONDS(from, to)                                                                          \
    {                                                                                              \
        START_MS + (from)*SECOND_MS, START_MS + (to)*SECOND_MS                                     \
    }

// clang-format off
/* The worked example of docs/batch-format.md. */
static const Record example[] = {
    {.allocation = {RECORD_ALLOCATION, "acme", "7", "H100", SECONDS(0, 20), "GPU-0", "", "", "", "", 1000, .labels = ""}},
    {.sample = {RECORD_SAMPLE, "acme", .span = SECONDS(0, 10), .memory_mib = 40960, 500, UNKNOWN}},
    {.sample = {RECORD_SAMPLE, "acme", .span = SECONDS(10, 20), .memory_mib = 40960, 450, UNKNOWN}},
    {.allocation = {RECORD_ALLOCATION, "bolt", "8", "H100", SECONDS(5, 20), "GPU-1", "", "", "", "", 250, .labels = ""}},
};
static const char example_hex[] =
    "474d420101009d24e2eeaf27c2a0000000000000000101066e6f64652d3100a0d4c8b5ca3380b8c7b5ca33a0d4c8"
    "b5ca33000000000000000181f2dbaa0d2978468ccca58677ea5a93deaad32345c59b37a49937fc4a834075bb40cf"
    "f20521a6cd58f3a800a635fce67415a387a60bf5d3963126bcde3d2db7ee8f560a5a8121e8ecc7c8de223f1c2324"
    "3f3cde9312da33f348466cbf62f603a0a1a2a3a4a5a6a7a8a9aaabacadaeaf270461636d65013ec0b80201370448"
    "313030054750552d30d00f021ea09c01808005e807010208631b04626f6c74013f904eb0ea010138044831303005"
    "4750552d31f403";

static const Record readings[] = {
    {.fault = {RECORD_FAULT, "", .span = SECONDS(0, 10), "GPU-0", FAULT_XID, 79}},
    {.allocation = {RECORD_ALLOCATION, "", "7", "H100", SECONDS(0, 20), "GPU-0", "", "l", "c", "7", 0, .labels = ""}},
    {.sample = {RECORD_SAMPLE, "", .span = SECONDS(5, 10), .memory_mib = UNKNOWN, 0, 1000}},
    {.allocation = {RECORD_ALLOCATION, "", "7", "H100", SECONDS(0, 20), "GPU-1", "", "l", "c", "7", 1, .labels = ""}},
};
static const Record leases[] = {
    {.lease = {RECORD_LEASE, "acme", "1", "H100", {START_MS, NEVER_MS}, "a,b", "n", "", "", 1, .labels = ""}},
    {.lease = {RECORD_LEASE, "acme", "2", "H100", {START_MS, NEVER_MS}, "", "", "", "", .revision = INT32_MAX, .labels = ""}},
    {.lease = {RECORD_LEASE, "acme", "3", "A100", SECONDS(-9, -9), "", "", "c", "3", 1000000000, 0, JOB_ENDED, 5000, .labels = ""}},
    {.lease = {RECORD_LEASE, "北京", "4", "A100", {INSTANT_MIN_MS, INSTANT_MAX_MS}, "", "", "", "", .labels = ""}},
};
static const Record requests[] = {
    {.request = {RECORD_REQUEST, "", "a", "llama", SECONDS(9, 9), "api", "key", .tokens = {1, 2, 3, 4}, .network = "", .labels = ""}},
    {.request = {RECORD_REQUEST, "", "b", "llama", SECONDS(0, 0), "api", "", .tokens = {REQUEST_TOKENS_MAX}, .network = "", .labels = ""}},
    {.request = {RECORD_REQUEST, "", "c", "llama", SECONDS(0, 0), "api", "", .network = "", "tier=batch,user=a%2Cb", 1}},
};
static const Record labels[] = {
    {.labels = {RECORD_LABELS, "acme", .span = SECONDS(0, 0), "department=physics", 1}},
    {.labels = {RECORD_LABELS, "bolt", .span = SECONDS(0, 0), "", 2}},
};
static const Record totals[] = {
    {.total = {RECORD_TOTAL, "acme", .sku = "H100", SECONDS(0, 0), "card_time", INT64_MAX, 1}},
};
static const Record zones[] = {
    {.zone = {RECORD_ZONE, "acme", .span = SECONDS(0, 0), "Asia/Shanghai", 1}},
};
static const Record mappings[] = {
    {.mapping = {RECORD_MAPPING, "lab", .span = SECONDS(0, 0), "acme", "c", 1, ""}},

};
static const Record assignments[] = {
    {.assignment = {RECORD_ASSIGNMENT, "acme", "7", .span = SECONDS(0, 0)}},
};
// clang-format on

static const struct {
    BatchKind kind;
    const Record *records;
    size_t count;
} batches[] = {
    {BATCH_READINGS, example, G_N_ELEMENTS(example)},
    {BATCH_READINGS, readings, G_N_ELEMENTS(readings)},
    {BATCH_LEASES, leases, G_N_ELEMENTS(leases)},
    {BATCH_REQUESTS, requests, G_N_ELEMENTS(requests)},
    {BATCH_ZONES, zones, G_N_ELEMENTS(zones)},
    {BATCH_MAPPINGS, mappings, G_N_ELEMENTS(mappings)},
    {BATCH_ASSIGNMENTS, assignments, G_N_ELEMENTS(assignments)},
    {BATCH_TOTALS, totals, G_N_ELEMENTS(totals)},
    {BATCH_LABELS, labels, G_N_ELEMENTS(labels)},
};

static GBytes *sign_as(BatchKind kind, const Record *records, size_t count)
{
    BatchHeader header = header_for(records, count, 1);
    header.kind = kind;
    return sign_batch(header, records, count);
}

/* Judges a copy of exactly this size, so that a sanitizer sees any read past its end. */
static Outcome evaluate(const void *data, size_t size)
{
    g_autofree uint8_t *copy = g_memdup2(data, size);
    g_auto(Batch) batch;
    if (!batch_open(&batch, (Blob){copy, size}, NULL))
        return OUTCOME_MALFORMED;
    Signer signer = test_signer();
    return readings_verify(&batch, &signer.public_key, false, START_MS, NULL);
}

static Outcome verify_signed(BatchHeader header, const Record *records, size_t count)
{
    g_autoptr(GBytes) bytes = sign_batch(header, records, count);
    return evaluate(g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes));
}

TEST(the_example_has_the_specified_bytes)
{
    g_autoptr(GBytes) bytes = sign_as(BATCH_READINGS, example, G_N_ELEMENTS(example));
    Blob blob = blob_of_bytes(bytes);
    char hex[1024];
    assert_string_equal(sodium_bin2hex(hex, sizeof hex, blob.data, blob.size), example_hex);
}

TEST(every_kind_comes_back_as_it_went_in)
{
    FOR_EACH(each, batches) {
        g_autoptr(GBytes) bytes = sign_as(each->kind, each->records, each->count);
        g_auto(Batch) batch;
        assert_succeeds(batch_open, &batch, blob_of_bytes(bytes));
        assert_succeeds(batch_decode, &batch, NULL);
        assert_true(batch_parts_intact(&batch));
        assert_int_equal(batch.records->len, each->count);
        for (size_t i = 0; i < each->count; i++) {
            const Record *sent = &each->records[i], *got = &g_array_index(batch.records, Record, i);
            assert_true(record_equal(got, sent) && range_equal(got->span, sent->span));
            for (int kind = 0; sent->type == RECORD_REQUEST && kind < TOKEN_KINDS; kind++)
                assert_int_equal(got->request.tokens[kind], sent->request.tokens[kind]);
        }
    }
}

TEST(one_owners_records_are_read_alone)
{
    g_autoptr(GBytes) bytes = sign_as(BATCH_READINGS, example, G_N_ELEMENTS(example));
    g_auto(Batch) batch;
    assert_succeeds(batch_open, &batch, blob_of_bytes(bytes));
    assert_succeeds(batch_decode, &batch, "bolt");
    assert_int_equal(batch.records->len, 1);
    assert_true(record_equal(&g_array_index(batch.records, Record, 0), &example[3]));
}

TEST(any_changed_missing_or_added_byte_is_refused)
{
    size_t size = 0;
    g_autofree uint8_t *bytes =
        g_bytes_unref_to_data(sign_as(BATCH_READINGS, example, G_N_ELEMENTS(example)), &size);
    assert_int_equal(evaluate(bytes, size), OUTCOME_ACCEPTED);
    for (size_t i = 0; i < size; i++) {
        assert_int_not_equal(evaluate(bytes, i), OUTCOME_ACCEPTED);
        for (int change = 1; change < 256; change++) {
            bytes[i] ^= (uint8_t)change;
            assert_int_not_equal(evaluate(bytes, size), OUTCOME_ACCEPTED);
            bytes[i] ^= (uint8_t)change;
        }
    }
    bytes = g_realloc(bytes, size + 1);
    bytes[size] = 0;
    assert_int_equal(evaluate(bytes, size + 1), OUTCOME_ALTERED);
}

static void damage(GByteArray *bytes, GRand *random)
{
    guint position = (guint)g_rand_int_range(random, 0, (int)bytes->len);
    if (g_rand_int_range(random, 0, 4) == 0)
        g_byte_array_remove_index(bytes, position);
    else
        bytes->data[position] = (uint8_t)g_rand_int(random);
}

/* A node can sign anything, so the decoder meets damage that no signature has screened out.
 * Whatever it takes must have only that one encoding. */
TEST(damaged_records_are_refused_or_encode_back_the_same)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    FOR_EACH(each, batches) {
        g_autoptr(GBytes) sound = sign_as(each->kind, each->records, each->count);
        int taken = 0, refused = 0;
        for (int epoch = 0; epoch < 3000; epoch++) {
            g_autoptr(GByteArray) bytes = g_bytes_unref_to_array(g_bytes_ref(sound));
            for (int count = g_rand_int_range(random, 1, 4); count > 0; count--)
                damage(bytes, random);
            g_autofree uint8_t *exact = g_memdup2(bytes->data, bytes->len);
            g_auto(Batch) batch;
            if (!batch_open(&batch, (Blob){exact, bytes->len}, NULL) ||
                !batch_decode(&batch, NULL, NULL)) {
                refused++;
                continue;
            }
            g_autoptr(GBytes) signed_batch =
                sign_batch(batch.header, (const Record *)batch.records->data, batch.records->len);
            g_auto(Batch) again;
            assert_succeeds(batch_open, &again, blob_of_bytes(signed_batch));
            assert_true(blob_equal(again.parts, batch.parts));
            taken++;
        }
        assert_true(taken > 100 && refused > 100);
    }
}

TEST(gpus_are_conserved)
{
    static const struct {
        const char *device;
        Range span;
        int64_t milligpus;
        Outcome outcome;
    } cases[] = {
        {"GPU-0", SECONDS(10, 20), 400, OUTCOME_ACCEPTED},
        {"GPU-0", SECONDS(10, 20), 401, OUTCOME_INVALID},
        {"GPU-1", SECONDS(10, 20), 1000, OUTCOME_ACCEPTED},
        {"GPU-1", SECONDS(10, 20), 1001, OUTCOME_INVALID},
        {"GPU-1", SECONDS(10, 20), -1, OUTCOME_INVALID},
        {"GPU-1", SECONDS(20, 10), 1, OUTCOME_INVALID},
        {"GPU-0", SECONDS(0, 10), 1000, OUTCOME_ACCEPTED},
        {"GPU-0", SECONDS(20, 30), 1000, OUTCOME_ACCEPTED},
        {"GPU-0", {START_MS, START_MS + 10001}, 1000, OUTCOME_INVALID},
    };
    FOR_EACH(each, cases) {
        Record allocations[] = {
            allocation_of("acme", "1", "GPU-0", (Range)SECONDS(10, 20), 600),
            allocation_of("bolt", "2", each->device, each->span, each->milligpus)};
        assert_int_equal(verify_signed(header_for(allocations, 2, 1), allocations, 2),
                         each->outcome);
    }
}

TEST(no_moment_of_a_session_is_told_twice)
{
    static const struct {
        RecordType type;
        Range span;
        Outcome outcome;
    } cases[] = {
        {RECORD_SAMPLE, SECONDS(10, 20), OUTCOME_ACCEPTED},
        {RECORD_SAMPLE, SECONDS(9, 20), OUTCOME_INVALID},
        {RECORD_SAMPLE, SECONDS(10, 21), OUTCOME_INVALID},
        {RECORD_ALLOCATION, SECONDS(20, 30), OUTCOME_ACCEPTED},
        {RECORD_ALLOCATION, SECONDS(19, 30), OUTCOME_INVALID},
    };
    FOR_EACH(each, cases) {
        Record records[] = {example[0], example[1], example[each->type == RECORD_SAMPLE]};
        records[2].span = each->span;
        records[0].allocation.milligpus = 1;
        if (each->type == RECORD_ALLOCATION)
            records[2].allocation.milligpus = 1;
        assert_int_equal(verify_signed(header_for(records, 3, 1), records, 3), each->outcome);
    }
    assert_int_equal(verify_signed(header_for(&example[1], 1, 1), &example[1], 1), OUTCOME_INVALID);
}

TEST(a_signed_header_must_keep_the_rules)
{
    static const struct {
        BatchHeader header;
        size_t count;
        Outcome outcome;
    } cases[] = {
        {{BATCH_READINGS, .sequence = 1, .covers = SECONDS(0, 3600)}, 4, OUTCOME_ACCEPTED},
        {{BATCH_READINGS, .sequence = 1, .covers = SECONDS(0, 3601)}, 4, OUTCOME_INVALID},
        {{BATCH_READINGS, .sequence = 1, .covers = SECONDS(0, 19)}, 4, OUTCOME_INVALID},
        {{BATCH_READINGS, .sequence = 1, .covers = SECONDS(1, 20)}, 4, OUTCOME_INVALID},
        {{BATCH_READINGS, .sequence = 0, .covers = SECONDS(0, 20)}, 4, OUTCOME_INVALID},
        {{BATCH_READINGS, .sequence = 1, .covers = SECONDS(86000, 86400)}, 0, OUTCOME_ACCEPTED},
        {{BATCH_READINGS, .sequence = 1, .covers = SECONDS(86000, 86401)}, 0, OUTCOME_INVALID},
        {{BATCH_LEASES, .sequence = 1, .covers = SECONDS(0, 20)}, 0, OUTCOME_INVALID},
        {{BATCH_READINGS, .simulated = true}, 0, OUTCOME_SIMULATION_MISMATCH},
        {{BATCH_READINGS, .node = SERVER_NODE}, 0, OUTCOME_UNKNOWN_NODE},
    };
    FOR_EACH(each, cases) {
        BatchHeader header = each->header;
        header.node = header.node ? header.node : "node-1";
        header.sender = "";
        assert_int_equal(verify_signed(header, example, each->count), each->outcome);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_example_has_the_specified_bytes),
        cmocka_unit_test(every_kind_comes_back_as_it_went_in),
        cmocka_unit_test(one_owners_records_are_read_alone),
        cmocka_unit_test(any_changed_missing_or_added_byte_is_refused),
        cmocka_unit_test(damaged_records_are_refused_or_encode_back_the_same),
        cmocka_unit_test(gpus_are_conserved),
        cmocka_unit_test(no_moment_of_a_session_is_told_twice),
        cmocka_unit_test(a_signed_header_must_keep_the_rules),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
