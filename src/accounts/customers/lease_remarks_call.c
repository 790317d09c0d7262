#include "accounts/customers/lease_remarks_call.h"

#include "accounts/pricing/lookalike_labels_call.h"
#include "accounts/receivables/account_flow.h"
#include "base/spelling.h"
#include "metering/live/leases_sql.h"
#include "model/priced_sku.h"
#include "platform/db/transaction.h"
#include "platform/kernel/call.h"
#include "platform/tenants/tenants_sql.h"

#define NOTHING_CHANGED "This was already known, so nothing has changed."

/* A sender that means "now" may have a clock that is this far ahead. */
#define CLOCK_AHEAD_MAX_MS MINUTE_MS

/* This reads every tenant, so it is only for a tenant that has just been created. */
static void say_new_tenant(Call *call, const char *id)
{
    g_autoptr(GArray) tenants = store_list_tenants(call->context->store, "");
    g_autoptr(GPtrArray) others = g_ptr_array_new();
    for (guint i = 0; i < tenants->len; i++) {
        const char *other = g_array_index(tenants, Tenant, i).id;
        if (!text_equal(other, id) && !text_equal(other, UNATTRIBUTED))
            g_ptr_array_add(others, (char *)other);
    }
    g_ptr_array_add(others, NULL);
    const char *nearest = spelling_nearest(id, (const char *const *)others->pdata);
    g_autofree char *question =
        nearest ? g_strdup_printf(" Did you mean \"%s\"?", nearest) : g_strdup("");
    call_say(call,
             "This lease created the tenant \"%s\", which is not prepaid and has no budget, so it "
             "can run without limit.%s If the tenant is wrong, open the lease again with the right "
             "one and %s.",
             id, question, call_label(call, "amend").text);
}

static void say_unpriced(Call *call, const LeaseSegment *segment, PriceClass price_class)
{
    g_auto(Account) account = account_load_prices(call->context, segment->tenant);
    const Meter *meter = &meter_gpu_time;
    PriceBook *prices = price_book_for(account.tariff.prices, segment->labels, NULL);
    const char *sku = priced_sku_find(account.tariff.skus, prices, meter, segment->sku, price_class,
                                      segment->span.from_ms)
                          .sku;
    PriceSpan price = price_book_span(prices, meter, sku, price_class, segment->span.from_ms);
    if (price.nanos == PRICE_MISSING || price.nanos == PRICE_NOT_BILLED)
        call_warn(call,
                  "The SKU \"%s\" has no price for %s at %s. Time with no price does not count "
                  "against a balance or a budget. Check the GPU model, or add a price with `prices "
                  "load`.",
                  sku, segment->tenant,
                  instant_format(segment->span.from_ms, call->context->settings.zone).text);
}

static void say_unpriced_resources(Call *call, const LeaseSegment *segment, PriceClass price_class)
{
    for (int kind = 0; kind < RESOURCE_KINDS; kind++) {
        if (segment->resources[kind] == 0)
            continue;
        g_auto(Account) account = account_load_prices(call->context, segment->tenant);
        const Meter *meter = &resource_meters[kind];
        if (price_book_span(account.tariff.prices, meter, meter->sku, price_class,
                            segment->span.from_ms)
                .nanos < 0)
            call_warn(
                call,
                "The built-in meter %s has no price for %s at the lease's start, so it is not "
                "billed. Add one with `prices load`.",
                meter->name, segment->tenant);
    }
}

typedef struct {
    Call *call;
    const LeaseCall *opened;
} Opening;

static bool say_opened(void *data, GError **error G_GNUC_UNUSED)
{
    const Opening *opening = data;
    Call *call = opening->call;
    const NewTenants *created = &opening->opened->new_tenants;
    for (int64_t i = 0; i < MIN(created->count, NEW_TENANTS_NAMED_MAX); i++)
        if (!text_equal(created->ids[i], UNATTRIBUTED))
            say_new_tenant(call, created->ids[i]);

    /* A segment has the tenant that pays, and the model that an agent has seen. */
    g_autoptr(GArray) segments =
        store_list_lease_segments(call->context->store, call_text(call, "id"));
    const LeaseSegment *first = segments->len ? &g_array_index(segments, LeaseSegment, 0) : NULL;
    if (!first || text_equal(first->tenant, UNATTRIBUTED))
        return true;
    lookalike_labels_warn_of_set(call, first->labels);
    say_unpriced_resources(call, first, opening->opened->price_class);
    if (first->milligpus == 0)
        return true;
    if (sku_compare(first->sku, UNTYPED_SKU) == 0)
        call_say(call,
                 "The lease names no GPU model, so its SKU is \"" UNTYPED_SKU "\" unless an agent "
                 "sees its GPUs. To name the model, open it again with %s and %s.",
                 call_label(call, "gpu-model").text, call_label(call, "amend").text);
    say_unpriced(call, first, opening->opened->price_class);
    return true;
}

void lease_remarks_say_opened(Call *call, const LeaseCall *opened)
{
    if (!opened->changed)
        call_say(call, NOTHING_CHANGED);
    else /* The lease is stored by now, so a failure to remark is no failure of the call. */
        IGNORE_RESULT(store_read(call->context->store, say_opened, &(Opening){call, opened}, NULL));
}

void lease_remarks_say_closed(Call *call, const LeaseCall *closed)
{
    Range span = closed->lease.span;
    ShortText end = instant_format(span.to_ms, call->context->settings.zone);
    ShortText amend_label = call_label(call, "amend"), end_label = call_label(call, "end");
    if (!closed->changed && call_argument(call, "end"))
        call_say(call, NOTHING_CHANGED);
    else if (!closed->changed)
        call_warn(
            call,
            "The lease was already closed, with the end %s, so nothing has changed. To change "
            "its end, close it again with %s and an explicit %s.",
            end.text, amend_label.text, end_label.text);
    else if (span.to_ms > MAX(call->now_ms + CLOCK_AHEAD_MAX_MS, span.from_ms))
        call_warn(
            call,
            "The end, %s, is in the future, and all the time until then is charged now. If it "
            "is wrong, close the lease again with %s and the right %s.",
            end.text, amend_label.text, end_label.text);
}
