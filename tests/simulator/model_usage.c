/* Who pays for each moment, by the rules of docs/owners.md. */
#include "model.h"

const char *const owner_names[] = {"acme", "bolt", "cove", ""};
const char *const sku_names[] = {"H100", "A100", "llama", "cpu"};
const char *const plan_names[] = {"research", "startup"};
const char *const gpu_names[] = {"GPU-a", "GPU-b", "GPU-c", "GPU-d"};
const char *const meter_names[] = {"card_time",     "memory",   "input_tokens",
                                   "output_tokens", "cpu_time", "unknown_requests"};

int compare_instants(gconstpointer left, gconstpointer right)
{
    return (*(const int64_t *)left > *(const int64_t *)right) -
           (*(const int64_t *)left < *(const int64_t *)right);
}

static Shares payers(const Model *model, int owner, int64_t instant_ms)
{
    Mapping latest = {owner, shares_of_one(owner), 0};
    FOR_EACH(Mapping, mapping, model->mappings)
        if (mapping->owner == owner && mapping->from_ms <= instant_ms &&
            mapping->from_ms >= latest.from_ms)
            latest = *mapping;
    return latest.shares;
}

static bool have_common_payer(Shares left, Shares right)
{
    for (int tenant = 0; tenant <= NOBODY; tenant++)
        if (left.millionths[tenant] > 0 && right.millionths[tenant] > 0)
            return true;
    return false;
}

/* How many of the first so many things are those of this tenant, which has a share. */
static int64_t count_among_first(Shares shares, int tenant, int64_t things)
{
    int64_t own = 0;
    for (int each = 0, left = 1000000; each <= tenant; left -= shares.millionths[each++]) {
        own = (int64_t)((__int128)things * shares.millionths[each] / left);
        things -= own;
    }
    return own;
}

static int64_t count_between(Shares shares, int tenant, int64_t from, int64_t to)
{
    return count_among_first(shares, tenant, to) - count_among_first(shares, tenant, from);
}

static LabelSet with_tenants_labels(const Model *model, int tenant, LabelSet labels)
{
    return labels & QOS || tenant == NOBODY ? labels : labels | model->customers[tenant].labels;
}

/* Takes the span, the labels and the shares from `usage`. */
static void add_timed(const Model *model, Piece usage, int sku, MeterNumber meter, int64_t amount,
                      GArray *pieces)
{
    for (int tenant = 0; tenant <= NOBODY; tenant++)
        if (usage.shares.millionths[tenant] > 0)
            APPEND(pieces, Piece, tenant, sku, meter, amount, usage.span,
                   with_tenants_labels(model, tenant, usage.labels), usage.shares);
}

/* Of the batches that report one GPU at one moment, that of the lowest run and number stands. */
static bool is_believed(const Model *model, const Observation *observation, int64_t instant_ms)
{
    FOR_EACH(Observation, other, model->observations)
        if (other->gpu == observation->gpu && !other->waits &&
            range_contains(other->span, instant_ms) &&
            (other->run == observation->run ? other->sequence < observation->sequence
                                            : other->run < observation->run))
            return false;
    return true;
}

static void add_observation(const Model *model, const Observation *observation, Range span,
                            GArray *pieces)
{
    Piece piece = {.span = span, .shares = payers(model, observation->owner, span.from_ms)};
    bool is_leased = false;
    FOR_EACH(Lease, lease, model->leases) {
        if (!range_contains(lease->span, span.from_ms) || lease->milligpus == 0)
            continue;
        Shares lessees = payers(model, lease->owner, span.from_ms);
        is_leased |= lease->gpu == observation->gpu ||
                     (lease->gpu == ANY && have_common_payer(lessees, piece.shares));
        if (lease->gpu == observation->gpu)
            piece = (Piece){.span = span, lease->labels, lessees};
    }
    if (observation->meter == MEMORY || (!is_leased && observation->amount > 0))
        add_timed(model, piece, observation->gpu / GPUS_PER_NODE, observation->meter,
                  observation->amount, pieces);
}

