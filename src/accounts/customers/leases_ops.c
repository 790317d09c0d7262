#include <inttypes.h>

#include "accounts/customers/lease_remarks_call.h"
#include "metering/ingest/leases_flow.h"
#include "metering/ingest/session_class_sql.h"
#include "metering/live/leases_sql.h"
#include "model/resource.h"
#include "platform/kernel/call.h"
#include "platform/kernel/epochs_sql.h"

static const Column columns[] = {
    {"id", .key_rank = 1},
    {"tenant"},
    {"gpu_model"},
    {"gpus", COLUMN_DECIMAL},
    {"start", COLUMN_TIME},
    {"end", COLUMN_TIME},
    {"state"},
    {"cluster"},
    {"node"},
    {"cards"},
    {"class", .is_slow = true},
    {"revision", COLUMN_COUNT, .programs_only = true},
    {"cpus", COLUMN_DECIMAL},
    {"ram_gib", COLUMN_DECIMAL},
    {"storage_gib", COLUMN_DECIMAL},
    {"labels"},
    {0},
};

static const char *const states[] = {"open", "running", "closed", NULL};

static const char *state_of(const LeaseRecord *lease)
{
    return states[lease->span.to_ms == NEVER_MS ? 0 : lease->job_state == JOB_RUNNING ? 1 : 2];
}

static Cell resource_cell(const LeaseRecord *lease, int kind)
{
    const ResourceForm *form = &resource_forms[kind];
    Wide amount = (Wide)lease->resources[kind] * power_of_ten(form->places) / form->steps_per_unit;
    return amount > 0 ? DECIMAL_CELL(amount, form->places) : NO_CELL;
}

/* Passes the lease's row to `take`. */
static bool offer_row(Call *call, bool (*take)(Call *call, const Cell *cells),
                      const LeaseRecord *lease, PriceClass price_class)
{
    const Zone *zone = call->context->settings.zone;
    return take(
        call,
        (const Cell[]){TEXT_CELL(lease->session), TEXT_CELL(lease->owner),
                       TEXT_CELL(text_equal(lease->sku, NO_GPU_SKU) ? "" : lease->sku),
                       DECIMAL_CELL(lease->milligpus, 3), TIME_CELL(lease->span.from_ms, zone),
                       lease->span.to_ms == NEVER_MS ? NO_CELL : TIME_CELL(lease->span.to_ms, zone),
                       TEXT_CELL(state_of(lease)), TEXT_CELL(lease->cluster),
                       TEXT_CELL(lease->node), TEXT_CELL(lease->gpus),
                       TEXT_CELL(class_name(price_class)), COUNT_CELL(lease->revision),
                       resource_cell(lease, RESOURCE_CPU), resource_cell(lease, RESOURCE_RAM),
                       resource_cell(lease, RESOURCE_STORAGE), TEXT_CELL(lease->labels)});
}

static bool read_instant(const Call *call, const char *name, int64_t *instant_ms, GError **error)
{
    if (!call_argument(call, name))
        return true;
    const Zone *zone = call->context->settings.zone;
    if (!call_instant(call, name, zone, instant_ms, error))
        return false;
    if (*instant_ms < INSTANT_MIN_MS)
        return fail(error, ERROR_INPUT, "%s %s is before 2000. A lease can %s no earlier than that",
                    call_label(call, name).text, instant_format(*instant_ms, zone).text, name);
    int64_t ahead_ms = *instant_ms - call->now_ms;
    return ahead_ms <= FUTURE_MAX_MS ||
           fail(error, ERROR_INPUT,
                "%s %s is more than %" PRId64
                " day%s in the future. A lease can %s at most one day from now",
                call_label(call, name).text, instant_format(*instant_ms, zone).text,
                (ahead_ms - 1) / DAY_MS, plural((ahead_ms - 1) / DAY_MS), name);
}

