#include "metering/ingest/prometheus_flow.h"
#include "platform/kernel/call.h"
#include "platform/kernel/loading_call.h"
#include "platform/tenants/tenants_call.h"

#define RANGE_MAX_MS (5 * 366 * DAY_MS)

enum {
    GAPS_SHOWN_MAX = 10
};

static bool read_range(const Call *call, Range *range, GError **error)
{
    const Zone *zone = call->context->settings.zone;
    if (!call_range(call, zone, range, error))
        return false;
    range->to_ms = MIN(range->to_ms, call->now_ms);
    if (range_is_empty(*range))
        return fail(error, ERROR_USAGE, "`%s` is %s, which is not before %s",
                    call_label(call, "from").text, instant_format(range->from_ms, zone).text,
                    instant_format(range->to_ms, zone).text);
    return range->to_ms - range->from_ms <= RANGE_MAX_MS ||
           fail(error, ERROR_USAGE, "`%s` is %s, and one import can cover at most 5 years",
                call_label(call, "from").text, instant_format(range->from_ms, zone).text);
}

static bool check_samples(const Download *download, const Zone *zone, GError **error)
{
    if (download->sample_count > 0)
        return true;
    if (download->unread_metric)
        return fail(
            error, ERROR_INPUT,
            "the series of %s have no usable UUID label, so their GPUs cannot be told apart",
            download->unread_metric);
    return fail(error, ERROR_INPUT,
                "%s has no samples of dcgm-exporter, such as DCGM_FI_DEV_GPU_UTIL, from %s to %s. "
                "Check the dates and any selector. By default, Prometheus keeps only 15 days",
                download->url, instant_format(download->range.from_ms, zone).text,
                instant_format(download->range.to_ms, zone).text);
}

static bool check_owners(const Call *call, const Download *download, ScrapeOptions options,
                         GError **error)
{
    g_autofree char *pod = exporter_pods_find_ambiguous(options.exporter_pods);
    if (pod)
        return fail(error, ERROR_INPUT,
                    "cannot tell whether the pod %s is a workload or dcgm-exporter itself, because "
                    "Prometheus has no series `up` for its target, so nothing was stored; give %s "
                    "with the namespace in which the exporter runs, or with `none`",
                    text_excerpt(pod).text, call_label(call, "exporter-namespace").text);
    return !*options.owner_label || download->has_owner_label || download->hour_ends->len == 0 ||
           fail(error, ERROR_INPUT,
                "no series in this range has the label \"%s\", so nothing was stored; check %s, or "
                "leave it out to bill each pod's namespace",
                options.owner_label, call_label(call, "owner-label").text);
}

static bool fetch_history(Call *call, GError **error)
{
    Range range;
    g_autofree char *secret = call_read_secret(call, error);
    if (!secret || !read_range(call, &range, error))
        return false;
    PrometheusAccess access = {call_text(call, "url"),
                               call_text_or_empty(call, "login"),
                               secret,
                               call_text_or_empty(call, "ca-file"),
                               call_text_or_empty(call, "org-id"),
                               call_text_or_empty(call, "selector")};
    g_autoptr(PrometheusClient) client = prometheus_client_new(&access, error);
    g_autoptr(ExporterPods) pods =
        exporter_pods_new(call_text_or_empty(call, "exporter-namespace"));
    ScrapeOptions options = {call_text_or_empty(call, "cluster"),
                             call_text_or_empty(call, "owner-label"), pods};
    g_autoptr(Download) download =
        client ? download_history(client, options, range, call->progress, error) : NULL;
    if (!download || !check_samples(download, call->context->settings.zone, error) ||
        !check_owners(call, download, options, error))
        return false;
    call->fetched = (Fetched){g_steal_pointer(&download), (GDestroyNotify)download_free};
    return true;
}

static ShortText hours_of(Wide gpu_time)
{
    return decimal_group(gpu_hours_format(gpu_time));
}

static void say_summary(Call *call, const Download *download, const HistorySummary *summary)
{
    g_autoptr(GString) line = g_string_new(NULL);
    guint gpus = g_hash_table_size(download->gpus);
    g_string_printf(line, "%s: %u GPU%s, %s GPU-hours new, %s already known", download->url, gpus,
                    plural(gpus), hours_of(summary->fresh).text, hours_of(summary->known).text);
    if (summary->new_tenants.count > 0)
        loading_append_new_tenants(line, &summary->new_tenants);
    call_say(call, "%s.", line->str);
    if (summary->ownerless > 0)
        call_warn(call,
                  "%s GPU-hours have no owner, and are unattributed. If another label than the "
                  "namespace names the owner, undo this import and give %s.",
                  hours_of(summary->ownerless).text, call_label(call, "owner-label").text);
    if (summary->has_other_owners)
        call_warn(
            call,
            "An earlier import gave some of this time to other owners, who keep it. To "
            "change them, first undo that import with `changes undo`, and then import again.");
    if (summary->expired > 0)
        call_say(call, "Left out %s GPU-hours in months that are final.",
                 hours_of(summary->expired).text);
    if (download->unread_metric)
        call_say(call,
                 "Not billed: some series of %s, which have no usable UUID label or more than %d "
                 "labels.",
                 download->unread_metric, METRIC_LABELS_MAX);
    if (summary->reaches_back)
        call_say(call, "This may change a month that is invoiced. Run `reconcile` to issue any "
                       "correction.");
    call->follow_up.imported_change = summary->change_id;
    call->needs_person = download->unread_metric || summary->expired > 0;
}

