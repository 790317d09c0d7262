#include "invoicing/documents/lot_shares.h"

#include "accounts/pricing/tiers.h"

/* What one share has in one lot. */
typedef struct {
    Share *share;
    guint lot;
    guint last_piece;
    Range span;
    Wide quantity;
    Wide taken;              /* by the lot's portions so far */
    Wide before_cut, at_cut; /* its quantity before the present cut, and in that millisecond */
} LotShare;

/* Usage at a steady rate. */
typedef struct {
    LotShare *owner;
    Range span;
    int64_t steps_per_ms;
} Piece;

typedef struct {
    GPtrArray *shares;
    GArray *pieces; /* NULL unless the lot has graduated tiers, where the time of usage matters */
} LotUsage;

struct LotShares {
    const Rating *rating;
    GArray *lots; /* of LotUsage, at the indexes of the rating's lots */
    GHashTable *all;
};

static guint lot_share_hash(gconstpointer key)
{
    return g_direct_hash(((const LotShare *)key)->share) + ((const LotShare *)key)->lot;
}

static gboolean lot_share_equal(gconstpointer left_key, gconstpointer right_key)
{
    const LotShare *left = left_key, *right = right_key;
    return left->share == right->share && left->lot == right->lot;
}

static void lot_usage_clear(gpointer element)
{
    LotUsage *usage = element;
    g_ptr_array_unref(usage->shares);
    g_clear_pointer(&usage->pieces, g_array_unref);
}

LotShares *lot_shares_new(const Rating *rating)
{
    LotShares *shares = g_new(LotShares, 1);
    *shares = (LotShares){rating, g_array_new(false, false, sizeof(LotUsage)),
                          g_hash_table_new_full(lot_share_hash, lot_share_equal, g_free, NULL)};
    g_array_set_clear_func(shares->lots, lot_usage_clear);
    return shares;
}

void lot_shares_free(LotShares *shares)
{
    g_hash_table_unref(shares->all);
    g_array_unref(shares->lots);
    g_free(shares);
}

static LotUsage *usage_of(LotShares *shares, guint lot)
{
    while (shares->lots->len <= lot) {
        Schedule prices =
            g_array_index(shares->rating->lots, Lot, shares->lots->len).price.schedule;
        bool is_graduated = prices.count > 1 && !prices.tiers->is_volume;
        LotUsage usage = {g_ptr_array_new(),
                          is_graduated ? g_array_new(false, false, sizeof(Piece)) : NULL};
        g_array_append_val(shares->lots, usage);
    }
    return &g_array_index(shares->lots, LotUsage, lot);
}

/* An agent reports a steady session in many short records, which make one piece. */
static void add_piece(GArray *pieces, Piece piece)
{
    Piece *last = pieces->len > 0 ? &g_array_index(pieces, Piece, piece.owner->last_piece) : NULL;
    if (last && last->owner == piece.owner && last->span.to_ms == piece.span.from_ms &&
        last->steps_per_ms == piece.steps_per_ms) {
        last->span.to_ms = piece.span.to_ms;
        return;
    }
    piece.owner->last_piece = pieces->len;
    g_array_append_val(pieces, piece);
}

void lot_shares_add(LotShares *shares, guint lot, Share *share, Range span, Wide quantity)
{
    LotUsage *usage = usage_of(shares, lot);
    LotShare key = {share, lot, .span = NO_TIME};
    LotShare *own = g_hash_table_lookup(shares->all, &key);
    if (!own) {
        own = g_memdup2(&key, sizeof key);
        g_hash_table_add(shares->all, own);
        g_ptr_array_add(usage->shares, own);
    }
    own->span = range_hull(own->span, span);
    own->quantity += quantity;
    if (!usage->pieces)
        return;
    int64_t length_ms = span.to_ms - span.from_ms, rest = (int64_t)(quantity % length_ms);
    for (Wide rate = quantity / length_ms; rate > 0; rate -= INT64_MAX)
        add_piece(usage->pieces, (Piece){own, span, (int64_t)MIN(rate, INT64_MAX)});
    if (rest > 0)
        add_piece(usage->pieces, (Piece){own, {span.to_ms - 1, span.to_ms}, rest});
}

static Wide piece_before(const Piece *piece, int64_t instant_ms)
{
    return (Wide)piece->steps_per_ms *
           (CLAMP(instant_ms, piece->span.from_ms, piece->span.to_ms) - piece->span.from_ms);
}

