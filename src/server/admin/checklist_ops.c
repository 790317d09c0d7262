#include "model/billing_start.h"
#include "platform/kernel/call.h"
#include "server/admin/checklist_flow.h"

static bool list_steps(Call *call, GError **error G_GNUC_UNUSED)
{
    static const char *const steps[CHECKLIST_STEPS][2] = {
        [STEP_ISSUER] = {"issuer", "settings set issuer_name NAME"},
        [STEP_PRICES] = {"prices", "prices load FILE"},
        [STEP_USAGE] = {"usage", "import jobs FILE, or nodes invite"},
        [STEP_INVOICE] = {"invoice", "close YYYY-MM"}};
    Checklist checklist = checklist_now(call->context);
    ShortText period = month_format(checklist.month);
    g_autofree char *closing = g_strconcat("close ", period.text, NULL);
    for (ChecklistStep step = 0; step < CHECKLIST_STEPS; step++) {
        bool is_done = checklist.is_done[step], has_month = step == STEP_INVOICE && checklist.month;
        bool waits = has_month && call->now_ms < checklist.closes_ms;
        call_cells(call, TEXT_CELL(steps[step][0]),
                   TEXT_CELL(is_done ? "done"
                             : waits ? "waiting"
                                     : "open"),
                   TEXT_CELL(is_done     ? NULL
                             : has_month ? closing
                                         : steps[step][1]),
                   TEXT_CELL(has_month ? period.text : NULL),
                   waits ? TIME_CELL(checklist.closes_ms, call->context->settings.zone) : NO_CELL);
    }
    if (!checklist.is_done[STEP_INVOICE] &&
        text_equal(call->context->settings.billing_start.text, BILLING_START_NONE))
        call_say(
            call,
            "To load history without billing it, first run `settings set billing_start DATE`.");
    return true;
}

const Operation checklist_operation = {
    .command = "checklist",
    .summary = "Show which steps are left before the first invoice",
    .method = "GET",
    .route = "/api/v1/checklist",
    .roles = FOR_READERS,
    .columns = (const Column[]){{"step"},
                                {"state"},
                                {"command"},
                                {"period", .programs_only = true},
                                {"waits_until", COLUMN_TIME},
                                {0}},
    .handle = list_steps,
};
