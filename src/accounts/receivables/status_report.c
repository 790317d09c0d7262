#include "accounts/receivables/status_report.h"

typedef struct {
    const StatusFacts *facts;
    GString *lines;
    json_t *arguments;
    StatusItem item;
} Report;

static void add_to_unpaid(Unpaid *unpaid, const Document *document, int64_t amount)
{
    unpaid->amount = MIN(unpaid->amount + amount, MONEY_MAX);
    unpaid->count++;
    if (!unpaid->first || document->due_ms < unpaid->first->due_ms)
        unpaid->first = document;
}

void status_facts_add_unpaid(StatusFacts *facts, const GArray *documents,
                             const GArray *transactions)
{
    g_autoptr(GArray) dues = dues_of(documents, transactions);
    for (guint i = 0; i < dues->len; i++) {
        const Document *document = &g_array_index(documents, Document, i);
        int64_t amount = g_array_index(dues, Dues, i).due;
        if (amount > 0)
            add_to_unpaid(document->due_ms <= facts->now_ms ? &facts->overdue : &facts->due,
                          document, amount);
    }
}

static void put_text(Report *report, const char *name, const char *text)
{
    json_object_set_new(report->arguments, name, json_string(text));
}

static void put_money(Report *report, const char *name, Wide amount)
{
    put_text(report, name, money_format(report->facts->currency, amount).text);
}

static void put_time(Report *report, const char *name, int64_t instant_ms)
{
    put_text(report, name, decimal_format(instant_ms, 1, 0).text);
}

static void say(Report *report, const char *code)
{
    g_string_append_printf(report->lines, "%s%s", report->lines->len ? " " : "", code);
}

static Report report_new(const StatusFacts *facts)
{
    Report report = {facts, g_string_new(NULL), json_object(), {.deadline_ms = NEVER_MS}};
    const Tenant *tenant = facts->tenant;
    put_text(&report, "tenant", tenant->id);
    put_text(&report, "name", *tenant->name ? tenant->name : tenant->id);
    put_text(&report, "currency", facts->currency->code);
    put_money(&report, "balance", balance_net(facts->balance));
    put_money(&report, "spent", facts->balance->spent);
    put_money(&report, "budget", tenant->monthly_budget);
    return report;
}

/* Frees the report. */
static StatusItem report_finish(Report *report)
{
    put_text(report, "lines", report->lines->str);
    put_text(report, "asks_payment", report->item.asks_payment ? "yes" : "");
    report->item.arguments = json_dumps(report->arguments, JSON_COMPACT);
    json_decref(report->arguments);
    g_string_free(report->lines, true);
    return report->item;
}

static void say_freeze(Report *report)
{
    put_time(report, "frozen_ms", report->facts->conditions->since_ms[CONDITION_FROZEN]);
    say(report,
        report->facts->freeze_awaits_answer ? "status.frozen_until_answer" : "status.frozen");
    say(report, "status.revoke_keys");
}

static void say_what_uses_up_the_balance(Report *report)
{
    const Balance *balance = report->facts->balance;
    report->item.deadline_ms = balance_runs_out_ms(balance, report->facts->now_ms);
    if (report->item.deadline_ms == NEVER_MS)
        return;
    put_time(report, "runs_out_ms", report->item.deadline_ms);
    put_money(report, "true_up", balance->commitments[0].amount);
    say(report, balance_ends_with_true_up(balance) ? "status.true_up" : "status.runs_out");
}

static void say_grace(Report *report)
{
    const StatusFacts *facts = report->facts;
    const Settings *settings = facts->settings;
    report->item.deadline_ms =
        facts->conditions->since_ms[CONDITION_EMPTY] + settings->grace_seconds * SECOND_MS;
    put_time(report, "grace_ends_ms", report->item.deadline_ms);
    say(report, "status.pay_in_grace");
    if (settings->grace_amount == SETTING_NONE)
        return;
    put_money(report, "grace_amount",
              settings->grace_amount /
                  power_of_ten(SETTING_PLACES - facts->currency->minor_places));
    say(report, "status.grace_amount");
}

static void say_funds(Report *report, ConditionKind kind)
{
    const StatusFacts *facts = report->facts;
    const Balance *balance = facts->balance;
    int64_t least = 1 - balance_net(balance),
            advised = account_status_advised_top_up(facts->tenant, facts->currency, balance,
                                                    facts->settings);
    bool is_new = !balance->was_funded;
    put_money(report, "least", least);
    put_money(report, "advised", advised);
    put_money(report, "owed", balance->due);
    say(report, kind == CONDITION_LOW_BALANCE ? "status.low_balance"
                : kind == CONDITION_EMPTY     ? "status.grace"
                : is_new                      ? "status.never_funded"
                                              : "status.no_funds");
    const DatedCredit *grant = balance_next_grant(balance);
    if (grant) {
        put_money(report, "grant", grant->amount);
        put_time(report, "grant_starts_ms", facts->now_ms + grant->starts_in_ms);
        say(report, "status.grant_starts");
    }
    if (balance->due > 0 && !is_new)
        say(report, "status.counts_due");
    report->item.asks_payment = true;
    report->item.to_pay = kind == CONDITION_LOW_BALANCE ? advised
                          : is_new && least == 1        ? 0
                                                        : least;
    if (kind == CONDITION_LOW_BALANCE)
        say_what_uses_up_the_balance(report);
    else if (kind == CONDITION_EMPTY)
        say_grace(report);
    else
        say(report, !is_new      ? "status.pay_to_resume"
                    : least == 1 ? "status.pay_to_start"
                                 : "status.pay_for_use_to_start");
    /* Advice that only rounds the least amount up would say nothing new. */
    if (kind == CONDITION_LOW_BALANCE ||
        advised - least >= power_of_ten(facts->currency->minor_places))
        say(report, balance->burn_per_hour > 0 ? "status.advised_for_a_day" : "status.advised");
}

