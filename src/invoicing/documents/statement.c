#include "invoicing/documents/statement.h"

#include "accounts/pricing/tiers.h"
#include "invoicing/documents/lot_shares.h"
#include "invoicing/documents/part_amounts.h"

struct Statement {
    Rating *rating;
    Split split;
    GPtrArray *shares;
    GHashTable *by_id;
    LotShares *lot_shares;
    GArray *parts;
    const Use *use; /* that is being added, or NULL */
    Share *current; /* its share, or NULL */
    GStringChunk *strings;
};

static Share *add_share(Statement *statement, ShareId id)
{
    Share *share = g_new(Share, 1);
    *share = (Share){share_id_keep(id, statement->strings), .span = NO_TIME};
    g_ptr_array_add(statement->shares, share);
    return share;
}

static const char *labels_of(Split split, const Use *use, ShareKind kind)
{
    return split.labels.find ? split.labels.find(use, kind, split.labels.data) : "";
}

/* It has no labels yet. */
static ShareId id_of(Split split, const Use *use)
{
    if (use->meter->is_timed)
        return split.sessions && *use->session ? (ShareId){SHARE_SESSION, use->session, "", "", ""}
                                               : (ShareId){SHARE_OTHER, "", "", "", ""};
    const char *key = split.api_keys && use->api_key ? use->api_key : "";
    bool is_apart = split.events_of && text_equal(split.events_of, key);
    return (ShareId){*key ? SHARE_API_KEY : SHARE_OTHER, key, is_apart ? use->event_source : "",
                     is_apart ? use->session : "", ""};
}

static Share *share_of(Statement *statement, const Use *use)
{
    ShareId id = id_of(statement->split, use);
    Share *share = id.kind == SHARE_SESSION ? g_hash_table_lookup(statement->by_id, &id) : NULL;
    if (share)
        return share;
    id.labels = labels_of(statement->split, use, id.kind);
    share = g_hash_table_lookup(statement->by_id, &id);
    if (!share) {
        share = add_share(statement, id);
        g_hash_table_insert(statement->by_id, &share->id, share);
    }
    return share;
}

/* With no current share, the quantity is of a resource, or comes from the rounding of a session. */
static void observe(guint lot, Range span, Wide quantity, const char *session, void *data)
{
    Statement *statement = data;
    const Use rounded = {.session = session, .meter = &meter_gpu_time};
    Share *share = statement->current
                       ? statement->current
                       : share_of(statement, statement->use ? statement->use : &rounded);
    if (meter_is_resource(g_array_index(statement->rating->lots, Lot, lot).meter))
        share->span = range_hull(share->span, span);
    lot_shares_add(statement->lot_shares, lot, share, span, quantity);
}

Statement *statement_new(Rating *rating, Split split)
{
    Statement *statement = g_new(Statement, 1);
    *statement = (Statement){rating,
                             split,
                             g_ptr_array_new_with_free_func(g_free),
                             g_hash_table_new(share_id_hash, share_id_equal),
                             lot_shares_new(rating),
                             .strings = g_string_chunk_new(4096)};
    rating->observe = observe;
    rating->observer = statement;
    return statement;
}

void statement_free(Statement *statement)
{
    g_clear_pointer(&statement->parts, g_array_unref);
    lot_shares_free(statement->lot_shares);
    g_hash_table_unref(statement->by_id);
    g_ptr_array_unref(statement->shares);
    g_string_chunk_free(statement->strings);
    g_free(statement);
}

static void remember_use(Share *share, const Use *use, Range span)
{
    int64_t length_ms = split_length_ms(use->part, span);
    share->span = range_hull(share->span, span);
    if (use->meter == &meter_gpu_time)
        share->gpu_time += (Wide)use->amount * length_ms;
    if (use->meter == &meter_gpu_busy) {
        share->sampled += (Wide)use->allocated_milligpus * length_ms;
        share->idle += (Wide)MAX(0, use->allocated_milligpus - use->amount) * length_ms;
    }
    for (int kind = 0; kind < TOKEN_KINDS; kind++)
        share->tokens[kind] += meter_whole(use->meter) == &token_meters[kind] ? use->amount : 0;
}

void statement_add(Statement *statement, const Use *use)
{
    Range span = range_overlap(use->span, statement->rating->billed);
    /* A resource makes a share only if it is billed, which observe() learns. */
    if (!range_is_empty(span) && !meter_is_resource(use->meter)) {
        statement->current = share_of(statement, use);
        remember_use(statement->current, use, span);
    }
    statement->use = use;
    rating_add(statement->rating, use);
    statement->use = NULL;
    statement->current = NULL;
}

void statement_add_sum(Statement *statement, const Usage *sum, Wide sampled)
{
    statement->current = share_of(statement, &(Use){.session = sum->session, .meter = sum->meter});
    statement->current->sampled += sampled;
    statement->current->idle += MAX(0, sampled - sum->quantity);
    rating_add_sum(statement->rating, sum);
    statement->current = NULL;
}

