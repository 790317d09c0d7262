#include "invoicing/reports/report_call.h"

#include "model/labels.h"
#include "model/name.h"
#include "platform/kernel/epochs_sql.h"
#include "platform/tenants/tenant_labels_sql.h"
#include "platform/tenants/tenants_call.h"
#include "platform/tenants/tenants_sql.h"

enum {
    SHARE_PLACES = 4,
    REPORT_MONTHS_MAX = 120,
};

bool report_start(Call *call, Report *report, GError **error)
{
    *report = (Report){call, .sums = subtotals_new()};
    return grouping_read(call, &report->grouping, error) &&
           (!call_argument(call, "tenant") || call_tenant(call, &(Tenant){0}, error));
}

void report_clear(Report *report)
{
    grouping_clear(&report->grouping);
    g_clear_pointer(&report->sums, subtotals_free);
}

bool report_months(const Call *call, Months *months, GError **error)
{
    const Argument *period = call_argument(call, "period"),
                   *through = call_argument(call, "through");
    months->first =
        period ? period->month
               : calendar_month_at(&(Calendar){call->context->settings.zone}, call->now_ms);
    months->last = through ? through->month : months->first;
    if (period && months->last < months->first)
        return fail(error, ERROR_USAGE,
                    "the range is reversed: `%s` is its last month, and must not be before `%s`",
                    call_label(call, "through").text, call_label(call, "period").text) ||
               call_blame(call, "through");
    if (through && !period)
        return fail(error, ERROR_USAGE,
                    "`%s` is the last month of a range; give its first month in `%s`",
                    call_label(call, "through").text, call_label(call, "period").text) ||
               call_blame(call, "through");
    return months->last - months->first < REPORT_MONTHS_MAX ||
           fail(error, ERROR_USAGE, "a report can cover at most %d months; give a shorter range",
                REPORT_MONTHS_MAX) ||
           call_blame(call, "through");
}

bool report_is_per(const Call *call, const char *choice)
{
    const Argument *per = call_argument(call, "per");
    return per && text_equal(per->parameter.choices[per->choice], choice);
}

bool report_is_per_tenant(const void *call)
{
    return report_is_per(call, "tenant");
}

bool report_is_per_sku(const void *call)
{
    return report_is_per(call, "sku");
}

char **report_all_tenants(const Call *call)
{
    g_autoptr(GArray) tenants = store_list_tenants(call->context->store, "");
    g_autoptr(GStrvBuilder) ids = g_strv_builder_new();
    for (guint i = 0; i < tenants->len; i++)
        if (!text_equal(g_array_index(tenants, Tenant, i).id, UNATTRIBUTED))
            g_strv_builder_add(ids, g_array_index(tenants, Tenant, i).id);
    return g_strv_builder_end(ids);
}

bool report_is_of_fleet(const Report *report)
{
    return !grouping_is_used(&report->grouping) && !call_argument(report->call, "tenant");
}

Wide *report_sums(Report *report, const char *const *key, const char *labels)
{
    if (!grouping_is_used(&report->grouping))
        return subtotals_at(report->sums, key);
    if (!labels_match(labels, report->grouping.filter))
        return NULL;
    g_auto(GStrv) values = grouping_values(&report->grouping, labels);
    g_autoptr(GStrvBuilder) parts = g_strv_builder_new();
    g_strv_builder_addv(parts, (const char **)key);
    g_strv_builder_addv(parts, (const char **)values);
    g_auto(GStrv) whole_key = g_strv_builder_end(parts);
    return subtotals_at(report->sums, (const char *const *)whole_key);
}

Wide *report_sums_of_tenant(Report *report, const char *const *key, const char *tenant)
{
    if (!call_selects(report->call, "tenant", tenant))
        return NULL;
    Store *store = report->call->context->store;
    return report_sums(report, key, store_get_tenant_labels(store, tenant, EPOCH_LATEST).labels);
}

bool report_row(const Report *report, const SumRow *row, const Cell *cells)
{
    return grouping_row(report->call, cells,
                        row->key + g_strv_length(row->key) - g_strv_length(report->grouping.names));
}

Cell report_share_cell(Wide part, Wide whole)
{
    return whole > 0 ? DECIMAL_CELL(divide_rounded(part * power_of_ten(SHARE_PLACES), whole),
                                    SHARE_PLACES)
                     : NO_CELL;
}

Cell report_gpu_time_cell(Wide parts_time)
{
    return QUANTITY_CELL(divide_rounded(parts_time, GPU_PARTS), &meter_gpu_time);
}