static void say_budget(Report *report, ConditionKind kind)
{
    const StatusFacts *facts = report->facts;
    const Balance *balance = facts->balance;
    int64_t month_left_ms = balance->commitments[0].ends_in_ms;
    put_time(report, "month_ends_ms", facts->now_ms + month_left_ms);
    if (kind == CONDITION_OVER_BUDGET) {
        say(report, "status.over_budget");
        say(report, "status.budget_resumes");
        return;
    }
    say(report, "status.near_budget");
    Wide left = (Wide)(facts->tenant->monthly_budget - balance->spent) * HOUR_MS;
    if (left < (Wide)balance->burn_per_hour * month_left_ms) {
        report->item.deadline_ms = facts->now_ms + (int64_t)(left / balance->burn_per_hour);
        put_time(report, "budget_reached_ms", report->item.deadline_ms);
        say(report, "status.budget_reached");
    }
    say(report, "status.budget_renews");
}

static void say_condition(Report *report, StatusTopic topic, ConditionKind kind)
{
    report->item.state = condition_name(kind);
    if (topic == TOPIC_FREEZE)
        say_freeze(report);
    else if (topic == TOPIC_FUNDS)
        say_funds(report, kind);
    else
        say_budget(report, kind);
}

/* What the status of the funds asks for includes what is due, so that is not asked for again. */
static bool has_unpaid(const StatusFacts *facts, const Unpaid *unpaid)
{
    return unpaid->count > 0 &&
           told_status_condition(facts->conditions, TOPIC_FUNDS) == CONDITION_KINDS;
}

/* The state is "overdue" or "due", and starts the names of the arguments. */
static void say_unpaid(Report *report, const char *state, const Unpaid *unpaid)
{
    const Document *first = unpaid->first;
    const Zone *zone = zone_find(first->timezone, NULL);
    ShortText date = instant_format(first->due_ms - 1, zone ? zone : zone_utc());
    date.text[strlen("2026-03-04")] = '\0';
    g_autofree char *date_name = g_strconcat(state, "_date", NULL),
                    *number_name = g_strconcat(state, "_number", NULL),
                    *code =
                        g_strconcat("status.", state, unpaid->count > 1 ? "_several" : "", NULL);
    put_money(report, state, unpaid->amount);
    put_text(report, date_name, date.text);
    put_text(report, number_name, first->number);
    say(report, code);
    report->item = (StatusItem){state, unpaid->amount, first->due_ms, .asks_payment = true};
}

static void item_clear(gpointer item)
{
    g_free(((StatusItem *)item)->arguments);
}

static void add_unpaid_item(GArray *items, const StatusFacts *facts, const char *state,
                            const Unpaid *unpaid)
{
    if (!has_unpaid(facts, unpaid))
        return;
    Report report = report_new(facts);
    say_unpaid(&report, state, unpaid);
    StatusItem item = report_finish(&report);
    g_array_append_val(items, item);
}

GArray *status_report_items(const StatusFacts *facts)
{
    GArray *items = g_array_new(false, false, sizeof(StatusItem));
    g_array_set_clear_func(items, item_clear);
    for (ConditionKind kind = 0; kind < CONDITION_KINDS; kind++)
        for (StatusTopic topic = 0; topic < TOPIC_COUNT; topic++) {
            if (told_status_condition(facts->conditions, topic) != kind)
                continue;
            Report report = report_new(facts);
            say_condition(&report, topic, kind);
            StatusItem item = report_finish(&report);
            g_array_append_val(items, item);
        }
    add_unpaid_item(items, facts, "overdue", &facts->overdue);
    add_unpaid_item(items, facts, "due", &facts->due);
    return items;
}

static const char *end_of(StatusTopic topic, const Tenant *tenant)
{
    if (topic == TOPIC_FREEZE)
        return "finding.unfrozen";
    if (topic == TOPIC_FUNDS)
        return tenant->is_prepaid ? "status.balance" : "status.postpaid";
    return tenant->monthly_budget > 0 ? "status.within_budget" : "status.no_budget";
}

char *status_report_change(const StatusFacts *facts, const ToldStatus *before,
                           const char *freeze_cause)
{
    Report report = report_new(facts);
    bool was_suspended = false;
    for (StatusTopic topic = 0; topic < TOPIC_COUNT; topic++) {
        ConditionKind was = before->of_topic[topic],
                      is = told_status_condition(facts->conditions, topic);
        was_suspended |= was <= CONDITION_OVER_BUDGET;
        if (is == CONDITION_FROZEN && was != is)
            say(&report, freeze_cause);
        if (is != CONDITION_KINDS)
            say_condition(&report, topic, is);
        else if (was != is)
            say(&report, end_of(topic, facts->tenant));
    }
    if (was_suspended && !conditions_suspend(facts->conditions))
        say(&report, "status.may_run");
    if (has_unpaid(facts, &facts->overdue))
        say_unpaid(&report, "overdue", &facts->overdue);
    if (has_unpaid(facts, &facts->due))
        say_unpaid(&report, "due", &facts->due);
    return report_finish(&report).arguments;
}
