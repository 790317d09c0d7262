#include "invoicing/reconcile/dry_run_call.h"

#include "invoicing/documents/invoices_call.h"
#include "invoicing/reconcile/follow_up_call.h"

enum {
    PASS_MS = 500,
    SUMMARY_ROWS_MAX = 20,
};

#define FACTOR_CAUTION "An invoiced total would change by a factor of %s or more."

typedef struct {
    const Call *call;
    DryRunResult *result;
} Attempt;

void dry_run_result_clear(DryRunResult *result)
{
    effects_clear(&result->effects);
    g_clear_pointer(&result->messages, g_ptr_array_unref);
    json_decref(g_steal_pointer(&result->cautions));
}

/* Rating the changed months shows what correcting them would bill, without a recount. */
static bool follow_up_without_correcting(Call *call, GError **error)
{
    call->follow_up.changed = NO_TIME;
    return follow_up_run(call, error);
}

static bool run_copy(Context *context, void *data, GError **error)
{
    const Attempt *attempt = data;
    g_autoptr(Call) copy = call_copy(attempt->call);
    g_autofree char *rows = NULL;
    size_t size;
    copy->context = context;
    copy->out = open_memstream(&rows, &size);
    bool is_done = call_run(copy, follow_up_without_correcting, error);
    fclose(copy->out);
    g_ptr_array_unref(attempt->result->messages);
    attempt->result->messages = g_ptr_array_ref(copy->messages);
    json_object_update(attempt->result->cautions, copy->cautions);
    return is_done;
}

bool dry_run_try(const Call *call, RatingScope scope, DryRunResult *result, GError **error)
{
    *result = (DryRunResult){effects_new(), g_ptr_array_new(), json_object()};
    call_prepare_context(call);
    Trial trial = {run_copy, &(Attempt){call, result}, clock_monotonic_ms, PASS_MS, scope};
    if (!effects_find(call->context, &trial, &result->effects, error))
        return false;
    int64_t factor = call->context->settings.approval_factor;
    if (call_is_guarded(call) && !call_is_on(call, "approve"))
        result->stopped = guard_find_stopped(&result->effects, factor);
    if (result->stopped.first)
        json_object_set_new(
            result->cautions, "factor",
            json_string(decimal_format(factor, power_of_ten(SETTING_PLACES), 0).text));
    return true;
}

bool dry_run_needs_confirmation(const DryRunResult *result)
{
    return effects_need_confirmation(&result->effects) || json_object_size(result->cautions) > 0;
}

/* NULL if there is no such caution. */
static const char *caution_of(const DryRunResult *result, const char *name)
{
    return json_string_value(json_object_get(result->cautions, name));
}

static void give_row(const MonthEffect *effect, void (*take)(void *taker, const Cell *cells),
                     void *taker)
{
    const Currency *currency = &effect->currency;
    ShortText period = month_format(effect->month);
    take(taker,
         (const Cell[]){TEXT_CELL(effect->tenant), TEXT_CELL(period.text),
                        MONEY_CELL(effect->before, currency), MONEY_CELL(effect->after, currency),
                        MONEY_CELL(effect->after - effect->before, currency),
                        TEXT_CELL(effect->is_invoiced ? "yes" : "no"),
                        TEXT_CELL(effect->will_be_invoiced     ? "the month is closed"
                                  : !effect->is_on_hold        ? NULL
                                  : effect->after == MONEY_MAX ? "too large to bill"
                                                               : "a price is missing")});
}

/* The caller frees it. */
static char *describe_suspension(const Suspension *suspension)
{
    static const char *const causes[] = {
        [CONDITION_FROZEN] = "because it would be frozen",
        [CONDITION_LEAKED_KEY] = "because it would be frozen",
        [CONDITION_NO_FUNDS] = "because it would have no funds",
        [CONDITION_OVER_BUDGET] = "because it would reach its monthly budget",
        [CONDITION_EMPTY] = "after its grace period, because it would have no funds"};
    return g_strdup_printf("%s would be suspended %s.", suspension->tenant,
                           causes[suspension->cause]);
}

/* The caller frees it. */
static char *describe_label_suspension(const Suspension *suspension)
{
    return g_strdup_printf(
        suspension->cause == CONDITION_FROZEN
            ? "The usage of %s with %s would be suspended, because that API key would be frozen."
            : "The usage of %s with %s would be suspended, because its budget would be spent.",
        suspension->tenant, suspension->label);
}

