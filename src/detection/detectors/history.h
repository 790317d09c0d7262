/* One tenant's use over time, and its baselines: everything that a detector needs to know. It may
 * reach past the time being evaluated, because no detector reads beyond that time.
 *
 * A day's baseline is the mean and the standard deviation of the 30 days before it, for each of
 * GPU-hours, tokens and spending. Days before the tenant's first use are left out. So are the days
 * of a spike that an operator has confirmed, so that one leak does not hide the next. Days without
 * use count as 0. Detectors need a baseline of at least 7 days.
 *
 * For example, a tenant began 10 days ago, and has used 20 and 40 GPU-hours on alternate days.
 * Today's baseline has 10 days, a mean of 30 and a deviation of 10. */
#pragma once

#include "accounts/pricing/tariff.h"
#include "detection/detectors/series.h"
#include "model/measure.h"
#include "model/settings.h"
#include "model/tenant.h"

enum {
    BASELINE_DAYS = 30,
    BASELINE_DAYS_MIN = 7,
};

#define BASELINE_MS (BASELINE_DAYS * DAY_MS)

/* How far a detector looks back from the day that it evaluates: a silence, and its baseline. */
#define HISTORY_REACH_MS ((BASELINE_DAYS + 9) * DAY_MS)

/* A burn rate is the use in this much time. */
#define BURN_MS HOUR_MS

typedef struct {
    int days; /* counted; with fewer than BASELINE_DAYS_MIN, detectors ignore the baseline */
    int days_in_use;
    Wide mean, deviation; /* of a day's use */
} Baseline;

/* How far back spending is known by API key and network, and how much of that can be a surge. */
#define CALLERS_KEPT_MS (8 * DAY_MS)
#define CALLERS_REACH_MS (7 * DAY_MS)

#define ALL_MODELS ""

typedef struct History History;
struct Shares;

/* Who made a tenant's requests. It is read only during a surge, because a tenant may have
 * thousands of API keys. */
typedef struct {
    /* A table of series, with at least the last CALLERS_KEPT_MS of one model or of ALL_MODELS. It
     * belongs to the source. */
    GHashTable *(*spending_by_key)(const History *history, const char *model);
    /* Adds an API key's spending in a range, by network. It is NULL if no networks are known. */
    void (*add_networks)(const History *history, const char *api_key, Range range,
                         struct Shares *shares);
    /* Whether there was a request in the range. NULL stands for every API key, and an empty network
     * for every network that is known. */
    bool (*was_used)(const History *history, const char *api_key, const char *network, Range range);
    void *source;
} Callers;

/* What expectation.h works out for the start of one UTC hour. */
typedef struct {
    bool is_known;
    int64_t age_ms;        /* the time since the tenant's first use */
    Wide per_ms;           /* the mean rate of spending */
    Wide limit_by_history; /* in steps, like the rest */
    Wide limit;            /* the one that applies */
} Expectation;

struct History {
    /* The caller sets these, and owns what they point to. */
    const Tenant *tenant;
    const Settings *settings;
    const Currency *currency;
    const Calendar *calendar;
    const Tariff *tariff;
    int64_t priced_at_ms; /* all use is valued at this time's prices, so a new price is no spike */
    const GArray *rules;  /* of Rule, in force */
    const GArray *bursts; /* of Burst */
    bool is_breaker_open;
    const Series *unattributed_tokens; /* may be NULL */

    /* The caller may change these. */
    int64_t first_use_ms;
    int64_t added_ms;       /* when the tenant was added, or NEVER_MS if that is unknown */
    const GArray *findings; /* of Finding: the tenant's, in order of id; may be NULL */
    Callers callers;        /* its functions are NULL if no API keys are known */
    GArray *abuse;          /* an interval set of confirmed abuse, which baselines leave out */
    GArray *suspected;      /* likewise of frozen surges; finishing adds the abuse to it */
    GArray *misdated;   /* likewise of the time that a slow clock may have put new events into */
    GHashTable *frozen; /* the set of frozen API keys, with "" for the tenant; may be NULL */
    GArray *running;    /* an interval set of the time in which a session may have run unmetered */

    Series use[MEASURES_OF_USE];
    Series live[MEASURES_OF_USE];  /* the part of recent use that was neither imported nor late */
    Series unleased;               /* GPU time that agents saw, outside any lease */
    Series priced[MEASURE_AMOUNT]; /* the part of each volume that costs something */
    GHashTable *models;            /* of Series: the spending on tokens, by model */
    bool is_all_live;              /* as in a backtest */

    GArray *days;              /* of Range, in the tenant's time zone */
    Baseline *baselines;       /* a cache, by day and measure */
    Expectation *expectations; /* a cache, by hour */
};

/* Flags that say which series a use is added to. */
enum {
    COUNTS_AS_USE = 1,
    COUNTS_AS_LIVE = 2,
};

/* Set the caller's fields and start the history. Then add its use, and finish it for the days that
 * touch a range. */
void history_start(History *history);
void history_add_allocated(History *history, const Use *use, unsigned counts);
void history_add_sum(History *history, const Usage *sum, unsigned counts);
void history_add_cost(History *history, const Usage *sum, unsigned counts); /* but not its volume */
void history_finish(History *history, Range range);

void history_clear(History *history);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(History, history_clear)

/* A quantity's value at the first tier of the on-demand price, in steps of MEASURE_AMOUNT. It is 0
 * if the meter has no price. */
Wide history_list_value(const History *history, const Meter *meter, const char *model,
                        Wide quantity);

static inline Range history_day(const History *history, guint day)
{
    return g_array_index(history->days, Range, day);
}

/* The number of the UTC hour that contains an instant of the history's days. */
static inline gsize history_hour_at(const History *history, int64_t instant_ms)
{
    return (gsize)(instant_ms / HOUR_MS - history_day(history, 0).from_ms / HOUR_MS);
}

/* The number of the day that contains an instant, or else of the nearest day. */
guint history_day_at(const History *history, int64_t instant_ms);

/* The baseline that this day is compared with. */
Baseline history_baseline(const History *history, Measure measure, guint day);

/* Whether anything was used, in any measure. */
bool history_has_use(const History *history, Range range);

/* A series' sum over a range, without the misdated time. */
Wide history_dated_sum(const History *history, const Series *series, Range range);

/* The fine windows that an event which arrives at this instant can be added to, if it is on time.
 */
static inline Range history_filling_time(int64_t instant_ms)
{
    return (Range){floor_to(instant_ms - CLOCK_TOLERANCE_MS, FINE_WINDOW_MS), instant_ms};
}

/* The use in a range that was metered live. */
Wide history_live_use(const History *history, Measure measure, Range range);

/* The largest use of any hour in the last 30 days, apart from the last 3 hours. It stops searching
 * once it has found `enough`. */
Wide history_recent_peak(const History *history, Measure measure, int64_t now_ms, Wide enough);

/* The hourly rate of the last few minutes. The last hour's sum takes an hour to catch up with it.
 */
Wide history_present_rate(const History *history, Measure measure, int64_t now_ms);

/* Use that began late in a 5-minute window shows a rate that is too low, by up to this factor if it
 * has lasted a minute. The true rate is known once a whole window has followed. */
#define RATE_ERROR_FACTOR (FINE_WINDOW_MS / MINUTE_MS)
#define RATE_KNOWN_AFTER_MS (2 * FINE_WINDOW_MS)

#define ANY_PEAK ((Wide)1 << 126)
