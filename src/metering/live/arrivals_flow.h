/* Reads events as they arrived, for balances, budgets and detection. Bills never depend on it.
 *
 * The live sums leave out a late event until a reconciliation applies it, and place every event at
 * the time that its sender gave. Here an event counts from the commit that stores it, and only
 * once, at the time that event_happened_ms() gives. So a backlog stays spread over its own times,
 * but a clock that is fast or slow hides nothing. arrival_sums_flow.h is the write side. */
#pragma once

#include "metering/live/arrivals_sql.h"
#include "platform/kernel/context.h"

/* How long usage is kept by API key, and how long first and last uses are remembered. */
#define KEY_USAGE_KEPT_MS (8 * DAY_MS)
#define ARRIVALS_KEPT_MS (40 * DAY_MS)

/* Both visit 5-minute sums that start in the range, with the labels that prices depend on. The
 * first gives the late events that wait, at the times at which they will be billed. The second also
 * gives the sums, some of them negative, that move events to the times at which they happened.
 * Together with the live sums, they make up all that has arrived. */
void arrivals_visit_waiting(Store *store, const char *tenant, Range range, UsageVisitor visit,
                            void *data);
void arrivals_visit_corrections(const Context *context, const char *tenant, Range range,
                                UsageVisitor visit, void *data);

/* What one API key used of one meter and model from one network, in a 5-minute window. */
typedef struct {
    Usage usage;
    const char *api_key, *network; /* each is empty if the events name none */
} KeyUsage;

typedef void (*KeyUsageVisitor)(const KeyUsage *sum, void *data);

/* Visits the sums that start in the range, late and imported events included, in no set order.
 * Their text lasts until the visitor returns. */
void arrivals_visit_key_usage(const Context *context, const char *tenant, Range range,
                              KeyUsageVisitor visit, void *data);

/* Stands for every network, but not for events that name none. */
#define ANY_NETWORK "*"

/* Some of a tenant's events: all of them, those of a model, those of an API key, or those of an API
 * key from a network. The other members are NULL. */
typedef struct {
    const char *model, *api_key, *network;
} EventKind;

/* From the start of the first UTC hour with such an event to the end of the last, among the hours
 * that ended by `until_ms`. It is empty if there was none in the last ARRIVALS_KEPT_MS.
 *
 * An upgraded store knows nothing of its earlier events until a `rebuild`. So call a key or a model
 * new only if the range of all events is long, and a network only if that of ANY_NETWORK is. */
Range arrivals_used(const Context *context, const char *tenant, EventKind kind, int64_t until_ms);

/* Visits the sums of the tenant's events that have a label with a budget, by the labels that prices
 * depend on. The label NAME= stands for the events that lack that name. */
void arrivals_visit_labelled(Store *store, const char *tenant, const char *label, Range range,
                             UsageVisitor visit, void *data);

/* The time that is still kept, of sums that are kept for so long. It starts at a UTC midnight. */
static inline Range arrivals_kept(const Context *context, int64_t kept_ms)
{
    return (Range){floor_to(context->now_ms - kept_ms, DAY_MS), NEVER_MS};
}

/* How a kind of events is stored, apart from its network. The caller frees it. */
char *event_kind_name(EventKind kind);

/* Inside a write transaction. Deletes what is too old to be read. */
void arrivals_expire(const Context *context);
