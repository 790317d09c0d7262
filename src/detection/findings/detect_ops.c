#include <inttypes.h>

#include "detection/findings/backtest_flow.h"
#include "detection/findings/detection_flow.h"
#include "format/cell.h"
#include "metering/ingest/job_file.h"
#include "metering/ingest/token_file.h"
#include "platform/kernel/call.h"
#include "platform/kernel/operation.h"
#include "platform/notify/raise_finding_flow.h"
#include "platform/tenants/currency_flow.h"

static bool run_detection(Call *call, GError **error)
{
    Context *context = call->context;
    bool has_range = call_argument(call, "from") || call_argument(call, "to");
    Range range;
    Responses responses = {0};
    if (!call_range(call, context->settings.zone, &range, error) ||
        !detection_run(context, has_range ? SCAN_RANGE : SCAN_LIVE, range, &responses, error))
        return false;
    call_say(call,
             "Findings raised: %" PRId64 ", escalated: %" PRId64 ", cleared: %" PRId64
             ". Tenants frozen: %" PRId64 ".",
             responses.raised, responses.escalated, responses.cleared, responses.frozen);
    call->follow_up.reconciles_if_due = true;
    return call_cells(call, COUNT_CELL(responses.raised), COUNT_CELL(responses.escalated),
                      COUNT_CELL(responses.cleared), COUNT_CELL(responses.frozen));
}

const Operation detect_operation = {
    .command = "detect",
    .summary = "Look for abnormal use now and respond to it, as a running server does",
    .method = "POST",
    .route = "/api/v1/detections",
    .roles = FOR_ADMINS,
    .store_use = STORE_CHANGED,
    .dry_run = DRY_RUN_ON_REQUEST,
    .parameters =
        (const Parameter[]){
            {"from", PARAMETER_TIME, "check the days from this time instead, and freeze nobody"},
            {"to", PARAMETER_TIME, "check the days up to this time instead, and freeze nobody"},
            {0}},
    .columns = (const Column[]){{"raised", COLUMN_COUNT},
                                {"escalated", COLUMN_COUNT},
                                {"cleared", COLUMN_COUNT},
                                {"frozen", COLUMN_COUNT},
                                {0}},
    .shown = SHOWN_AS_MESSAGE,
    .handle = run_detection,
};

/* The header says whether the file has jobs or tokens. */
static bool read_usage(Sheet *sheet, GError **error)
{
    Sheet unread = *sheet;
    if (job_file_read(sheet, error))
        return true;
    if (sheet->traits.other_kind != TABLE_TOKENS)
        return false;
    g_clear_error(error);
    sheet_clear(sheet);
    *sheet = unread;
    return token_file_read(sheet, error);
}

static bool run_backtest(Call *call, GError **error)
{
    const Settings *settings = &call->context->settings;
    g_auto(Sheet) sheet = {.file = &call->file, settings, call->now_ms, call->progress};
    g_auto(Backtest) backtest = {0};
    if (!read_usage(&sheet, error) ||
        !(sheet.kind == TABLE_TOKENS ? backtest_requests : backtest_leases)(
            call->context, sheet.values, &backtest, error))
        return false;
    for (guint i = 0; i < backtest.rows->len; i++) {
        const Finding *row = &g_array_index(backtest.rows, Finding, i);
        g_autofree char *message = finding_message(call->context, row);
        call_cells(
            call, TIME_CELL(row->escalated_ms, settings->zone), TEXT_CELL(row->tenant),
            TEXT_CELL(row->kind), TEXT_CELL(severity_names[row->severity]),
            TEXT_CELL(response_names[row->response]), TIME_CELL(row->raised_ms, settings->zone),
            row->amount_at_risk == AT_RISK_UNKNOWN
                ? NO_CELL
                : MONEY_CELL(row->amount_at_risk, tenant_currency(call->context, row->tenant)),
            TEXT_CELL(message), TEXT_CELL(row->api_key));
    }
    ShortText months = decimal_format(divide_rounded(10 * backtest.tenant_days, 30), 10, 1);
    ShortText rate = decimal_format(
        divide_rounded(3000 * backtest.findings, MAX(backtest.tenant_days, 1)), 100, 2);
    json_object_set_new(call->extras, "findings_per_tenant_month", json_string(rate.text));
    call_say(
        call,
        "%" PRId64 " finding%s in %s tenant-months: %s per tenant-month. Freezes: %" PRId64 ".",
        backtest.findings, plural(backtest.findings), months.text, rate.text, backtest.freezes);
    if (backtest.questions > 0)
        call_say(call, "Questions to tenants, of which none was answered: %" PRId64 ".",
                 backtest.questions);
    if (sheet.traits.used_zone)
        call_say(call, "Times with no offset were read in %s.", zone_name(call->file.zone));
    return true;
}

const Operation backtest_operation = {
    .command = "backtest",
    .summary =
        "Replay a jobs file or a tokens file through the detectors, without storing anything",
    .method = "POST",
    .route = "/api/v1/backtests",
    .roles = FOR_ADMINS,
    .parameters = (const Parameter[]){FILE_PARAMETER(
                                          "id, tenant, gpu_model, gpus, start, end; or id, tenant, "
                                          "model, time, input_tokens, output_tokens"),
                                      {0}},
    .columns = (const Column[]){{"time", COLUMN_TIME},
                                {"tenant"},
                                {"kind"},
                                {"severity", .choices = severity_names},
                                {"action"},
                                {"raised", COLUMN_TIME, .programs_only = true},
                                {"amount", COLUMN_MONEY},
                                {"message"},
                                {"api_key", .programs_only = true},
                                {0}},
    .extras = "findings_per_tenant_month:string",
    .handle = run_backtest,
};
