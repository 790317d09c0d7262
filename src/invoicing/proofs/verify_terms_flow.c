#include "invoicing/proofs/verify_terms_flow.h"

#include "accounts/pricing/prices_sql.h"
#include "accounts/receivables/adjustments_sql.h"
#include "base/written_time.h"
#include "model/check.h"
#include "model/words.h"
#include "platform/kernel/billing_starts_sql.h"
#include "platform/kernel/changes_sql.h"
#include "platform/tenants/currency_flow.h"

#define PRICE_LINE "%s on %s at %s for tenant %s, plan %s and class %s, from %s%s%s%s%s"
#define CONTRACT_LINE "%s from %s: %s"
#define ADJUSTMENT_LINE "%s: %s for %s in %s"

/* The audit log has a price's times in the store's zone, whose rules may have changed since. */
static ShortText audited_time_in_utc(const char *text)
{
    WrittenTime time;
    return written_time_parse(text, DATE_ORDER_UNSTATED, &time, NULL)
               ? instant_format(time.wall_ms - time.offset_ms, zone_utc())
               : text_excerpt(text);
}

static ShortText stored_time_in_utc(int64_t from_ms)
{
    if (from_ms == 0)
        return text_excerpt("always");
    return from_ms > 0 && from_ms <= INSTANT_MAX_MS ? instant_format(from_ms, zone_utc())
                                                    : decimal_format(from_ms, 1, 0);
}

/* Text that is empty for a month of 0, and differs for any two stored values. */
static ShortText stored_month(int64_t month)
{
    bool is_accepted = month >= month_of_date(date_from_wall_ms(INSTANT_MIN_MS)) &&
                       month < month_of_date(date_from_wall_ms(INSTANT_MAX_MS));
    return is_accepted ? month_format((Month)month)
           : month     ? decimal_format(month, 1, 0)
                       : text_excerpt("");
}

static char *audited_price(const json_t *entry)
{
    const char *from = words_argument(entry, "from"), *until = words_argument(entry, "until");
    const char *month_start = words_argument(entry, "month_start");
    return g_strdup_printf(PRICE_LINE, words_argument(entry, "meter"), words_argument(entry, "sku"),
                           words_argument(entry, "after"), words_argument(entry, "tenant"),
                           words_argument(entry, "plan"), words_argument(entry, "class"),
                           audited_time_in_utc(*month_start ? month_start : from).text,
                           *month_start ? ", the start of " : "", *month_start ? from : "",
                           *until ? ", until " : "", audited_time_in_utc(until).text);
}

/* Ends the schedule before a tier that differs from the first in what all tiers share. */
static Schedule matching_tiers(Schedule schedule)
{
    const Price *first = schedule.tiers;
    for (size_t i = 1; i < schedule.count; i++) {
        const Price *tier = &schedule.tiers[i];
        if (!price_has_same_scope(first, tier) || !price_has_same_dates(first, tier) ||
            first->meter != tier->meter || first->is_volume != tier->is_volume ||
            first->minimum_seconds != tier->minimum_seconds ||
            first->increment_seconds != tier->increment_seconds)
            return (Schedule){first, i};
    }
    return schedule;
}

static void list_prices(Context *context, GPtrArray *lines)
{
    g_autoptr(GArray) prices = store_list_all_prices(context->store);
    Schedule schedule = {0};
    for (guint i = 0; i < prices->len; i += (guint)schedule.count) {
        schedule = matching_tiers(schedule_at(prices, i));
        const Price *price = schedule.tiers;
        g_autofree char *amounts = schedule_describe(schedule), *sku = price_describe_sku(price);
        g_autofree char *until =
            g_strconcat(stored_month(price->until_month).text,
                        price->until_ms ? stored_time_in_utc(price->until_ms).text : "", NULL);
        g_ptr_array_add(
            lines,
            g_strdup_printf(PRICE_LINE, price->meter->name, sku, amounts,
                            *price->tenant ? price->tenant : "*", *price->plan ? price->plan : "*",
                            class_name(price->price_class), stored_time_in_utc(price->from_ms).text,
                            price->from_month ? ", the start of " : "",
                            stored_month(price->from_month).text, *until ? ", until " : "", until));
    }
}

