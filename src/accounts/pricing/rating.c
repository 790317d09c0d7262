#include "accounts/pricing/rating.h"

#include "accounts/pricing/tiers.h"
#include "model/priced_sku.h"

/* What the uses in one lot have in common, and where that lot is. */
typedef struct {
    LineKind kind;
    const Meter *meter;
    const char *sku;
    const Price *tiers;
    int64_t from_ms;
    guint index;
} LotKey;

static guint lot_key_hash(gconstpointer data)
{
    const LotKey *key = data;
    return sku_hash(key->sku) ^ g_direct_hash(key->meter) ^ g_int64_hash(&key->from_ms);
}

static gboolean lot_key_equal(gconstpointer left_data, gconstpointer right_data)
{
    const LotKey *left = left_data, *right = right_data;
    return left->kind == right->kind && left->meter == right->meter &&
           left->from_ms == right->from_ms && left->tiers == right->tiers &&
           sku_compare(left->sku, right->sku) == 0;
}

Rating rating_new(const Tariff *tariff, Range period)
{
    Range billed = tariff_billed_part(tariff, period);
    return (Rating){*tariff,
                    period,
                    billed,
                    .lines = g_array_new(false, false, sizeof(Line)),
                    .lots = g_array_new(false, false, sizeof(Lot)),
                    .portions = g_array_new(false, false, sizeof(Portion)),
                    .lot_keys = g_hash_table_new_full(lot_key_hash, lot_key_equal, g_free, NULL),
                    .rounding = tariff->has_rounding ? rounding_new(billed) : NULL,
                    .strings = g_string_chunk_new(64)};
}

void rating_clear(Rating *rating)
{
    g_clear_pointer(&rating->lines, g_array_unref);
    g_clear_pointer(&rating->lots, g_array_unref);
    g_clear_pointer(&rating->portions, g_array_unref);
    g_clear_pointer(&rating->lot_keys, g_hash_table_unref);
    g_clear_pointer(&rating->rounding, rounding_free);
    g_clear_pointer(&rating->strings, g_string_chunk_free);
}

void month_terms_clear(MonthTerms *terms)
{
    g_clear_pointer(&terms->adjustments, g_array_unref);
}

void rating_skip_rounding(Rating *rating)
{
    g_clear_pointer(&rating->rounding, rounding_free);
}

Range rating_range(const Tariff *tariff, Range period)
{
    return tariff->has_rounding ? rounding_range(period) : period;
}

static PriceClass class_of(const Rating *rating, const Meter *meter, const char *session)
{
    return rating->tariff.has_classes && meter->is_timed && rating->sessions.find_class
               ? rating->sessions.find_class(rating->sessions.source, session)
               : CLASS_ON_DEMAND;
}

static PricedSku sku_at(const Rating *rating, PriceBook *prices, const Meter *meter,
                        const char *model, PriceClass price_class, int64_t instant_ms)
{
    return priced_sku_find(rating->tariff.skus, prices, meter, model, price_class, instant_ms);
}

/* An empty lot for usage at this instant. The range of its price ends at the next cut. */
static Lot lot_at(const Rating *rating, PriceBook *prices, const Meter *meter, const char *model,
                  PriceClass price_class, int64_t instant_ms)
{
    PricedSku priced = sku_at(rating, prices, meter, model, price_class, instant_ms);
    const char *sku = priced.sku;
    meter = price_book_billed_meter(prices, meter, sku, instant_ms);
    PriceSpan price = price_book_span(prices, meter, sku, price_class, instant_ms);
    price.range.to_ms = MIN(price.range.to_ms, priced.until_ms);
    price.range = range_overlap(price.range, rating->billed);
    int64_t priced_from_ms = price.range.from_ms;
    for (guint i = 0; rating->cuts && i < rating->cuts->len; i++) {
        int64_t cut_ms = g_array_index(rating->cuts, int64_t, i);
        price.range = range_overlap(price.range, cut_ms <= instant_ms ? (Range){cut_ms, NEVER_MS}
                                                                      : (Range){0, cut_ms});
    }
    return (Lot){LINE_USAGE, meter, sku, price, priced_from_ms, price.range.from_ms, instant_ms};
}

/* Adds the lot if there is none like it. */
static guint index_of_lot(Rating *rating, Lot lot)
{
    LotKey key = {lot.kind,    lot.meter,        lot.sku, lot.price.schedule.tiers,
                  lot.from_ms, rating->lots->len};
    const LotKey *known = g_hash_table_lookup(rating->lot_keys, &key);
    if (known)
        return known->index;
    key.sku = lot.sku = g_string_chunk_insert(rating->strings, lot.sku);
    g_hash_table_add(rating->lot_keys, g_memdup2(&key, sizeof key));
    g_array_append_val(rating->lots, lot);
    return key.index;
}

