/* What a month costs, by the rules of docs/prices.md and docs/billing.md. */
#include "model.h"

/* A GPU-hour, a GiB-hour, a million tokens and a core-hour. */
static const int64_t steps_per_unit[METERS] = {1000 * HOUR_MS, 1024 * HOUR_MS, 1000000,
                                               1000000,        1000 * HOUR_MS, 1};

static int64_t month_start_ms(const Model *model, const Customer *customer, int month)
{
    if (month < MONTHS && customer->months[month].state != MONTH_OPEN)
        return customer->months[month].range.from_ms;
    if (month > 0 && customer->months[month - 1].state != MONTH_OPEN)
        return customer->months[month - 1].range.to_ms;
    month += model->first_month;
    g_autoptr(GDateTime) start =
        g_date_time_new(customer->zone, month / 12, month % 12 + 1, 1, 0, 0, 0);
    return g_date_time_to_unix(start) * SECOND_MS;
}

Range model_month(const Model *model, int tenant, int month)
{
    const Customer *customer = &model->customers[tenant];
    return (Range){month_start_ms(model, customer, month),
                   month_start_ms(model, customer, month + 1)};
}

static ModelContract contract_in(const Model *model, int tenant, int month)
{
    ModelContract latest = {tenant, .plan = ANY};
    FOR_EACH(ModelContract, contract, model->contracts)
        if (contract->tenant == tenant && contract->from_month <= month &&
            contract->from_month >= latest.from_month)
            latest = *contract;
    return latest;
}

static int closeness(const Rate *rate)
{
    return 16 * !!(rate->labels & STATE_FAILED) + 8 * (rate->tenant != ANY) +
           4 * (rate->plan != ANY) + 2 * !!(rate->labels & QOS) + (rate->sku != ANY);
}

static int64_t instant_for(const Model *model, int tenant, PriceDate date)
{
    return date.month ? model_month(model, tenant, date.month).from_ms : date.instant_ms;
}

static bool has_same_scope(const Rate *left, const Rate *right)
{
    return left->meter == right->meter && left->sku == right->sku &&
           left->tenant == right->tenant && left->plan == right->plan &&
           left->labels == right->labels;
}

/* The last row of this one's scope and start. */
static const Rate *replacement_of(const Model *model, const Rate *rate)
{
    FOR_EACH(Rate, other, model->rates)
        if (other > rate && has_same_scope(other, rate) &&
            other->from.instant_ms == rate->from.instant_ms)
            rate = other;
    return rate;
}

static Range time_in_force(const Model *model, int tenant, const Rate *rate)
{
    if (rate->is_end || replacement_of(model, rate) != rate)
        return NO_TIME;
    Range time = {instant_for(model, tenant, rate->from),
                  rate->until.instant_ms ? instant_for(model, tenant, rate->until) : NEVER_MS};
    FOR_EACH(Rate, end, model->rates)
        if (end->is_end && has_same_scope(end, rate) &&
            end->from.instant_ms > rate->from.instant_ms)
            time.to_ms =
                MIN(time.to_ms, instant_for(model, tenant, replacement_of(model, end)->from));
    return time;
}

/* The rate at the start of the range, or NULL. It cuts the range where another may take over. */
static const Rate *rate_at(const Model *model, Piece series, int plan, Range *range)
{
    const Rate *best = NULL;
    int64_t best_from_ms = 0;
    FOR_EACH(Rate, rate, model->rates) {
        if (rate->meter != series.meter || (rate->tenant != ANY && rate->tenant != series.tenant) ||
            (rate->plan != ANY && rate->plan != plan) ||
            (rate->sku != ANY && rate->sku != series.sku) || (rate->labels & ~series.labels))
            continue;
        Range time = time_in_force(model, series.tenant, rate);
        if (range_is_empty(time) || time.to_ms <= range->from_ms)
            continue;
        bool has_started = time.from_ms <= range->from_ms;
        range->to_ms = MIN(range->to_ms, has_started ? time.to_ms : time.from_ms);
        if (has_started && (!best || closeness(rate) > closeness(best) ||
                            (closeness(rate) == closeness(best) && time.from_ms >= best_from_ms))) {
            best = rate;
            best_from_ms = time.from_ms;
        }
    }
    return best;
}

/* Of what is not negative, to the nearest and half up. */
static int64_t rounded(__int128 dividend, __int128 divisor)
{
    return (int64_t)((2 * dividend + divisor) / (2 * divisor));
}

typedef struct {
    int64_t nanos, quantity;
} PricedLine;

static void add_to_line(GArray *lines, int64_t nanos, int64_t quantity)
{
    FOR_EACH(PricedLine, line, lines) {
        if (line->nanos == nanos) {
            line->quantity += quantity;
            return;
        }
    }
    APPEND(lines, PricedLine, nanos, quantity);
}

