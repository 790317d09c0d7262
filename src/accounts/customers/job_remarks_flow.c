#include "accounts/customers/job_remarks_flow.h"

#include "accounts/pricing/lookalike_labels_flow.h"
#include "accounts/receivables/account_flow.h"
#include "metering/ingest/lookalike_owners_flow.h"
#include "model/priced_sku.h"
#include "model/words.h"
#include "record/record.h"

/* Each lookup loads one owner's prices. `close` remarks on whatever is left. */
enum {
    LOOKUPS_MAX = 200
};

static bool remark_on_job(const Import *import, const LeaseRecord *job, int64_t line)
{
    g_auto(Account) account = account_load_prices(import->context, job->owner);
    const Tariff *tariff = &account.tariff;
    int64_t start_ms = job->span.from_ms;
    PricedSku priced = priced_sku_find(tariff->skus, tariff->prices, &meter_gpu_time, job->sku,
                                       CLASS_ON_DEMAND, start_ms);
    const char *other =
        priced_sku_lookalike(tariff->skus, tariff->prices, priced.sku, CLASS_ON_DEMAND, start_ms);
    if (!other)
        return false;
    g_autofree char *arguments = words_arguments("sku", priced.sku, "other", other);
    g_autofree char *sentence = words_render(english, "close.lookalike_priced_as_any", arguments);
    faults_add(&import->sheet->remarks, line, NULL, "%s", sentence);
    return true;
}

bool job_remarks_add(void *data, GError **error G_GNUC_UNUSED)
{
    const Import *import = data;
    const Sheet *sheet = import->sheet;
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) remarked = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < sheet->values->len && g_hash_table_size(seen) < LOOKUPS_MAX; i++) {
        const LeaseRecord *job = &g_array_index(sheet->values, LeaseRecord, i);
        if (job->milligpus > 0 && !g_hash_table_contains(remarked, job->sku) &&
            g_hash_table_add(seen, g_strjoin("\n", job->owner, job->sku, NULL)) &&
            remark_on_job(import, job, g_array_index(sheet->lines, int64_t, i)))
            g_hash_table_add(remarked, (char *)job->sku);
    }
    lookalike_labels_remark(import, offsetof(LeaseRecord, labels));
    lookalike_owners_remark_on_usage(import, offsetof(LeaseRecord, owner));
    return true;
}