/* A SKU is shown in the spelling that sorts first, whichever came first. */
static void add_lot(Rating *rating, Lot part, int64_t length_ms, Wide quantity, const char *session)
{
    /* A resource with no price in force is on no line, and so holds no invoice. */
    if (meter_is_resource(part.meter) && part.price.nanos < 0)
        return;
    guint index = index_of_lot(rating, part);
    Lot *lot = &g_array_index(rating->lots, Lot, index);
    if (strcmp(part.sku, lot->sku) < 0)
        lot->sku = g_string_chunk_insert_const(rating->strings, part.sku);
    lot->first_ms = MIN(lot->first_ms, part.first_ms);
    lot->quantity += quantity;
    if (rating->observe)
        rating->observe(index, (Range){part.first_ms, part.first_ms + length_ms}, quantity, session,
                        rating->observer);
}

/* A session is rounded once, even if a variant's price starts while it runs. */
static void add_to_rounding(Rating *rating, PriceBook *prices, const Use *use)
{
    PricedSku priced = sku_at(rating, prices, use->meter, use->model,
                              class_of(rating, use->meter, use->session), rating->period.to_ms - 1);
    rounding_add(rating->rounding, use, priced.sku,
                 skus_of_gpu(rating->tariff.skus, use->model)->model, prices);
}

void rating_add(Rating *rating, const Use *use)
{
    if (use->amount == 0 ||
        (meter_is_resource(use->meter) && !price_book_has_meter(rating->tariff.prices, use->meter)))
        return;
    PriceBook *prices = tariff_prices_of(&rating->tariff, rating->sessions, use);
    if (rating->rounding && use->meter == &meter_gpu_time)
        add_to_rounding(rating, prices, use);
    Range rest = range_overlap(use->span, rating->billed);
    if (range_is_empty(rest))
        return;
    PriceClass price_class = class_of(rating, use->meter, use->session);
    const GArray *refunds =
        use->meter == &meter_gpu_time && use->leased_from_ms > 0 && rating->sessions.refunds
            ? g_hash_table_lookup(rating->sessions.refunds, use->session)
            : NULL;
    while (!range_is_empty(rest)) {
        Lot part = lot_at(rating, prices, use->meter, use->model, price_class, rest.from_ms);
        Range piece = range_overlap(rest, part.price.range);
        int64_t refunded = refunds ? refunds_at(refunds, &piece) : 0;
        int64_t length_ms = piece.to_ms - piece.from_ms, own_ms = split_length_ms(use->part, piece);
        if (own_ms > 0)
            add_lot(rating, part, length_ms, (Wide)use->amount * own_ms, use->session);
        part.kind = LINE_REFUND;
        if (refunded > 0 && own_ms > 0)
            add_lot(rating, part, length_ms, (Wide)MIN(refunded, use->amount) * own_ms,
                    use->session);

        rest.from_ms = piece.to_ms;
    }
}

static Lot lot_of_sum(const Rating *rating, const Usage *usage)
{
    PriceBook *prices =
        tariff_prices_of(&rating->tariff, rating->sessions,
                         &(Use){.session = usage->session,
                                .meter = usage->meter,
                                .labels = text_is_empty(usage->labels) ? NULL : usage->labels});
    return lot_at(rating, prices, usage->meter, usage->sku,
                  class_of(rating, usage->meter, usage->session), usage->used.from_ms);
}

void rating_add_sum(Rating *rating, const Usage *usage)
{
    if (usage->quantity > 0 && usage->used.from_ms >= rating->tariff.billed_from_ms)
        add_lot(rating, lot_of_sum(rating, usage), 1, usage->quantity, usage->session);
}

void rating_add_forecast(Rating *rating, const Usage *usage)
{
    Lot part = lot_of_sum(rating, usage);
    part.priced_from_ms = part.from_ms = rating->period.to_ms;
    if (usage->quantity > 0 && usage->used.from_ms >= rating->tariff.billed_from_ms)
        add_lot(rating, part, 1, usage->quantity, usage->session);
}

static void round_session(const SessionTime *session_time, void *data)
{
    Rating *rating = data;
    Lot part = lot_at(rating, session_time->prices, &meter_gpu_time, session_time->model,
                      class_of(rating, &meter_gpu_time, session_time->session),
                      session_time->seen.to_ms - 1);
    Wide quantity = part.price.schedule.count > 0
                        ? rounding_added_gpu_time(session_time, part.price.schedule.tiers)
                        : 0;
    part.kind = LINE_ROUNDING;
    if (quantity > 0)
        add_lot(rating, part, 1, quantity, session_time->session);
}