/* The store's currency can change while every commitment is zero, so "0.00" is written as "0". */
static char *contract_line(const char *tenant, const char *period, const char *terms)
{
    char *line = g_strdup_printf(CONTRACT_LINE, tenant, period, terms);
    char *commitment = strrchr(line, ' ') + 1;
    if (*commitment == '0' && !commitment[strspn(commitment, "0.")])
        commitment[1] = '\0';
    return line;
}

static char *audited_contract(const json_t *entry)
{
    return contract_line(words_argument(entry, "tenant"), words_argument(entry, "period"),
                         words_argument(entry, "after"));
}

static void list_contracts(Context *context, GPtrArray *lines)
{
    g_autoptr(GArray) contracts = store_list_all_contracts(context->store);
    for (guint i = 0; i < contracts->len; i++) {
        const Contract *contract = &g_array_index(contracts, Contract, i);
        g_autofree char *terms =
            contract_describe(contract, tenant_currency(context, contract->tenant));
        g_ptr_array_add(lines, contract_line(contract->tenant, contract->period, terms));
    }
}

static char *audited_adjustment(const json_t *entry)
{
    return g_strdup_printf(ADJUSTMENT_LINE, words_argument(entry, "id"),
                           words_argument(entry, "amount"), words_argument(entry, "tenant"),
                           words_argument(entry, "period"));
}

static void list_adjustments(Context *context, GPtrArray *lines)
{
    g_autoptr(GArray) adjustments = store_list_adjustments(context->store);
    for (guint i = 0; i < adjustments->len; i++) {
        const Adjustment *each = &g_array_index(adjustments, Adjustment, i);
        ShortText amount = money_format(tenant_currency(context, each->tenant), each->amount);
        g_ptr_array_add(lines, g_strdup_printf(ADJUSTMENT_LINE, each->id, amount.text, each->tenant,
                                               each->period));
    }
}

#define BILLING_START_LINE "\"%s\" for %s"

/* NULL for a change of any other setting or field. */
static char *audited_billing_start(const json_t *entry)
{
    const char *tenant = words_argument(entry, "tenant");
    return text_equal(words_argument(entry, *tenant ? "field" : "setting"), BILLING_START)
               ? g_strdup_printf(BILLING_START_LINE, words_argument(entry, "after"),
                                 *tenant ? tenant : "*")
               : NULL;
}

static void list_billing_starts(Context *context, GPtrArray *lines)
{
    g_autoptr(GArray) starts = store_list_all_billing_starts(context->store);
    for (guint i = 0; i < starts->len; i++) {
        const BillingStart *each = &g_array_index(starts, BillingStart, i);
        g_ptr_array_add(lines, g_strdup_printf(BILLING_START_LINE, each->start,
                                               *each->tenant ? each->tenant : "*"));
    }
}

#define UNDONE_LINE "change %s: %s %s, from position %s to %s, in epoch %s"

static char *audited_undo(const json_t *entry)
{
    return g_strdup_printf(UNDONE_LINE, words_argument(entry, "id"), words_argument(entry, "count"),
                           words_argument(entry, "table"), words_argument(entry, "first"),
                           words_argument(entry, "last"), words_argument(entry, "epoch"));
}

static void list_undos(Context *context, GPtrArray *lines)
{
    g_autoptr(GArray) undone = store_list_undone_terms(context->store);
    for (guint i = 0; i < undone->len; i++) {
        const UndoneTerms *terms = &g_array_index(undone, UndoneTerms, i);
        g_ptr_array_add(lines,
                        g_strdup_printf(UNDONE_LINE, decimal_format(terms->change_id, 1, 0).text,
                                        decimal_format(terms->count, 1, 0).text, terms->table,
                                        decimal_format(terms->first_position, 1, 0).text,
                                        decimal_format(terms->last_position, 1, 0).text,
                                        decimal_format(terms->epoch, 1, 0).text));
    }
}