static void add_count(const Model *model, const Request *request, MeterNumber meter, int64_t count,
                      GArray *pieces)
{
    g_autofree char *id = g_strdup_printf("%d", request->id);
    int64_t first = 0;
    for (const char *byte = id; *byte; byte++)
        first = (31 * first + *byte) % 999983;
    Shares shares = payers(model, request->owner, request->time_ms);
    for (int tenant = 0; tenant <= NOBODY; tenant++) {
        int64_t own =
            shares.millionths[tenant] > 0 ? count_between(shares, tenant, first, first + count) : 0;
        if (own > 0)
            APPEND(pieces, Piece, tenant, LLAMA, meter, own,
                   {request->time_ms, request->time_ms + 1},
                   with_tenants_labels(model, tenant, request->labels), shares_of_one(tenant));
    }
}

static void add_request(const Model *model, const Request *request, GArray *pieces)
{
    if (request->input_tokens == NOT_KNOWN) {
        add_count(model, request, UNKNOWN_REQUESTS, 1, pieces);
    } else {
        add_count(model, request, INPUT_TOKENS, request->input_tokens, pieces);
        add_count(model, request, OUTPUT_TOKENS, request->output_tokens, pieces);
    }
}

/* The first part of the span in which nothing changes for this GPU, which may be ANY. */
static Range steady_part(const Model *model, int gpu, Range span)
{
#define CUT_AT(instant_ms)                                                                         \
    (span.to_ms = (instant_ms) > span.from_ms ? MIN(span.to_ms, (instant_ms)) : span.to_ms)
    FOR_EACH(Mapping, mapping, model->mappings)
        CUT_AT(mapping->from_ms);
    FOR_EACH(Lease, lease, model->leases)
        CUT_AT(lease->span.from_ms), CUT_AT(lease->span.to_ms);
    FOR_EACH(Observation, observation, model->observations)
        if (observation->gpu == gpu)
            CUT_AT(observation->span.from_ms), CUT_AT(observation->span.to_ms);
    return span;
}

GArray *model_pieces(const Model *model, int64_t now_ms)
{
    GArray *pieces = NEW_ARRAY(Piece);
    FOR_EACH(Observation, observation, model->observations) {
        for (Range rest = observation->span; !observation->waits && !range_is_empty(rest);) {
            Range part = steady_part(model, observation->gpu, rest);
            if (is_believed(model, observation, part.from_ms))
                add_observation(model, observation, part, pieces);
            rest.from_ms = part.to_ms;
        }
    }
    FOR_EACH(Lease, lease, model->leases) {
        Range rest = {lease->span.from_ms,
                      lease->span.to_ms == NEVER_MS ? now_ms : lease->span.to_ms};
        while (!range_is_empty(rest)) {
            Range part = steady_part(model, ANY, rest);
            Piece piece = {.span = part, lease->labels, payers(model, lease->owner, part.from_ms)};
            if (lease->milligpus > 0)
                add_timed(model, piece, lease->sku, GPU_TIME, lease->milligpus, pieces);
            if (lease->millicores > 0)
                add_timed(model, piece, CPU, CPU_TIME, lease->millicores, pieces);
            rest.from_ms = part.to_ms;
        }
    }
    FOR_EACH(Request, request, model->requests)
        if (!request->waits && !request->retraction_id && !request->is_removed)
            add_request(model, request, pieces);
    return pieces;
}

static int64_t own_length_ms(const Piece *piece, Range range)
{
    Range span = range_overlap(piece->span, range);
    return range_is_empty(span)
               ? 0
               : count_between(piece->shares, piece->tenant, span.from_ms, span.to_ms);
}

int64_t piece_quantity(const Piece *piece, Range range)
{
    return piece->amount * own_length_ms(piece, range);
}

Sum pieces_sum(const GArray *pieces, int tenant, MeterNumber meter, int sku, Range range)
{
    Sum sum = {0};
    FOR_EACH(Piece, piece, pieces)
        if (piece->tenant == tenant && piece->meter == meter && piece->sku == sku &&
            !range_is_empty(range_overlap(piece->span, range)))
            sum = (Sum){sum.quantity + piece_quantity(piece, range),
                        sum.is_reported || own_length_ms(piece, range) > 0, true};
    return sum;
}

GArray *model_arrived_pieces(const Model *model, int64_t now_ms)
{
    Model arrived = *model;
    g_autoptr(GArray) requests = arrived.requests = g_array_copy(model->requests);
    FOR_EACH(Request, request, requests)
        request->waits = false;
    return model_pieces(&arrived, now_ms);
}
