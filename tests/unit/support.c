#include "support.h"

#include <ftw.h>
#include <libpq-fe.h>
#include <stdio.h>
#include <stdlib.h>

static char *scratch_root;

void assert_case(const char *name, const char *result, const char *pattern)
{
    if (!g_pattern_match_simple(pattern, result))
        fail_msg("%s: got \"%s\", expected \"%s\"", name, result, pattern);
}

int64_t at(const char *time)
{
    g_autoptr(GDateTime) parsed = g_date_time_new_from_iso8601(time, NULL);
    assert_non_null(parsed);
    return g_date_time_to_unix(parsed) * 1000 + (g_date_time_get_microsecond(parsed) + 500) / 1000;
}

static int remove_entry(const char *path, const struct stat *status G_GNUC_UNUSED,
                        int type G_GNUC_UNUSED, struct FTW *place G_GNUC_UNUSED)
{
    return remove(path);
}

static void remove_scratch(void)
{
    nftw(scratch_root, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

const char *scratch_folder(void)
{
    static GStringChunk *paths;
    if (!scratch_root) {
        scratch_root = g_dir_make_tmp("gpumeter-test-XXXXXX", NULL);
        assert_non_null(scratch_root);
        paths = g_string_chunk_new(1024);
        atexit(remove_scratch);
    }
    g_autofree char *path = g_build_filename(scratch_root, "XXXXXX", NULL);
    assert_non_null(g_mkdtemp(path));
    return g_string_chunk_insert(paths, path);
}

void scratch_empty(const char *folder)
{
    assert_int_equal(nftw(folder, remove_entry, 8, FTW_DEPTH | FTW_PHYS), 0);
    assert_int_equal(mkdir(folder, 0700), 0);
}

const char *scratch_store(void)
{
    const char *server = g_getenv("GPUMETER_POSTGRES"), *folder = scratch_folder();
    if (!server)
        return folder;
    g_autofree char *name = g_strdup_printf("store_%08x%08x", g_random_int(), g_random_int());
    g_autofree char *sql = g_strconcat("CREATE DATABASE ", name, NULL);
    g_autofree char *url = g_strconcat(server, "&dbname=", name, NULL);
    PGconn *link = PQconnectdb(server);
    PQclear(PQexec(link, sql));
    assert_string_equal(PQerrorMessage(link), "");
    PQfinish(link);
    return g_intern_string(url);
}

static Digest counting_from(uint8_t first)
{
    Digest digest;
    for (size_t i = 0; i < sizeof digest.bytes; i++)
        digest.bytes[i] = (uint8_t)(first + i);
    return digest;
}

Signer test_signer(void)
{
    assert_true(sodium_init() >= 0);
    return signer_from_seed(counting_from(0));
}

Record allocation_of(const char *owner, const char *session, const char *device, Range span,
                     int64_t milligpus)
{
    return (Record){.allocation = {RECORD_ALLOCATION, owner, session, "H100", span, device, "", "",
                                   "", "", milligpus, ""}};
}

BatchHeader header_for(const Record *records, size_t count, int64_t sequence)
{
    Range covers = NO_TIME;
    for (size_t i = 0; i < count; i++)
        covers = range_hull(covers, record_covers(&records[i]));
    return (BatchHeader){.kind = BATCH_READINGS,
                         .run = 1,
                         .sequence = sequence,
                         .node = "node-1",
                         .sender = "",
                         .signed_ms = covers.to_ms,
                         .covers = covers,
                         .boot = 1};
}

GBytes *sign_batch(BatchHeader header, const Record *records, size_t count)
{
    Signer signer = test_signer();
    return batch_sign(header, records, count, &signer, counting_from(0xa0));
}
