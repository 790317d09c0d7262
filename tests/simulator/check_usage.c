#include "check_usage.h"

#include "metering/live/allocations_sql.h"
#include "metering/live/leases_sql.h"
#include "metering/live/usage_flow.h"
#include "model/name.h"
#include "record/lease.h"
#include "servers.h"

enum {
    STEPS_PER_CHECK = 16
};

typedef struct {
    Context *context;
    const GArray *pieces;
    int tenant;
    Range range;
    bool by_session;
    bool is_filtered; /* to qos=high, as its pieces are */
    char *difference; /* the result, or NULL */
    bool is_of_presence;
} View;

static bool compare_view(void *data, GError **error)
{
    View *view = data;
    const char *tenant = view->tenant == NOBODY ? UNATTRIBUTED : owner_names[view->tenant];
    g_autoptr(Tally) tally = tally_new((Windows){WINDOWS_NONE}, false);
    if (view->is_filtered)
        usage_read_by_labels(view->context, tenant, view->range,
                             (LabelChoice){(const char *[]){NULL}, "qos=high"}, tally);
    else
        (view->by_session ? usage_read_sessions : usage_read_tumbling)(view->context, tenant,
                                                                       view->range, tally);
    const GPtrArray *rows = tally_rows(tally, error);
    Sum shown[METERS][SKUS] = {0};
    for (guint i = 0; rows && i < rows->len; i++) {
        const Usage *row = rows->pdata[i];
        int meter = number_of(row->meter->name, meter_names), sku = number_of(row->sku, sku_names);
        require(meter != ANY && sku != ANY, UNKNOWN_IS_NOT_ZERO,
                "%s of %s is shown, which nothing has measured", row->meter->name, row->sku);
        shown[meter][sku] = (Sum){(int64_t)row->quantity, true};
    }
    for (int cell = 0; cell < METERS * SKUS && !view->difference; cell++) {
        MeterNumber meter = (MeterNumber)(cell / SKUS);
        Sum got = shown[meter][cell % SKUS];
        Sum due = pieces_sum(view->pieces, view->tenant, meter, cell % SKUS, view->range);
        view->is_of_presence = got.quantity == due.quantity || meter == UNKNOWN_REQUESTS;
        if (got.quantity != due.quantity ||
            (got.is_reported ? !due.may_be_reported : due.is_reported))
            view->difference = g_strdup_printf(
                "%s windows show %" PRId64
                "%s of %s's %s on %s from %s to %s, and the model %" PRId64 "%s",
                view->is_filtered  ? "filtered"
                : view->by_session ? "session"
                                   : "tumbling",
                got.quantity, got.is_reported ? "" : " (no row)", tenant, meter_names[meter],
                sku_names[cell % SKUS], time_text(view->range.from_ms).text,
                time_text(view->range.to_ms).text, due.quantity,
                due.is_reported ? "" : " (no row)");
    }
    return rows != NULL;
}

static void check_view(View view, Invariant suspect)
{
    View again = view;
    must(store_read, view.context->store, compare_view, &view);
    if (!view.difference)
        return;
    again.context = server_fresh();
    must(store_read, again.context->store, compare_view, &again);
    broken(!again.difference     ? STORE_IS_ALL_STATE
           : view.is_of_presence ? UNKNOWN_IS_NOT_ZERO
                                 : suspect,
           "%s", view.difference);
}

/* What a check looks at follows from the moment alone, so one that fails is made again. */
static guint moment_number(void)
{
    return (guint)(world.now_ms + world.model.observations->len + world.model.requests->len);
}

static void check_views(bool views_all, Invariant suspect)
{
    if (world.is_unsure_what_waits)
        return;
    if (views_all)
        check_gpus();
    guint number = moment_number() / STEPS_PER_CHECK;
    g_autoptr(GArray) pieces = model_pieces(&world.model, server_now_ms());
    g_autoptr(GArray) of_high_qos = NEW_ARRAY(Piece);
    FOR_EACH(Piece, piece, pieces)
        if (piece->labels & QOS_HIGH)
            g_array_append_val(of_high_qos, *piece);
    /* A range that cuts through days, windows and allocations, out of the last few minutes or
     * weeks. */
    int64_t cut_ms = world.now_ms - number * 7919 % (4 * MINUTE_MS);
    if (number % 3 == 0)
        cut_ms = g_array_index(world.edges, int64_t, number / 3 % world.edges->len) + number % 999;
    for (int tenant = 0; tenant <= NOBODY; tenant++) {
        guint turn = number + (guint)tenant;
        View view = {server_numbered((int)(turn % SERVERS)), pieces, tenant, ALL_TIME};
        check_view(view, suspect);
        if (!views_all && turn % 4 != 0)
            continue;
        view.range = turn / 4 % 2 ? (Range){0, cut_ms} : (Range){cut_ms, NEVER_MS};
        view.by_session = turn / 8 % 2;
        view.is_filtered = turn / 16 % 2;
        view.pieces = view.is_filtered ? of_high_qos : pieces;
        check_view(view, suspect);
    }
}

void check_usage(Invariant suspect)
{
    check_views(world.plan.checks_every_step, suspect);
}

void check_usage_at_times(Invariant suspect)
{
    if (world.plan.checks_every_step || moment_number() % STEPS_PER_CHECK == 0)
        check_usage(suspect);
}

typedef struct {
    int gpu;
    Range span;
    int64_t milligpus;
} Share;

static void add_allocation(const Allocation *allocation, void *shares)
{
    if (allocation->attribution.match_status == MATCH_BILLED)
        APPEND(shares, Share, number_of(allocation->seen.device, gpu_names), allocation->seen.span,
               allocation->seen.milligpus);
}

static bool add_lease(const LeaseRecord *lease, void *shares)
{
    if (*lease->gpus)
        APPEND(shares, Share, number_of(lease->gpus, gpu_names), lease->span, lease->milligpus);
    return true;
}

static bool check_shares(void *store, GError **error G_GNUC_UNUSED)
{
    g_autoptr(GArray) shares = NEW_ARRAY(Share);
    store_visit_allocations(store, add_allocation, shares);
    store_visit_leases(store, "", add_lease, shares);
    FOR_EACH(Share, share, shares) {
        int64_t milligpus = 0;
        FOR_EACH(Share, other, shares)
            if (other->gpu == share->gpu && range_contains(other->span, share->span.from_ms))
                milligpus += other->milligpus;
        require(milligpus <= 1000, GPUS_ARE_CONSERVED,
                "%" PRId64 " thousandths of %s are billed at %s", milligpus, gpu_names[share->gpu],
                time_text(share->span.from_ms).text);
    }
    return true;
}

void check_gpus(void)
{
    Store *store = server_numbered(0)->store;
    must(store_read, store, check_shares, store);
}
