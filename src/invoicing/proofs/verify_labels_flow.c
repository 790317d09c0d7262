#include "invoicing/proofs/verify_labels_flow.h"

#include <inttypes.h>

#include "metering/evidence/evidence_sql.h"
#include "metering/evidence/stored_evidence_flow.h"
#include "model/check.h"
#include "platform/kernel/epochs_sql.h"
#include "platform/tenants/tenant_labels_sql.h"

#define PART "labels"
#define REMEDY "; `gpumeter rebuild` stores the signed labels again"

typedef struct {
    Store *store;
    GArray *checks;
    GHashTable *unsigned_rows; /* their descriptions */
} Comparing;

static char *describe(TenantLabels row)
{
    return g_strdup_printf("%s, revision %" PRId64 " in epoch %" PRId64 ": %s", row.tenant,
                           row.revision, row.epoch, row.labels);
}

static bool take_batch(const Evidence *evidence, void *data)
{
    const Comparing *comparing = data;
    g_auto(Batch) batch = {0};
    if (!evidence_decode(comparing->store, evidence, &batch))
        return false;
    for (guint i = 0; i < batch.records->len; i++) {
        const LabelsRecord *record = &g_array_index(batch.records, Record, i).labels;
        g_autofree char *text = describe(
            (TenantLabels){record->owner, record->labels, record->revision, evidence->epoch});
        if (!g_hash_table_remove(comparing->unsigned_rows, text))
            checks_flaw(comparing->checks, PART, text, "it is signed, and not stored" REMEDY);
    }
    return true;
}

static void flag_unsigned(gpointer text, gpointer same G_GNUC_UNUSED, gpointer checks)
{
    checks_flaw(checks, PART, text, "it is stored, and not signed" REMEDY);
}

void verify_tenant_labels(Store *store, GArray *checks)
{
    if (checks_count_flaws(checks, "evidence") > 0)
        return;
    g_autoptr(GArray) rows = store_list_tenant_labels(store);
    g_autoptr(GHashTable) unsigned_rows =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < rows->len; i++)
        g_hash_table_add(unsigned_rows, describe(g_array_index(rows, TenantLabels, i)));
    store_scan_time(store, BATCH_LABELS, ALL_TIME, EPOCH_WAITING, take_batch,
                    &(Comparing){store, checks, unsigned_rows});
    g_hash_table_foreach(unsigned_rows, flag_unsigned, checks);
    if (rows->len > 0 && checks_count_flaws(checks, PART) == 0)
        checks_add(checks, PART, true, "", "%u revision%s of tenants' labels as signed", rows->len,
                   plural(rows->len));
}