static void report_label_suspensions(Call *call, const GArray *suspensions)
{
    json_t *labels = json_array();
    for (guint i = 0; i < suspensions->len; i++) {
        const Suspension *each = &g_array_index(suspensions, Suspension, i);
        json_array_append_new(labels,
                              json_pack("{ss ss}", "tenant", each->tenant, "label", each->label));
        g_ptr_array_add(call->messages, describe_label_suspension(each));
    }
    json_object_set_new(call->extras, "suspended_labels", labels);
}

static void add_to_call(void *call, const Cell *cells)
{
    call_row(call, cells);
}

bool dry_run_report(Call *call, const DryRunResult *result, GError **error)
{
    const Effects *effects = &result->effects;
    if (!call_start_rows(call, dry_run_columns, SHOWN_AS_TABLE, error))
        return false;
    for (guint i = 0; i < effects->months->len; i++)
        give_row(&g_array_index(effects->months, MonthEffect, i), add_to_call, call);
    if (effects->months->len == 0)
        call_say(call, "No month's total would change.");
    json_t *suspended = json_array();
    for (guint i = 0; i < effects->suspensions->len; i++) {
        const Suspension *suspension = &g_array_index(effects->suspensions, Suspension, i);
        json_array_append_new(suspended, json_string(suspension->tenant));
        g_ptr_array_add(call->messages, describe_suspension(suspension));
    }
    report_label_suspensions(call, effects->label_suspensions);
    json_object_update_new(call->extras, json_pack("{so sO sb}", "suspended", suspended, "cautions",
                                                   result->cautions, "needs_confirmation",
                                                   operation_may_ask(call->operation) &&
                                                       dry_run_needs_confirmation(result)));
    json_t *said = json_array();
    for (guint i = 0; i < result->messages->len; i++) {
        g_autofree char *message = call_translate(call, result->messages->pdata[i]);
        json_array_append_new(said, json_string(message));
    }
    json_object_set_new(call->extras, "command_messages", said);
    if (result->stopped.first)
        call_say(call, FACTOR_CAUTION " The change would wait for approval.",
                 caution_of(result, "factor"));
    if (caution_of(result, "no_issuer"))
        invoices_warn_of_no_issuer(call);
    call_say(call, "This was a dry run, so nothing was stored.%s",
             result->messages->len > 0 ? " In it, the command said:" : "");
    for (guint i = 0; i < result->messages->len; i++)
        call_say(call, "  %s", (char *)result->messages->pdata[i]);
    call_end_rows(call);
    return true;
}

static void add_to_table(void *writer, const Cell *cells)
{
    table_writer_row(writer, cells);
}

static void print_months(FILE *out, const GArray *months)
{
    g_autoptr(TableWriter) writer = table_writer_new(out, FORMAT_TABLE, dry_run_columns, NULL);
    guint shown = 0;
    for (int is_invoiced = 1; is_invoiced >= 0; is_invoiced--)
        for (guint i = 0; i < months->len && shown < SUMMARY_ROWS_MAX; i++)
            if (g_array_index(months, MonthEffect, i).is_invoiced == is_invoiced) {
                give_row(&g_array_index(months, MonthEffect, i), add_to_table, writer);
                shown++;
            }
    table_writer_end(writer, NULL);
    if (shown < months->len)
        fprintf(out, "And %u more, which --dry-run lists.\n", months->len - shown);
}

static void print_suspensions(FILE *out, const GArray *suspensions,
                              char *(*describe)(const Suspension *suspension))
{
    for (guint i = 0; i < MIN(suspensions->len, SUMMARY_ROWS_MAX); i++) {
        g_autofree char *line = describe(&g_array_index(suspensions, Suspension, i));
        fprintf(out, "%s\n", line);
    }
    if (suspensions->len > SUMMARY_ROWS_MAX)
        fprintf(out, "So would %u more, which --dry-run names.\n",
                suspensions->len - SUMMARY_ROWS_MAX);
}

void dry_run_print_summary(FILE *out, const DryRunResult *result)
{
    if (result->effects.months->len > 0)
        print_months(out, result->effects.months);
    print_suspensions(out, result->effects.suspensions, describe_suspension);
    print_suspensions(out, result->effects.label_suspensions, describe_label_suspension);
    if (result->stopped.first)
        fprintf(out, FACTOR_CAUTION " Answering yes approves it.\n", caution_of(result, "factor"));
    const char *excess = caution_of(result, "excess");
    if (excess)
        fprintf(out, "This is %s %s more than is due. The excess would go into the wallet.\n",
                excess, caution_of(result, "currency"));
    if (caution_of(result, "unpriced"))
        fprintf(out, "From then, %s would have no price, and invoices with it would go on hold.\n",
                caution_of(result, "unpriced"));
}
