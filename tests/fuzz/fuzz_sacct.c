/* Every lease that is read can be signed as evidence, and comes back from it the same. */
#include "metering/ingest/sacct.h"
#include "target.h"

#include "metering/ingest/alloc_tres.h"
#include "record/lease.h"

static void check_lease(const Record *record)
{
    const LeaseRecord *lease = &record->lease;
    g_assert(lease_check(lease, NULL));
    g_assert(lease->span.from_ms <= lease->span.to_ms &&
             lease->span.to_ms <= NOW_MS + FUTURE_MAX_MS);
    g_autoptr(GByteArray) encoded = g_byte_array_new();
    g_autoptr(GStringChunk) strings = g_string_chunk_new(256);
    RecordStream before = record_stream_start(lease->owner, START_MS), decoded = before;
    record_encode(encoded, &before, record);
    WireReader reader = {blob_of_array(encoded)};
    record_decode(&reader, strings, &decoded);
    g_assert(!reader.broken && record_equal(record, &decoded.last));
}

static bool take_sacct(Blob input)
{
    static Settings settings;
    if (!settings.zone)
        settings = settings_defaults();
    g_autoptr(GBytes) content = g_bytes_new_static(input.data, input.size);
    InputFile file = {"sacct", content, .zone = zone_find("Europe/Copenhagen", NULL)};
    g_auto(SacctFile) sacct = {gres_sizes_parse("shard=4,xpu=1", NULL)};
    g_auto(Sheet) sheet = {&file, &settings, NOW_MS, .reader = &sacct};
    g_autoptr(GError) error = NULL;
    if (!sacct_read(&sheet, &error)) {
        g_assert(g_utf8_validate(error->message, -1, NULL));
        return false;
    }
    for (guint i = 0; i < sheet.values->len; i++) {
        Record record = {.lease = g_array_index(sheet.values, LeaseRecord, i)};
        g_autofree char *labels = labels_merge(record.lease.labels, "");
        record.lease.labels = labels;
        lease_complete(NULL, &record.lease);
        check_lease(&record);
    }
    return sheet.values->len > 0;
}

static void add_outputs(GPtrArray *seeds)
{
    g_autofree char *advised = g_strconcat(
        SACCT_COLUMNS, "\n",
        "c|7|7|lab|ann|gpu|high|RUNNING|1772323200|Unknown|50|cpu=4;gres/gpu:a100=1;gres/"
        "gpu=3|g[01-03;07]\n"
        "c|7|7|lab|ann|gpu|high|COMPLETED|1772323200|1772323300|100|gres/gpu:a100=1;gres/"
        "gpu=3|r[1-2]n[1-2];x\n"
        "c|7.batch|7.batch|lab|ann|gpu|high|COMPLETED|1772323200|1772323300|100|gres/gpu=3|g01\n"
        "c|8_1|9|lab|ann|gpu|high|PENDING|None|Unknown|0||None assigned\n",
        NULL);
    g_strdelimit(g_strdelimit(advised, ",", '|'), ";", ',');
    add_texts(seeds, advised,
              "JobID|JobName|Account|Start|Elapsed|Suspended|QOS|AllocTRES|\n"
              "1|a\nb|lab|2026-03-29T01:00:00|1-02:03:04|00:10|spot|gres/gpu=1000000|\n"
              "2|a|b|lab|2026-03-01|03:04||normal|gres/gpu=1|\n",
              "JobIDRaw|#Account|#Start|#End|#AllocTRES|#Comment\r\n"
              "2|#|#2026-03-01T00:00:00|#2026-03-01T01:00:00|#gres/gpu:h100=8|#\"x\r\n",
              "\xef\xbb\xbfJobID,Account,Start,ElapsedRaw,AllocTRES\n"
              "3,lab,1772323200,\"3600\",\"gres/gpu:a=999999,gres/gpu:b=1\"\n",
              "JobID Account               Start ElapsedRaw      AllocTRES\n"
              "----- ------- ------------------- ---------- --------------\n"
              "4         lab 2025-10-26T02:30:00         60 gres/shard:a=3\n",
              "{\"errors\": [], \"jobs\": [{\"job_id\": 5, \"account\": \"lab\", \"array\": "
              "{\"job_id\": 4, \"task_id\": {\"set\": true, \"number\": 1}}, \"time\": "
              "{\"start\": 1772323200, \"end\": 0, \"elapsed\": 9}, \"tres\": {\"allocated\": "
              "[{\"type\": \"gres\", \"name\": \"npu\", \"count\": 2}]}}]}");
}

const Target sacct_target = {"sacct", take_sacct, add_outputs};
