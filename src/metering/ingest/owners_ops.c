#include "metering/ingest/lookalike_owners_flow.h"
#include "metering/ingest/owner_file.h"
#include "metering/ingest/owners_flow.h"
#include "metering/live/owners_sql.h"
#include "model/name.h"
#include "platform/kernel/call.h"
#include "platform/kernel/loading_call.h"
#include "platform/tenants/tenants_call.h"

static bool load_mappings(Call *call, GError **error)
{
    return loading_run(call,
                       &(Loader){owner_file_read, import_mappings, tenants_warn_of_lookalikes,
                                 .remark = lookalike_owners_remark_on_mappings},
                       error);
}

static const Parameter mapping_row[] = {
    {"owner", PARAMETER_NAME, "a Slurm account, namespace, Unix user, event subject or API key",
     .required = true},
    {"tenant", PARAMETER_TENANT, "the tenant who pays for that owner's usage", .required = true},

    {"cluster", PARAMETER_NAME, "the one cluster that this is for (default: all)"},
    {"from", PARAMETER_TIME, "when this starts (default: always, including the past)",
     .takes_month = true},
    {"share", PARAMETER_NAME, "the percentage that it pays, if others pay the rest (default: 100)"},
    {0},
};

const Operation owners_load_operation = {
    .command = "owners load",
    .summary = "Load a file that maps owners (Slurm accounts, namespaces, labels or users) to the "
               "tenants that pay for them",
    .method = "POST",
    .route = "/api/v1/owners",
    .roles = FOR_ADMINS,
    .store_use = STORE_CHANGED,
    .parameters =
        (const Parameter[]){FILE_PARAMETER("owner, tenant, and optionally cluster, from, share",
                                           .row = mapping_row),
                            {0}},
    .columns = loading_columns,
    .shown = SHOWN_AS_MESSAGE,
    .handle = load_mappings,
};

static bool list_mappings(Call *call, GError **error G_GNUC_UNUSED)
{
    g_autoptr(GArray) mappings = store_list_mappings(call->context->store, NULL);
    for (guint i = 0; i < mappings->len; i++) {
        const MappingRecord *mapping = &g_array_index(mappings, MappingRecord, i);
        int64_t from_ms = mapping->span.from_ms;
        Payers payers = {tenant_of_owner(mapping->tenant), mapping->split};
        FOR_EACH_PAYER (each, payers) {
            g_autofree char *percent =
                each.part ? g_strconcat(split_percent(each.part).text, "%", NULL) : NULL;
            call_cells(call, TEXT_CELL(tenant_of_owner(mapping->owner)), TEXT_CELL(each.tenant),
                       TEXT_CELL(mapping->cluster),
                       from_ms > INSTANT_MIN_MS ? TIME_CELL(from_ms, call->context->settings.zone)
                                                : NO_CELL,
                       each.part ? NUMBER_CELL(each.part->millionths, .places = 6, .text = percent)
                                 : NO_CELL);
        }
    }
    return true;
}

const Operation owners_list_operation = {
    .command = "owners list",
    .summary = "List the mappings from owners to tenants",
    .method = "GET",
    .route = "/api/v1/owners",
    .roles = FOR_READERS,
    .columns = (const Column[]){{"owner"},
                                {"tenant"},
                                {"cluster"},
                                {"from", COLUMN_TIME},
                                {"share", COLUMN_DECIMAL},
                                {0}},
    .handle = list_mappings,
};