static int64_t discount_on(int64_t amount, const Contract *contract)
{
    return (int64_t)divide_rounded((Wide)amount * contract->discount_millionths,
                                   power_of_ten(DISCOUNT_PLACES));
}

int64_t rating_less_discount(int64_t amount, const Contract *contract)
{
    return amount - discount_on(amount, contract);
}

typedef struct {
    Rating *rating;
    const MonthTerms *terms;
    int64_t room; /* how much more the lines' absolute amounts may come to, so that any sum fits */
} Finishing;

static void count_amount(Finishing *finishing, Line *line)
{
    bool fits = ABS(line->amount) <= finishing->room;
    finishing->rating->too_large |= !fits;
    line->amount = fits ? line->amount : 0;
    finishing->room -= ABS(line->amount);
    finishing->rating->amount += line->amount;
}

static void add_amount(Finishing *finishing, Line line)
{
    if (line.amount == 0)
        return;
    count_amount(finishing, &line);
    line.label = g_string_chunk_insert_const(finishing->rating->strings, line.label);
    lines_add(finishing->rating->lines, line);
}

static void add_discount(Finishing *finishing)
{
    const Contract *contract = &finishing->terms->contract;
    g_autofree char *percent = g_strconcat(
        decimal_format(contract->discount_millionths, power_of_ten(DISCOUNT_PLACES - 2), 0).text,
        "%", NULL);
    add_amount(finishing, (Line){LINE_DISCOUNT, .label = percent,
                                 .amount = -discount_on(finishing->rating->amount, contract)});
}

static void add_true_up(Finishing *finishing)
{
    const Currency *currency = finishing->terms->currency;
    int64_t commitment = tariff_commitment(&finishing->rating->tariff, finishing->rating->period,
                                           finishing->terms->contract.commitment);
    ShortText size = money_for_people(currency, money_format(currency, commitment));
    add_amount(finishing, (Line){LINE_COMMITMENT, .label = size.text,
                                 .amount = MAX(0, commitment - finishing->rating->amount)});
}

static void add_adjustments(Finishing *finishing)
{
    const GArray *adjustments = finishing->terms->adjustments;
    for (guint i = 0; adjustments && i < adjustments->len; i++) {
        const Adjustment *adjustment = &g_array_index(adjustments, Adjustment, i);
        add_amount(finishing, (Line){LINE_ADJUSTMENT, .label = adjustment->reason, .quantity = 1,
                                     .amount = adjustment->amount});
    }
}

/* They run in the order of the kinds, and each sees the sum of the lines before its own. */
static void (*const amount_rules[LINE_KINDS])(Finishing *finishing) = {
    [LINE_DISCOUNT] = add_discount,
    [LINE_COMMITMENT] = add_true_up,
    [LINE_ADJUSTMENT] = add_adjustments,
};

void rating_finish(Rating *rating, MonthTerms terms)
{
    if (rating->rounding)
        rounding_visit_ended(rating->rounding, round_session, rating);
    g_clear_pointer(&rating->rounding, rounding_free);
    tiers_apply(rating->lots, rating->lines, rating->portions);
    if (price_book_labels(rating->tariff.prices))
        tiers_label_lines(rating->lots, rating->lines, rating->portions, rating->strings);

    Finishing finishing = {rating, &terms, MONEY_MAX};
    rating->amount = 0;
    for (guint i = 0; i < rating->lines->len; i++) {
        Line *line = &g_array_index(rating->lines, Line, i);
        rating->too_large |= !lines_set_amount(line, terms.currency);
        count_amount(&finishing, line);
    }
    for (LineKind kind = 0; kind < LINE_KINDS; kind++)
        if (amount_rules[kind])
            amount_rules[kind](&finishing);
}

int64_t rating_amount_before(const Rating *rating, MonthTerms terms, int64_t cut_ms)
{
    g_autofree Wide *quantities = g_new0(Wide, rating->lines->len + 1);
    for (guint i = 0; i < rating->portions->len; i++) {
        const Portion *portion = &g_array_index(rating->portions, Portion, i);
        if (g_array_index(rating->lots, Lot, portion->lot).from_ms < cut_ms)
            quantities[portion->line] += portion->quantity;
    }
    int64_t amount = 0;
    for (guint i = 0; i < rating->lines->len; i++) {
        Line line = g_array_index(rating->lines, Line, i);
        line.quantity = quantities[i];
        if (!line_is_amount(&line) && lines_set_amount(&line, terms.currency))
            amount = MIN(amount + line.amount, MONEY_MAX);
    }
    return rating_less_discount(MAX(amount, 0), &terms.contract);
}
