#include "accounts/customers/job_remarks_flow.h"
#include "metering/ingest/alloc_tres.h"
#include "metering/ingest/sacct.h"
#include "metering/ingest/sacct_flow.h"
#include "platform/kernel/call.h"
#include "platform/kernel/loading_call.h"
#include "platform/tenants/tenants_call.h"

static ShortText counted(int64_t count)
{
    return decimal_group(decimal_format(count, 1, 0));
}

static void say_what_is_unbilled(Call *call, const SacctFile *file)
{
    ShortText flag = call_label(call, "gres-per-gpu");
    if (file->has_resources && !file->has_gres)
        call_warn(call,
                  "No job has gres/gpu in its AllocTRES. Slurm records GPUs only if slurm.conf "
                  "has AccountingStorageTRES=gres/gpu, and only from then on.");
    if (file->unbilled_count > 0)
        call_say(call,
                 "Not billed: %s job%s with a GRES of unknown size, such as gres/%s. Import the "
                 "file again with %s %s=N, where N of them make one GPU, or 0 if it is not an "
                 "accelerator.",
                 counted(file->unbilled_count).text, plural(file->unbilled_count),
                 file->unbilled_gres, flag.text, file->unbilled_gres);
    if (file->ignored_gres)
        call_warn(call,
                  "Some jobs also have gres/%s, which is not billed. If it is an accelerator, give "
                  "%s %s=1; if not, %s=0.",
                  file->ignored_gres, flag.text, file->ignored_gres, file->ignored_gres);
    if (file->invoiced_count > 0)
        call_say(call,
                 "Left out %s job%s with shards, MPS or other accelerators, in months that were "
                 "invoiced before gpumeter read those%s. Give %s to bill them, with corrections.",
                 counted(file->invoiced_count).text, plural(file->invoiced_count),
                 file->straddling_count > 0 ? ", and some ran on into the next month" : "",
                 call_label(call, "rebill").text);
    call->needs_person |= file->unbilled_count + file->straddling_count > 0;
}

static void say_unused_sizes(Call *call, const SacctFile *file)
{
    for (guint i = 0; i < file->gres_sizes->len; i++) {
        const GresSize *size = &g_array_index(file->gres_sizes, GresSize, i);
        if (!size->is_used)
            call_warn(
                call,
                "%s names \"%s\", but no job in this file has that GRES. If one should, check "
                "the spelling.",
                call_label(call, "gres-per-gpu").text, text_excerpt(size->name).text);
    }
}

static bool load_sacct(Call *call, GError **error)
{
    g_auto(SacctFile) file = {gres_sizes_parse(call_text_or_empty(call, "gres-per-gpu"), error),
                              call_is_on(call, "rebill")};
    if (!file.gres_sizes) {
        g_prefix_error(error, "%s: ", call_label(call, "gres-per-gpu").text);
        return false;
    }
    if (!loading_run(call,
                     &(Loader){sacct_read, import_sacct, tenants_warn_of_lookalikes,
                               .reader = &file, .remark = job_remarks_add},
                     error))
        return false;
    say_what_is_unbilled(call, &file);
    say_unused_sizes(call, &file);
    return true;
}

static const Parameter sacct_parameters[] = {
    {"file", PARAMETER_FILE,
     "the output of:  SLURM_TIME_FORMAT=%s sacct -a -X -D -P --noconvert -S START "
     "-o " SACCT_COLUMNS "; or of sacct --json",
     .required = true, .positional = true},
    {"columns", PARAMETER_LONG_NAME, "the names of the columns, if the file has no header",
     .placeholder = "A,B,..."},
    {"cluster", PARAMETER_NAME, "the cluster of the jobs, if the file has no Cluster column"},
    {"amend", PARAMETER_SWITCH, "let rows change jobs that are already known"},
    {"gres-per-gpu", PARAMETER_LONG_NAME,
     "how many of a GRES make one GPU, such as shard=4,shard:l40s=8; 0 for a GRES that is not an "
     "accelerator (default: mps=100)",
     .placeholder = "NAME=N,..."},
    {"rebill", PARAMETER_SWITCH,
     "also add jobs with shards, MPS or other accelerators to months that the first release "
     "invoiced without them"},
    {0},
};

const Operation import_sacct_operation = {
    .command = "import sacct",
    .summary = "Import Slurm jobs from the output of sacct",
    .method = "POST",
    .route = "/api/v1/imports/sacct",
    .roles = FOR_ADMINS,
    .store_use = STORE_CHANGED,
    .parameters = sacct_parameters,
    .columns = loading_columns,
    .shown = SHOWN_AS_MESSAGE,
    .handle = load_sacct,
};