/* Takes the parts of one line of usage. A line that is too large has no amount. */
static void price_parts(const Line *line, const Currency *currency, LinePart *parts, guint count)
{
    if (line->amount == 0)
        return;
    g_autofree Wide *numerators = g_new(Wide, count);
    for (guint i = 0; i < count; i++)
        numerators[i] = parts[i].quantity * line->price_nanos;
    part_amounts_round(parts, numerators, count, lines_price_divisor(line, currency), line->amount);
    for (guint i = 0; i < count; i++) {
        parts[i].share->amount += parts[i].amount;
        parts[i].share->gpu_amount += line_is_usage_of(line, &meter_gpu_time) ? parts[i].amount : 0;
    }
}

static void price_usage(Statement *statement, const Currency *currency)
{
    LinePart *parts = (LinePart *)statement->parts->data;
    for (guint first = 0, end = 0; first < statement->parts->len; first = end) {
        while (end < statement->parts->len && parts[end].line == parts[first].line)
            end++;
        price_parts(&g_array_index(statement->rating->lines, Line, parts[first].line), currency,
                    parts + first, end - first);
    }
}

/* The amount is a fraction of what the shares cost so far, so they do not add up to zero. */
static void spread_amount(Statement *statement, guint line, int64_t amount)
{
    guint count = statement->shares->len;
    g_autofree LinePart *parts = g_new(LinePart, count);
    g_autofree Wide *numerators = g_new(Wide, count);
    Wide cost = 0;
    for (guint i = 0; i < count; i++)
        cost += ((const Share *)statement->shares->pdata[i])->amount;
    for (guint i = 0; i < count; i++) {
        Share *share = statement->shares->pdata[i];
        parts[i] = (LinePart){line, share, share->span};
        numerators[i] = (Wide)share->amount * (cost < 0 ? -amount : amount);
    }
    part_amounts_round(parts, numerators, count, ABS(cost), amount);
    for (guint i = 0; i < count; i++) {
        Share *share = parts[i].share;
        if (share->amount > 0)
            share->gpu_amount +=
                (int64_t)divide_rounded((Wide)parts[i].amount * share->gpu_amount, share->amount);
        share->amount += parts[i].amount;
    }
    g_array_append_vals(statement->parts, parts, count);
}

static void share_out_amounts(Statement *statement)
{
    const GArray *lines = statement->rating->lines;
    for (guint i = 0; i < lines->len; i++) {
        const Line *line = &g_array_index(lines, Line, i);
        if (line_kinds[line->kind].is_spread && line->amount != 0) {
            spread_amount(statement, i, line->amount);
        } else if (line_is_amount(line)) {
            const char *labels = labels_of(statement->split, NULL, SHARE_AMOUNT);
            Share *share =
                add_share(statement, (ShareId){SHARE_AMOUNT, line->label, "", "", labels});
            share->line_kind = line->kind;
            share->amount = line->amount;
            g_array_append_vals(statement->parts,
                                &(LinePart){i, share, NO_TIME, line->quantity, line->amount}, 1);
        }
    }
}

/* Each share takes the tax on the running sum, less the tax on the sum before it. So the shares'
 * taxes add up to the month's, which is rounded once. */
static void share_out_tax(const GPtrArray *shares, Tax tax)
{
    int64_t so_far = 0;
    for (guint i = 0; i < shares->len; i++) {
        Share *share = shares->pdata[i];
        Totals before = totals_of(so_far, tax), after = totals_of(so_far += share->amount, tax);
        share->totals = (Totals){after.subtotal - before.subtotal, after.tax - before.tax,
                                 after.total - before.total};
    }
}

/* A session that was idle throughout, and has no other cost, has all of its cost as idle cost. */
static void price_idle_time(Share *share, Tax tax)
{
    Totals gpus =
        share->gpu_amount == share->amount ? share->totals : totals_of(share->gpu_amount, tax);
    Wide idle = MIN(share->idle, share->gpu_time), weights[] = {share->gpu_time - idle, idle};
    int64_t without_tax[2], with_tax[2];
    lines_apportion(gpus.subtotal, weights, 2, without_tax);
    lines_apportion(gpus.total, weights, 2, with_tax);
    share->idle_amount = without_tax[1];
    share->idle_total = with_tax[1];
}

static int compare_shares(gconstpointer left, gconstpointer right)
{
    return share_id_compare(&(*(const Share *const *)left)->id,
                            &(*(const Share *const *)right)->id);
}

void statement_finish(Statement *statement, MonthTerms terms, Tax tax)
{
    rating_finish(statement->rating, terms);
    g_ptr_array_sort(statement->shares, compare_shares);
    statement->parts = lot_shares_split(statement->lot_shares);
    price_usage(statement, terms.currency);
    share_out_amounts(statement);
    share_out_tax(statement->shares, tax);
    for (guint i = 0; i < statement->shares->len; i++)
        price_idle_time(statement->shares->pdata[i], tax);
}

const GPtrArray *statement_shares(const Statement *statement)
{
    return statement->shares;
}

const GArray *statement_parts(const Statement *statement)
{
    return statement->parts;
}

void statement_split_line(Statement *statement, guint line)
{
    for (guint i = 0; i < statement->parts->len; i++) {
        const LinePart *part = &g_array_index(statement->parts, LinePart, i);
        if (part->line == line) {
            part->share->line_quantity += part->quantity;
            part->share->line_amount += part->amount;
        }
    }
}
