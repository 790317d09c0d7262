#include "flow/findings.h"
#include "model/words.h"
#include "ops/call.h"

static const Column columns[] = {
    {"start", COLUMN_TIME},
    {"end", COLUMN_TIME},
    {"kind"},
    {"node"},
    {"tenant"},
    {"session"},
    {"quantity", COLUMN_QUANTITY},
    {"unit", COLUMN_UNIT},
    {"message"},
    {0},
};

static bool list_findings(Call *call, GError **error)
{
    const Zone *zone = call->context->settings.zone;
    Range range;
    if (!call_range(call, zone, &range, error))
        return false;
    g_autoptr(GArray) findings = findings_list(call->context, range);
    for (guint i = 0; i < findings->len; i++) {
        const Finding *finding = &g_array_index(findings, Finding, i);
        g_autofree char *code = g_strconcat("finding.", finding->kind, NULL);
        g_autofree char *message = words_render(english, code, finding->arguments);
        bool has_time = finding->card_time > 0;
        call_cells(call, TIME_CELL(finding->span.from_ms, zone),
                   TIME_CELL(finding->span.to_ms, zone), TEXT_CELL(finding->kind),
                   TEXT_CELL(finding->node), TEXT_CELL(finding->tenant),
                   TEXT_CELL(finding->session),
                   has_time ? QUANTITY_CELL(finding->card_time, &meter_card_time) : NO_CELL,
                   has_time ? UNIT_CELL(&meter_card_time) : NO_CELL, TEXT_CELL(message));
    }
    return true;
}

const Operation findings_list_operation = {
    .command = "findings list",
    .summary = "List card time that was seen and not billed, hardware faults and copied keys",
    .method = "GET",
    .route = "/api/v1/findings",
    .roles = FOR_READERS,
    .parameters = (const Parameter[]){RANGE_FILTER, {0}},
    .columns = columns,
    .handle = list_findings,
};
