/* Meters: the things that are measured and can be priced.
 *
 * A quantity is stored as a whole number of its meter's steps, so that sums are exact. It is shown
 * in units, and priced in priced units. Two GPUs for 30 minutes are 3,600,000,000 steps, which are
 * shown as 3,600 GPU-seconds and priced as 1 GPU-hour. */
#pragma once

#include "base/decimal.h"
#include "base/instant.h"
#include "model/split.h"

typedef struct Meter Meter;
struct Meter {
    const char *name;
    const char *key;  /* how it is stored: its name, or NAME:PER:UNIT if an operator defined it */
    const char *unit; /* of quantities in CSV and JSON */
    int64_t steps_per_unit;
    const char *priced_unit; /* what a price is per */
    int64_t steps_per_priced_unit;
    const Meter *priced_like; /* whose price applies where it has none of its own, or NULL */
    bool is_timed;            /* it accrues over a span, rather than at an instant */
    const Meter *part_of;     /* what it counts as where it has no price of its own, or NULL */
    const char *sku;          /* the only one that a resource has; NULL for other meters */
    const Meter *hourly;      /* NULL, unless this is that meter as a price per month has it */
};

/* Steps: a thousandth of a GPU for a millisecond. */
extern const Meter meter_gpu_time, meter_sm_active, meter_gpu_busy;
/* Steps: a MiB for a millisecond. */
extern const Meter meter_memory;

/* What a lease reserves besides GPUs. Steps: one step of the amount for a millisecond. */
enum {
    RESOURCE_CPU,
    RESOURCE_RAM,
    RESOURCE_STORAGE,
    RESOURCE_KINDS
};
extern const Meter resource_meters[RESOURCE_KINDS];

/* The steps of an amount. A step of RAM makes every MiB exact, and every hundredth of a GiB. */
#define CPU_STEPS_PER_CORE INT64_C(1000)
#define RAM_STEPS_PER_GIB INT64_C(25600)
#define STORAGE_STEPS_PER_GIB INT64_C(1000)
#define RESOURCE_STEPS_MAX INT64_C(100000000000)

static inline bool meter_is_resource(const Meter *meter)
{
    return meter->sku != NULL;
}

/* Whether it counts what was held, and so follows from leases and allocations without any sample.
 */
static inline bool meter_is_reserved(const Meter *meter)
{
    return meter == &meter_gpu_time || meter_is_resource(meter);
}

/* A price per month is for 730 hours. Such a price, and the lines that it makes, have a twin of the
 * timed meter, with the same name and another priced unit. Usage always has the hourly one. */
#define MONTH_HOURS 730
#define MONTHLY_KEY_ENDING "/month"
const Meter *meter_monthly(const Meter *hourly);

static inline const Meter *meter_hourly(const Meter *meter)
{
    return meter->hourly ? meter->hourly : meter;
}

/* The four counts of a request, which do not overlap. Steps: a token. */
enum {
    TOKENS_INPUT,
    TOKENS_OUTPUT,
    TOKENS_CACHE_READ,
    TOKENS_CACHE_WRITE,
    TOKEN_KINDS
};
extern const Meter token_meters[TOKEN_KINDS];

/* Parts of those counts that can be priced apart. Sums keep a part apart from the rest of its
 * count: 50 output tokens with 30 of reasoning add 20 to one meter, and 30 to the other. */
enum {
    PART_REASONING,
    PART_AUDIO_INPUT,
    PART_AUDIO_OUTPUT,
    PART_CACHE_WRITE_1H,
    TOKEN_PARTS
};
extern const Meter token_part_meters[TOKEN_PARTS];

/* Which of the four counts includes this part. */
static inline int token_part_kind(int part)
{
    return (int)(token_part_meters[part].part_of - token_meters);
}

/* The meter that this one is a part of, or else itself. */
static inline const Meter *meter_whole(const Meter *meter)
{
    return meter->part_of ? meter->part_of : meter;
}

static inline bool meter_counts_tokens(const Meter *meter)
{
    for (int kind = 0; kind < TOKEN_KINDS; kind++)
        if (meter_whole(meter) == &token_meters[kind])
            return true;
    return false;
}

/* Steps: a request whose counts were not given. */
extern const Meter meter_unknown_requests;

#define METER_PER_MAX INT64_C(1000000000000000)

/* A meter that an operator defines, priced for each `per` units. Its step is at most a millionth
 * of that, and at most one unit. Meters live as long as the process. */
MUST_USE const Meter *meter_define(const char *name, const char *unit, int64_t per, GError **error);

/* The built-in meter that an operator's meter has the name of, and turns off; or NULL. Only the
 * names that the first release left free can be taken. */
const Meter *meter_hidden_by(const Meter *own);

/* NULL if the text is no meter's key. */
const Meter *meter_of_key(const char *key);

/* Which events count towards a meter that an operator has defined, and how they are read. */
typedef struct {
    const Meter *meter;
    const char *event_type;
    const char *value_field, *sku_field; /* paths into an event's data; the second may be empty */
} MeterFeed;

/* The built-in meters that are on, and then the operator's. `feeds` is an array of MeterFeed, or
 * NULL. Returns a new array of MeterFeed, in which a built-in meter has no other member. */
GArray *meters_offered(const GArray *feeds);

/* Finds one of those by its name, in any letter case. */
MUST_USE const Meter *meter_find(const char *name, const GArray *feeds, GError **error);

/* The finest tumbling window. */
#define FINE_WINDOW_MS (5 * MINUTE_MS)

/* An amount of one meter and SKU that a tenant used in one window. */
typedef struct {
    const char *tenant;
    const Meter *meter;
    const char *sku;
    const char *session; /* empty unless sessions are kept apart */
    Range window;
    Range used; /* from the first use in the window to the last */
    Wide quantity;
    int64_t weight;     /* the milliseconds or requests reported, which tell a zero from no data */
    const char *labels; /* those by which it is kept apart; NULL for none */
} Usage;

enum {
    SAMPLE_METERS = 3
};

/* Memory, SM activity and busy time. */
extern const Meter *const sample_meters[SAMPLE_METERS];

/* What one record says that a tenant used of one meter. */
typedef struct {
    const char *tenant, *session, *model;
    const Meter *meter;
    Range span;                  /* one millisecond, unless the meter is timed */
    int64_t amount;              /* in steps, for each millisecond */
    bool is_open;                /* it comes from a lease that has no end yet */
    int64_t leased_from_ms;      /* its lease's start, or 0 */
    int64_t allocated_milligpus; /* of a sample: those of its allocation */
    const char *api_key;
    const char *event_source; /* of an event, whose id is in `session` */
    const SplitPart *part;    /* of a timed meter: which of the milliseconds are the tenant's */
    /* As signed in its event, or in the lease of its session; NULL if that was not looked up. */
    const char *labels;
} Use;

/* The tenant's quantity in a piece of the use's span. */
static inline Wide use_quantity(const Use *use, Range piece)
{
    return (Wide)use->amount * split_length_ms(use->part, piece);
}

typedef void (*UseVisitor)(const Use *use, void *context);