static bool declare(Call *call, LeaseRecord lease, bool (*store)(Context *, LeaseCall *, GError **),
                    void (*remark)(Call *, const LeaseCall *), GError **error)
{
    lease.session = call_text(call, "id");
    lease.span.to_ms = NEVER_MS;
    g_autofree char *labels = call_labels(call, error);
    lease.labels = labels;
    if (!labels || !read_instant(call, "start", &lease.span.from_ms, error) ||
        !read_instant(call, "end", &lease.span.to_ms, error))
        return false;
    const Argument *price_class = call_argument(call, "class");
    LeaseCall declaration = {lease,
                             call_argument(call, "start"),
                             call_is_on(call, "amend"),
                             price_class != NULL,
                             price_class ? (PriceClass)price_class->choice : CLASS_ON_DEMAND,
                             call_label(call, "amend"),
                             call_label(call, "end"),
                             .is_restricted = call->caller && call->caller->role != ROLE_ADMIN,
                             .omits_gpus = store == lease_open && !call_argument(call, "gpus") &&
                                           !*lease.gpus};
    if (!store(call->context, &declaration, error))
        return false;
    bool given = offer_row(call, call_row, &declaration.lease, declaration.price_class);
    remark(call, &declaration);
    if (declaration.has_lost_resources)
        call_warn(call, "Giving 0 GPUs to a lease that had some cancels all of it, with its cores, "
                        "RAM and storage. To bill those alone, open a lease with another id.");
    if (declaration.may_need_approval)
        call_warn(call, "This amendment may change a month that is invoiced. Any correction waits "
                        "for approval by an admin.");
    return given;
}

static bool read_resources(const Call *call, LeaseRecord *lease, GError **error)
{
    for (int kind = 0; kind < RESOURCE_KINDS; kind++) {
        const ResourceForm *form = &resource_forms[kind];
        const char *text = call_text(call, form->flag);
        g_autoptr(GError) cause = NULL;
        int64_t amount = 0;
        if (text && !decimal_parse(text, form->places, resource_amount_max(kind), &amount, &cause))
            return fail(error, ERROR_USAGE, "%s: \"%s\" %s", call_label(call, form->flag).text,
                        text_excerpt(text).text, cause->message);
        lease->resources[kind] = text ? resource_steps_of(kind, amount) : UNKNOWN;
    }
    return true;
}

static bool open_lease(Call *call, GError **error)
{
    LeaseRecord lease = record_blank(RECORD_LEASE).lease;
    g_autoptr(GError) cause = NULL;
    g_autofree char *gpus = lease_gpus_parse(call_text_or_empty(call, "cards"), &cause);
    if (!gpus)
        return fail(error, ERROR_USAGE, "%s \"%s\" %s", call_label(call, "cards").text,
                    text_excerpt(call_text(call, "cards")).text, cause->message);
    const Argument *gpu_count = call_argument(call, "gpus");
    if (!read_resources(call, &lease, error))
        return false;
    if (!gpu_count && !*gpus && !lease_has_resources(&lease))
        return fail(error, ERROR_USAGE,
                    "the lease has no GPUs: name them with %s, or give their number with %s",
                    call_label(call, "cards").text, call_label(call, "gpus").text);
    lease.owner = call_text(call, "tenant");
    lease.sku = call_text(call, "gpu-model");
    if (!gpu_count && !*gpus && sku_compare(lease.sku, UNTYPED_SKU) != 0)
        return fail(error, ERROR_USAGE,
                    "the lease has a GPU model but no GPUs: give their number with %s, or leave "
                    "out %s",
                    call_label(call, "gpus").text, call_label(call, "gpu-model").text) ||
               call_blame(call, "gpus");
    lease.gpus = gpus;
    lease.milligpus = gpu_count ? gpu_count->count : lease_gpus_count(gpus) * WHOLE_GPU;
    lease.cluster = call_text_or_empty(call, "cluster");
    lease.node = call_text_or_empty(call, "node");
    if (!lease_check(&lease, &cause))
        return fail(error, ERROR_USAGE, "%s %s %s", call_label(call, "gpus").text,
                    decimal_format(lease.milligpus, WHOLE_GPU, 0).text, cause->message);
    return declare(call, lease, lease_open, lease_remarks_say_opened, error);
}