/* The millisecond in which the lot's usage reaches this quantity. */
static int64_t find_cut_ms(const GArray *pieces, Range period, Wide quantity)
{
    while (period.to_ms - period.from_ms > 1) {
        int64_t middle_ms = period.from_ms + (period.to_ms - period.from_ms) / 2;
        Wide before = 0;
        for (guint i = 0; i < pieces->len; i++)
            before += piece_before(&g_array_index(pieces, Piece, i), middle_ms);
        *(before < quantity ? &period.from_ms : &period.to_ms) = middle_ms;
    }
    return period.from_ms;
}

/* Sets each share's before_cut to what it has of the lot's first `quantity` steps. Returns the end
 * of the millisecond in which they are reached. */
static int64_t cut_lot(const LotUsage *usage, Range period, Wide quantity)
{
    int64_t cut_ms = find_cut_ms(usage->pieces, period, quantity);
    LotShare **all = (LotShare **)usage->shares->pdata;
    for (guint i = 0; i < usage->shares->len; i++)
        all[i]->before_cut = all[i]->at_cut = 0;
    for (guint i = 0; i < usage->pieces->len; i++) {
        const Piece *piece = &g_array_index(usage->pieces, Piece, i);
        piece->owner->before_cut += piece_before(piece, cut_ms);
        piece->owner->at_cut += range_contains(piece->span, cut_ms) ? piece->steps_per_ms : 0;
        quantity -= piece_before(piece, cut_ms);
    }
    for (guint i = 0; i < usage->shares->len; i++) {
        Wide turn = MIN(quantity, all[i]->at_cut);
        all[i]->before_cut += turn;
        quantity -= turn;
    }
    return cut_ms + 1;
}

static int compare_lot_shares(gconstpointer left, gconstpointer right)
{
    return share_id_compare(&(*(const LotShare *const *)left)->share->id,
                            &(*(const LotShare *const *)right)->share->id);
}

/* Takes all the portions of one lot. */
static void split_lot(const LotUsage *usage, Range period, const Portion *portions, guint count,
                      GArray *parts)
{
    g_assert(count == 1 || usage->pieces);
    g_ptr_array_sort(usage->shares, compare_lot_shares);
    Wide so_far = 0;
    Range span = {.to_ms = period.from_ms};
    for (const Portion *portion = portions; portion < portions + count; portion++) {
        bool is_last = portion == portions + count - 1;
        so_far += ABS(portion->quantity);
        span = (Range){span.to_ms, is_last ? period.to_ms : cut_lot(usage, period, so_far)};
        for (guint i = 0; i < usage->shares->len; i++) {
            LotShare *own = usage->shares->pdata[i];
            Wide quantity = (is_last ? own->quantity : own->before_cut) - own->taken;
            own->taken += quantity;
            Range used = {CLAMP(span.from_ms, own->span.from_ms, own->span.to_ms - 1),
                          MIN(span.to_ms, own->span.to_ms)};
            LinePart part = {portion->line, own->share, used,
                             portion->quantity < 0 ? -quantity : quantity};
            if (quantity > 0)
                g_array_append_val(parts, part);
        }
    }
}

static int compare_parts(gconstpointer left_item, gconstpointer right_item)
{
    const LinePart *left = left_item, *right = right_item;
    int order = compare_int64(left->line, right->line);
    return order ? order : share_id_compare(&left->share->id, &right->share->id);
}

/* Several lots can be on one line, as when a price is loaded again unchanged. */
static void join_parts(GArray *parts)
{
    g_array_sort(parts, compare_parts);
    LinePart *all = (LinePart *)parts->data;
    guint kept = 0;
    for (guint i = 0; i < parts->len; i++) {
        if (kept > 0 && compare_parts(&all[kept - 1], &all[i]) == 0) {
            all[kept - 1].span = range_hull(all[kept - 1].span, all[i].span);
            all[kept - 1].quantity += all[i].quantity;
        } else {
            all[kept++] = all[i];
        }
    }
    g_array_set_size(parts, kept);
}

GArray *lot_shares_split(LotShares *shares)
{
    GArray *parts = g_array_new(false, false, sizeof(LinePart));
    const Rating *rating = shares->rating;
    const Portion *portions = (const Portion *)rating->portions->data;
    for (guint first = 0, end = 0; first < rating->portions->len; first = end) {
        while (end < rating->portions->len && portions[end].lot == portions[first].lot)
            end++;
        split_lot(usage_of(shares, portions[first].lot), rating->period, portions + first,
                  end - first, parts);
    }
    join_parts(parts);
    return parts;
}