/* Usage that has one rate, or none. Tiers count together all that has the same `priced_labels`. */
typedef struct {
    const Rate *rate;
    LabelSet priced_labels;
    int64_t from_ms, quantity;
} RatedUsage;

/* An array of RatedUsage for the series' span, in order of time, and with a cut at the instant. */
static GArray *rate_series(const Model *model, const GArray *pieces, Piece series, int plan,
                           int64_t cut_ms)
{
    GArray *rated = NEW_ARRAY(RatedUsage);
    for (Range part = series.span; !range_is_empty(part);
         part = (Range){part.to_ms, series.span.to_ms}) {
        part.to_ms = cut_ms > part.from_ms ? MIN(part.to_ms, cut_ms) : part.to_ms;
        series.labels = LABEL_SETS - 1; /* Every rate fits these, and so cuts the part. */
        rate_at(model, series, plan, &part);
        int64_t used[LABEL_SETS] = {0};
        FOR_EACH(Piece, piece, pieces)
            if (piece->tenant == series.tenant && piece->meter == series.meter &&
                piece->sku == series.sku)
                used[piece->labels] += piece_quantity(piece, part);
        for (series.labels = 0; series.labels < LABEL_SETS; series.labels++) {
            if (used[series.labels] == 0)
                continue;
            const Rate *rate = rate_at(model, series, plan, &part);
            if (rate || series.meter != CPU_TIME)
                APPEND(rated, RatedUsage, rate, rate ? rate->labels : 0, part.from_ms,
                       used[series.labels]);
        }
    }
    return rated;
}

/* The tiers follow from the series' whole span, of which the part before `until_ms` is added. */
static void add_series(const Model *model, const GArray *pieces, Piece series, int plan,
                       int64_t until_ms, Due *due)
{
    if (pieces_sum(pieces, series.tenant, series.meter, series.sku, series.span).quantity == 0)
        return;
    g_autoptr(GArray) rated = rate_series(model, pieces, series, plan, until_ms),
                      lines = NEW_ARRAY(PricedLine);
    int64_t totals[LABEL_SETS] = {0}, before[LABEL_SETS] = {0};
    FOR_EACH(RatedUsage, usage, rated)
        totals[usage->priced_labels] += usage->quantity;
    FOR_EACH(RatedUsage, usage, rated) {
        if (usage->from_ms >= until_ms)
            break;
        const Rate *rate = usage->rate;
        int64_t used = usage->quantity;
        due->lacks_price |= !rate;
        due->has_billed_line |= rate != NULL;
        if (rate) {
            int64_t tier_end =
                rate->above_units ? rate->above_units * steps_per_unit[series.meter] : INT64_MAX;
            int64_t in_first = rate->is_volume ? (totals[rate->labels] > tier_end ? 0 : used)
                                               : CLAMP(tier_end - before[rate->labels], 0, used);
            add_to_line(lines, rate->nanos, in_first);
            add_to_line(lines, rate->above_nanos, used - in_first);
        }
        before[usage->priced_labels] += used;
    }
    FOR_EACH(PricedLine, line, lines)
        due->subtotal +=
            rounded((__int128)line->quantity * line->nanos,
                    (__int128)steps_per_unit[series.meter] * model->nanos_per_minor_unit);
}

static Due discounted_usage(const Model *model, const GArray *pieces, int tenant, int month,
                            int64_t until_ms)
{
    ModelContract contract = contract_in(model, tenant, month);
    Range range = model_month(model, tenant, month);
    Due due = {0};
    for (MeterNumber meter = 0; meter < UNKNOWN_REQUESTS; meter++) /* That one has no price. */
        for (int sku = 0; sku < SKUS; sku++)
            add_series(model, pieces, (Piece){tenant, sku, meter, .span = range}, contract.plan,
                       until_ms, &due);
    due.subtotal -= rounded((__int128)due.subtotal * contract.discount_millionths, 1000000);
    return due;
}

int64_t model_with_tax(const Customer *customer, int month, int64_t amount)
{
    const TenantMonth *terms = &customer->months[month];
    int64_t millionths =
        terms->state == MONTH_INVOICED ? terms->tax_millionths : customer->tax_millionths;
    return amount + rounded((__int128)amount * millionths, 1000000);
}

Due model_due(const Model *model, const GArray *pieces, int tenant, int month)
{
    const Customer *customer = &model->customers[tenant];
    Due due = discounted_usage(model, pieces, tenant, month, NEVER_MS);
    due.true_up = MAX(0, contract_in(model, tenant, month).commitment - due.subtotal);
    due.subtotal += due.true_up + customer->months[month].adjusted;
    due.has_billed_line |= due.subtotal > 0;
    due.tax = model_with_tax(customer, month, due.subtotal) - due.subtotal;
    return due;
}

int64_t model_cost_before(const Model *model, const GArray *pieces, int tenant, int month,
                          int64_t until_ms)
{
    return model_with_tax(&model->customers[tenant], month,
                          discounted_usage(model, pieces, tenant, month, until_ms).subtotal);
}