static const Parameter open_parameters[] = {
    {"id", PARAMETER_NAME,
     "an id of your choice; a container whose label gpumeter.session has this value belongs to the "
     "lease",
     .required = true, .positional = true},
    {"tenant", PARAMETER_NAME,
     "the tenant that pays for the lease; an unknown one is created, with no limits",
     .required = true},
    {"cards", PARAMETER_LONG_NAME,
     "the leased GPUs, by the device ids that `gpumeter-agent probe` prints",
     .placeholder = "A,B,..."},
    {"gpus", PARAMETER_GPUS,
     "the number of GPUs, which may be a fraction; without it, as many as --cards names"},
    {"gpu-model", PARAMETER_NAME, "the GPU model to bill; gpu means the model that an agent sees",
     .default_text = UNTYPED_SKU},
    {"cpus", PARAMETER_NAME, "the number of CPU cores that it reserves", .placeholder = "N"},
    {"ram-gib", PARAMETER_NAME, "the GiB of RAM that it reserves", .placeholder = "N"},
    {"storage-gib", PARAMETER_NAME, "the GiB of storage that it reserves", .placeholder = "N"},
    {"start", PARAMETER_TIME, "when the lease starts; without it, now"},
    {"node", PARAMETER_NAME, "the node that has the GPUs"},
    {"cluster", PARAMETER_NAME, "the cluster whose owner mappings apply to the lease"},
    {"class", PARAMETER_CHOICE, "the price class of the lease", class_names},
    LABEL_PARAMETER("a label of the lease, such as project=vision; repeat it for several"),
    {"amend", PARAMETER_SWITCH, "change the lease if its id already exists with other terms"},
    {0},
};

const Operation leases_open_operation = {
    .command = "leases open",
    .summary = "Start billing a tenant for GPUs, cores, RAM or storage, until the lease is closed",
    .method = "POST",
    .route = "/api/v1/leases",
    .roles = FOR_LEASE_SENDERS,
    .store_use = STORE_CHANGED,
    .parameters = open_parameters,
    .columns = columns,
    .urgency = URGENCY_INGEST,
    .handle = open_lease,
};

static bool close_lease(Call *call, GError **error)
{
    return declare(call, record_blank(RECORD_LEASE).lease, lease_close, lease_remarks_say_closed,
                   error);
}

static const Parameter close_parameters[] = {
    {"id", PARAMETER_NAME, "the id of the lease", .required = true, .positional = true},
    {"end", PARAMETER_TIME,
     "when the lease ends; without it, now, or the stored end of a lease that is already closed"},
    LABEL_PARAMETER("a label to add, such as state=NODE_FAIL; repeat it for several"),
    {"amend", PARAMETER_SWITCH, "change the end of a lease that is already closed"},
    {0},
};

const Operation leases_close_operation = {
    .command = "leases close",
    .summary = "Close a lease, which stops its billing",
    .method = "POST",
    .route = "/api/v1/leases/close",
    .roles = FOR_LEASE_SENDERS,
    .store_use = STORE_CHANGED,
    .parameters = close_parameters,
    .columns = columns,
    .urgency = URGENCY_INGEST,
    .handle = close_lease,
};

typedef struct {
    Call *call;
    const char *labels;
    Range range;
} Listing;

static bool list_lease(const LeaseRecord *lease, void *data)
{
    const Listing *listing = data;
    Call *call = listing->call;
    const Argument *state = call_argument(call, "state");
    bool is_selected = !range_is_empty(range_overlap(span_covers(lease->span), listing->range)) &&
                       call_selects(call, "id", lease->session) &&
                       call_selects(call, "tenant", lease->owner) &&
                       labels_match(lease->labels, listing->labels) &&
                       (!state || states[state->choice] == state_of(lease));
    PriceClass price_class = CLASS_ON_DEMAND;
    if (!is_selected || offer_row(call, call_passes_over, lease, price_class))
        return call_needs_rows(call);
    store_get_class(call->context->store, lease->session, EPOCH_LATEST, &price_class);
    return offer_row(call, call_row, lease, price_class);
}

static bool list_leases(Call *call, GError **error)
{
    g_autofree char *labels = call_labels(call, error);
    Listing listing = {call, labels};
    if (!labels || !call_range(call, call->context->settings.zone, &listing.range, error))
        return false;
    store_visit_leases(call->context->store, call_first_text(call), list_lease, &listing);
    return true;
}

static const Parameter list_parameters[] = {
    RANGE_FILTER,
    {"tenant", PARAMETER_NAME, "only the leases that were declared for this tenant"},
    {"id", PARAMETER_NAME, "only the lease with this id"},
    {"state", PARAMETER_CHOICE,
     "only the leases in this state; running is a Slurm job that had not ended when it was "
     "imported",
     states},
    LABEL_FILTER,
    {0},
};

const Operation leases_list_operation = {
    .command = "leases list",
    .summary = "List the leases and imported jobs, as they were declared",
    .method = "GET",
    .route = "/api/v1/leases",
    .roles = FOR_LEASE_SENDERS | 1U << ROLE_VIEWER,
    .parameters = list_parameters,
    .columns = columns,
    .handle = list_leases,
};
