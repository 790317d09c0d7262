/* What should be true, worked out from what the server has acknowledged. It is slow and plain, has
 * no notion of order, and calls nothing of the product's but the arithmetic of ranges. */
#pragma once

#include "base/instant.h"

#define FOR_EACH(Type, item, array)                                                                \
    for (__typeof__(Type) *(item) = (Type *)(array)->data;                                         \
         (item) && (item) < (Type *)(array)->data + (array)->len; (item)++)
#define APPEND(array, Type, ...) g_array_append_vals((array), &(Type){__VA_ARGS__}, 1)
#define NEW_ARRAY(Type) g_array_new(false, false, sizeof(Type))

#define TOLERANCE_MS (5 * MINUTE_MS)

/* Owners and tenants are numbered alike. The SKU of a node's GPUs has the node's number. */
enum {
    ANY = -1,
    NOT_KNOWN = -1,
    TENANTS = 3,
    NOBODY = TENANTS,
    NODES = 2,
    GPUS_PER_NODE = 2,
    GPUS = NODES * GPUS_PER_NODE,
    LLAMA = NODES,
    CPU,
    SKUS,
    MONTHS = 5, /* from the one before the story starts */
    PLANS = 2,
    GRANTS_MAX = 6, /* of one tenant */
};

typedef enum {
    GPU_TIME,
    MEMORY,
    INPUT_TOKENS,
    OUTPUT_TOKENS,
    CPU_TIME,
    UNKNOWN_REQUESTS,
    METERS,
} MeterNumber;

/* A bit for each label. A set has one value of each name at most. */
typedef int LabelSet;
enum {
    QOS_HIGH = 1,
    QOS_LOW = 2,
    QOS = QOS_HIGH | QOS_LOW,
    STATE_FAILED = 4,
    LABEL_SETS = 8,
};

static inline const char *qos_text(LabelSet labels)
{
    return labels & QOS_HIGH ? "high" : labels & QOS_LOW ? "low" : "";
}

static inline const char *state_text(LabelSet labels)
{
    return labels & STATE_FAILED ? "NODE_FAIL" : "";
}

/* Who pays, and how much of the whole. */
typedef struct {
    int millionths[TENANTS + 1];
} Shares;

static inline Shares shares_of_one(int tenant)
{
    Shares shares = {0};
    shares.millionths[tenant] = 1000000;
    return shares;
}

extern const char *const owner_names[TENANTS + 1],
    *const sku_names[SKUS], *const gpu_names[GPUS], *const meter_names[METERS],
                                                        *const plan_names[PLANS];

/* An allocation or a sample that an agent signed. */
typedef struct {
    int64_t run, sequence;
    int gpu, owner, session;
    MeterNumber meter;
    int64_t amount;
    Range span;
    bool waits; /* it is late */
} Observation;

typedef struct {
    int owner, sku, gpu; /* the last is ANY if it names none */
    int64_t milligpus, millicores;
    Range span;
    LabelSet labels;
} Lease;

typedef struct {
    int id, owner;
    int64_t time_ms, input_tokens, output_tokens; /* the counts may both be NOT_KNOWN */
    LabelSet labels;
    bool waits;
    int64_t import_id, retraction_id; /* of those changes, or 0 */
    bool is_removed;                  /* by an undo of its import, so that its id is free */
} Request;

typedef struct {
    int owner;
    Shares shares;
    int64_t from_ms;
} Mapping;

/* Both are 0 for none. */
typedef struct {
    int64_t instant_ms; /* of a month, its start in the store's zone */
    int month;          /* whose start is another instant for each tenant */
} PriceDate;

typedef struct {
    MeterNumber meter;
    int sku, tenant, plan; /* each may be ANY */
    LabelSet labels;
    PriceDate from, until;
    int64_t nanos;
    int64_t above_units, above_nanos; /* a second tier, unless the first of these is 0 */
    bool is_volume;
    bool is_end; /* of the earlier rates of its scope, and no rate itself */
} Rate;

typedef struct {
    int tenant, from_month, plan; /* the plan may be ANY, for none */
    int64_t discount_millionths, commitment;
} ModelContract;

typedef enum {
    MONTH_OPEN,
    MONTH_INVOICED, /* so its range and its tax rate are fixed */
    MONTH_VOID,     /* so its range is fixed */
} MonthStatus;

typedef struct {
    MonthStatus state;
    Range range;
    int64_t tax_millionths, adjusted;
    int64_t billed;       /* by all its documents, with tax */
    int64_t paid;         /* by payments, cash and grants */
    int64_t paid_by_cash; /* negative if the month has put more into the wallet */
} TenantMonth;

typedef struct {
    int64_t expires_ms, amount, written_off;
    int64_t drawn[MONTHS];
} ModelGrant;

typedef struct {
    GTimeZone *zone;
    int64_t tax_millionths;
    bool is_prepaid;
    LabelSet labels; /* only of QOS */
    TenantMonth months[MONTHS];
    int64_t cash, topped_up;
    int64_t received; /* by top-ups and payments, less refunds */
    ModelGrant grants[GRANTS_MAX];
    int grant_count;
} Customer;

typedef struct {
    /* Each is in order of acknowledgement. */
    GArray *observations, *leases, *requests, *mappings, *rates, *contracts;
    Customer customers[TENANTS];
    int first_month; /* counted from the start of year 0 */
    int64_t nanos_per_minor_unit;
} Model;

/* So much of a meter in each of the tenant's milliseconds of the span. */
typedef struct {
    int tenant, sku;
    MeterNumber meter;
    int64_t amount;
    Range span;
    LabelSet labels; /* with the tenant's */
    Shares shares;
} Piece;

/* An array of Piece: all that counts, with open leases up to this instant. */
GArray *model_pieces(const Model *model, int64_t now_ms);

/* The same, with the late events that wait. A balance counts those, and a bill does not. */
GArray *model_arrived_pieces(const Model *model, int64_t now_ms);

typedef struct {
    int64_t quantity;
    bool is_reported;     /* even if as zero */
    bool may_be_reported; /* also if the tenant's part of a split is less than a millisecond */
} Sum;

/* Of its part in this range. */
int64_t piece_quantity(const Piece *piece, Range range);

Sum pieces_sum(const GArray *pieces, int tenant, MeterNumber meter, int sku, Range range);

Range model_month(const Model *model, int tenant, int month);

typedef struct {
    int64_t subtotal, tax;
    bool has_billed_line, lacks_price;
    int64_t true_up; /* a part of the subtotal */
} Due;

Due model_due(const Model *model, const GArray *pieces, int tenant, int month);

/* An amount of this month, with its tax. */
int64_t model_with_tax(const Customer *customer, int month, int64_t amount);

/* What the month's usage before this instant costs, with its discount and tax. */
int64_t model_cost_before(const Model *model, const GArray *pieces, int tenant, int month,
                          int64_t until_ms);

int compare_instants(gconstpointer left, gconstpointer right);
