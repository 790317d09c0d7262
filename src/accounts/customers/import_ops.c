#include "accounts/customers/job_remarks_flow.h"
#include "accounts/pricing/lookalike_labels_flow.h"
#include "metering/ingest/import_usage_flow.h"
#include "metering/ingest/job_file.h"
#include "metering/ingest/lookalike_owners_flow.h"
#include "metering/ingest/token_file.h"
#include "platform/kernel/call.h"
#include "platform/kernel/loading_call.h"
#include "platform/tenants/tenants_call.h"
#include "record/record.h"

static bool load_jobs(Call *call, GError **error)
{
    return loading_run(call,
                       &(Loader){job_file_read, import_jobs, tenants_warn_of_lookalikes,
                                 .remark = job_remarks_add},
                       error);
}

static const Parameter jobs_parameters[] = {
    FILE_PARAMETER("id, tenant, gpu_model, gpus, start, end, and optionally cluster, card_ids, "
                   "cpus, ram_gib, storage_gib, project, user, partition, qos, state, label.NAME"),
    {"amend", PARAMETER_SWITCH, "let rows change jobs that are already known"},
    {0},
};

const Operation import_jobs_operation = {
    .command = "import jobs",
    .summary = "Import GPU jobs from a table, with one row for each job",
    .method = "POST",
    .route = "/api/v1/imports/jobs",
    .roles = FOR_ADMINS,
    .store_use = STORE_CHANGED,
    .parameters = jobs_parameters,
    .columns = loading_columns,
    .shown = SHOWN_AS_MESSAGE,
    .handle = load_jobs,
};

static bool remark_on_requests(void *import, GError **error G_GNUC_UNUSED)
{
    lookalike_labels_remark(import, offsetof(Record, request.labels));
    lookalike_owners_remark_on_usage(import, offsetof(Record, owner));
    return true;
}

static bool load_requests(Call *call, GError **error)
{
    if (call_is_on(call, "amend") && call->caller && call->caller->role != ROLE_ADMIN)
        return fail(error, ERROR_DENIED,
                    "only an admin may amend requests, because their labels can change a bill");
    return loading_run(call,
                       &(Loader){token_file_read, import_requests, tenants_warn_of_lookalikes,
                                 .remark = remark_on_requests},
                       error);
}

static const Parameter tokens_parameters[] = {
    FILE_PARAMETER("id, tenant, model, time, input_tokens, output_tokens, and optionally "
                   "cache_read_tokens, cache_write_tokens, api_key, reasoning_tokens, "
                   "audio_input_tokens, audio_output_tokens, cache_write_1h_tokens, total_tokens, "
                   "project, user, label.NAME"),
    {"amend", PARAMETER_SWITCH, "let rows change the labels of requests that are already known"},
    {0},
};

const Operation import_tokens_operation = {
    .command = "import tokens",
    .summary = "Import the token counts of requests to language models",
    .method = "POST",
    .route = "/api/v1/imports/tokens",
    .roles = FOR_WRITERS,
    .store_use = STORE_CHANGED,
    .parameters = tokens_parameters,
    .columns = loading_columns,
    .shown = SHOWN_AS_MESSAGE,
    .urgency = URGENCY_INGEST,
    .handle = load_requests,
};