static int compare_longest_first(gconstpointer left_item, gconstpointer right_item)
{
    const Range *left = &((const ScrapeGap *)left_item)->span,
                *right = &((const ScrapeGap *)right_item)->span;
    return compare_int64(right->to_ms - right->from_ms, left->to_ms - left->from_ms);
}

static void give_gaps(Call *call, const GArray *gaps)
{
    const Zone *zone = call->context->settings.zone;
    json_t *all = json_array();
    for (guint i = 0; i < gaps->len; i++) {
        const ScrapeGap *gap = &g_array_index(gaps, ScrapeGap, i);
        json_array_append_new(
            all, json_pack("{ss ss ss? so?}", "start", instant_format(gap->span.from_ms, zone).text,
                           "end", instant_format(gap->span.to_ms, zone).text, "host", gap->host,
                           "gpus", gap->host ? json_integer(gap->gpu_count) : NULL));
    }
    json_object_set_new(call->extras, "gaps", all);
}

static void say_gaps(Call *call, GArray *gaps)
{
    const Zone *zone = call->context->settings.zone;
    if (gaps->len > 0)
        call_warn(call, "Prometheus has %u gap%s, in which nothing was imported:", gaps->len,
                  plural(gaps->len));
    g_array_sort(gaps, compare_longest_first);
    for (guint i = 0; i < MIN(gaps->len, GAPS_SHOWN_MAX); i++) {
        const ScrapeGap *gap = &g_array_index(gaps, ScrapeGap, i);
        g_autofree char *which =
            gap->host ? g_strdup_printf("%d GPU%s%s%s", (int)gap->gpu_count, plural(gap->gpu_count),
                                        *gap->host ? " of " : "", gap->host)
                      : g_strdup("all GPUs");
        call_say(call, "  %s to %s: %s",
                 instant_format(floor_to(gap->span.from_ms, SECOND_MS), zone).text,
                 instant_format(floor_to(gap->span.to_ms, SECOND_MS), zone).text, which);
    }
    if (gaps->len > GAPS_SHOWN_MAX)
        call_say(call, "Those are the longest. With --format json, all are listed.");
}

static bool import_prometheus(Call *call, GError **error)
{
    const Download *download = call->fetched.data;
    HistorySummary summary;
    if (!import_history(call->context, download, call->progress, &summary, error))
        return false;
    g_autoptr(GArray) gaps = g_array_copy(download->gaps);
    say_summary(call, download, &summary);
    /* The history is stored by now, so a failure to warn is no failure of the call. */
    loading_warn(call, tenants_warn_of_lookalikes, &summary.new_tenants);
    give_gaps(call, gaps);
    say_gaps(call, gaps);
    call_cells(call, COUNT_CELL(g_hash_table_size(download->gpus)),
               QUANTITY_CELL(summary.fresh, &meter_gpu_time),
               QUANTITY_CELL(summary.known, &meter_gpu_time),
               QUANTITY_CELL(summary.ownerless, &meter_gpu_time), UNIT_CELL(&meter_gpu_time),
               COUNT_CELL(summary.new_tenants.count), COUNT_CELL(gaps->len));
    return true;
}

static const Parameter parameters[] = {
    {"url", PARAMETER_TEXT,
     "the address of Prometheus with any path prefix, such as http://prometheus:9090",
     .required = true, .positional = true},
    {"from", PARAMETER_TIME, "the date or time from which to import", .required = true},
    {"to", PARAMETER_TIME, "the date or time up to which to import (default: now)"},
    {"owner-label", PARAMETER_NAME, "the label that names the owner (default: the pod's namespace)",
     .placeholder = "LABEL"},
    {"exporter-namespace", PARAMETER_NAME,
     "the namespace of dcgm-exporter's own pods, or none; needed only if the import asks for it",
     .placeholder = "NAMESPACE"},
    {"selector", PARAMETER_LONG_NAME, "only series with these labels, such as cluster=\"east\"",
     .placeholder = "MATCHERS"},
    {"cluster", PARAMETER_NAME, "the cluster's name, for owner mappings and Slurm jobs"},
    {"login", PARAMETER_NAME, "the user name for basic authentication"},
    {"secret", PARAMETER_SECRET, "the login's password or, with no login, a bearer token"},
    {"secret-file", PARAMETER_LONG_NAME,
     "a file that contains the secret, which keeps it out of the process list",
     .placeholder = "FILE", .is_local = true},
    {"ca-file", PARAMETER_LONG_NAME, "a file of CA certificates to trust for this server",
     .placeholder = "FILE", .is_local = true},
    {"org-id", PARAMETER_NAME, "the value of the header X-Scope-OrgID, for Mimir and Cortex",
     .placeholder = "ID"},
    {0},
};

const Operation import_prometheus_operation = {
    .command = "import prometheus",
    .summary = "Import past GPU use from the dcgm-exporter metrics that Prometheus has kept",
    .method = "POST",
    .route = "/api/v1/imports/prometheus",
    .roles = FOR_ADMINS,
    .store_use = STORE_CHANGED,
    .parameters = parameters,
    .columns = (const Column[]){{"gpus", COLUMN_COUNT},
                                {"new", COLUMN_QUANTITY},
                                {"already_known", COLUMN_QUANTITY},
                                {"no_owner", COLUMN_QUANTITY},
                                {"unit", COLUMN_UNIT},
                                {"new_tenants", COLUMN_COUNT},
                                {"gaps", COLUMN_COUNT},
                                {0}},
    .extras = "gaps:array",
    .shown = SHOWN_AS_MESSAGE,
    .fetch = fetch_history,
    .handle = import_prometheus,
};