typedef struct {
    const char *part, *noun;
    const char *audit_codes[4]; /* ends with NULL */
    char *(*audited_line)(const json_t *entry);
    void (*list_stored)(Context *context, GPtrArray *lines);
    bool is_ordered; /* the one that was loaded last applies */
    bool is_rare;    /* a store that has none gets no row for it */
} TermKind;

static const TermKind kinds[] = {
    {"prices",
     "price",
     {"price.added", "price.added_until", "price.ended"},
     audited_price,
     list_prices,
     true},
    {"contracts", "contract", {"contract.added"}, audited_contract, list_contracts, true},
    {"adjustments",
     "adjustment",
     {"adjustment.added"},
     audited_adjustment,
     list_adjustments,
     false},
    {"billing_starts",
     "billing start",
     {"setting.changed", "tenant.changed"},
     audited_billing_start,
     list_billing_starts,
     true,
     true},
    {"undone", "undone load", {"terms.undone"}, audited_undo, list_undos, false},
};

struct AuditedTerms {
    GPtrArray *lines[G_N_ELEMENTS(kinds)];
};

AuditedTerms *audited_terms_new(void)
{
    AuditedTerms *audited = g_new(AuditedTerms, 1);
    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++)
        audited->lines[i] = g_ptr_array_new_with_free_func(g_free);
    return audited;
}

void audited_terms_free(AuditedTerms *audited)
{
    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++)
        g_ptr_array_unref(audited->lines[i]);
    g_free(audited);
}

void audited_terms_add(AuditedTerms *audited, const char *code, const json_t *arguments)
{
    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++) {
        char *line =
            g_strv_contains(kinds[i].audit_codes, code) ? kinds[i].audited_line(arguments) : NULL;
        if (line)
            g_ptr_array_add(audited->lines[i], line);
    }
}

/* Flags each line that `lines` has more often than `others`. */
static void flag_surplus(GArray *checks, const TermKind *kind, const GPtrArray *lines,
                         const GPtrArray *others, const char *flaw)
{
    g_autoptr(GHashTable) counts = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < others->len; i++) {
        guint count = GPOINTER_TO_UINT(g_hash_table_lookup(counts, others->pdata[i]));
        g_hash_table_insert(counts, others->pdata[i], GUINT_TO_POINTER(count + 1));
    }
    for (guint i = 0; i < lines->len; i++) {
        guint count = GPOINTER_TO_UINT(g_hash_table_lookup(counts, lines->pdata[i]));
        if (count > 0)
            g_hash_table_insert(counts, lines->pdata[i], GUINT_TO_POINTER(count - 1));
        else
            checks_flaw(checks, kind->part, lines->pdata[i], "%s", flaw);
    }
}

static void compare_lines(GArray *checks, const TermKind *kind, const GPtrArray *audited,
                          const GPtrArray *stored)
{
    flag_surplus(checks, kind, audited, stored, "the audit log records it, and it is not stored");
    flag_surplus(checks, kind, stored, audited,
                 "it is stored, and the audit log has no entry for it");
    if (checks_count_flaws(checks, kind->part) > 0 || (kind->is_rare && stored->len == 0))
        return;
    for (guint i = 0; kind->is_ordered && i < stored->len; i++)
        if (!text_equal(stored->pdata[i], audited->pdata[i])) {
            checks_flaw(checks, kind->part, stored->pdata[i],
                        "its place in the order of loading differs from that in the audit log");
            return;
        }
    checks_add(checks, kind->part, true, "", "%u %s%s as in the audit log", stored->len, kind->noun,
               plural(stored->len));
}

void verify_terms(Context *context, const AuditedTerms *audited, GArray *checks)
{
    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++) {
        g_autoptr(GPtrArray) stored = g_ptr_array_new_with_free_func(g_free);
        kinds[i].list_stored(context, stored);
        compare_lines(checks, &kinds[i], audited->lines[i], stored);
    }
}
