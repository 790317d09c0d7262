/* A tenant, who pays for usage, and the calendar that cuts a tenant's time into months. */
#pragma once

#include "base/currency.h"
#include "base/zone.h"

enum {
    TAX_RATE_PLACES = 6,
    LIMIT_OF_STORE = -1, /* The tenant has no value of its own, so the store's setting applies. */
    PAYMENT_DAYS_MAX = 3650,
    DAILY_GPU_HOURS_MAX = 1000000000,
};

typedef struct {
    const char *id;
    const char *name, *email, *phone;
    const char *timezone;      /* empty for the store's */
    int64_t timezone_revision; /* how often the zone has changed */
    int64_t tax_millionths;
    int64_t daily_gpu_hours; /* or LIMIT_OF_STORE */
    const char *address, *tax_id;
    const char *language; /* empty for the store's */
    int64_t payment_days; /* or LIMIT_OF_STORE */
    int64_t is_prepaid;
    int64_t low_balance, monthly_budget; /* in the currency's minor unit; 0 for none */
    int64_t is_exempt;                   /* from automatic freezes */
    /* In the minor unit; 0 for none. The operator sets the first, and the tenant the second. */
    int64_t exposure_limit, own_exposure_limit;
    int64_t added_ms; /* when a tenants file or an operator added it; else 0 */
} Tenant;

/* The one table of a tenant's fields. The defaults, the reader of tenant files, the SQL row, the
 * audit entries, the help of `tenants load` and the columns of `tenants list` all come from it.
 * It is a macro because the last two are constants in the declarations of those commands.
 *
 * A FIELD has its name in files and lists, its member of Tenant, its column in the store, its kind,
 * and whether the table for people shows it. A count adds its maximum and any default. A count
 * whose default is LIMIT_OF_STORE falls back on the setting of the same name. A member that is
 * STORED_ONLY is in no file or list.
 *
 * To add a field, add a member above, a row at the end here, and a step in platform/db/schema.c
 * that gives existing tenants the same default. */
// clang-format off
#define TENANT_FIELDS(FIELD, STORED_ONLY)                                                          \
    FIELD("tenant",         id,             "id",             TENANT_TEXT,     true)               \
    FIELD("name",           name,           "name",           TENANT_TEXT,     true)               \
    FIELD("email",          email,          "email",          TENANT_TEXT,     true)               \
    FIELD("phone",          phone,          "phone",          TENANT_TEXT,     true)               \
    FIELD("timezone",       timezone,       "timezone",       TENANT_ZONE,     true)               \
    STORED_ONLY(timezone_revision)                                                                 \
    FIELD("tax_rate",       tax_millionths, "tax_millionths", TENANT_RATE,     true)               \
    FIELD("daily_card_hours", daily_gpu_hours, "daily_card_hours", TENANT_COUNT, true,             \
          .maximum = DAILY_GPU_HOURS_MAX, .default_number = LIMIT_OF_STORE)                        \
    FIELD("address",        address,        "address",        TENANT_ADDRESS,  false)              \
    FIELD("tax_id",         tax_id,         "tax_id",         TENANT_TEXT,     false)              \
    FIELD("language",       language,       "language",       TENANT_LANGUAGE, false)              \
    FIELD("payment_days",   payment_days,   "payment_days",   TENANT_COUNT,    false,              \
          .maximum = PAYMENT_DAYS_MAX, .default_number = LIMIT_OF_STORE)                           \
    FIELD("prepaid",        is_prepaid,     "is_prepaid",     TENANT_SWITCH,   true)               \
    FIELD("low_balance",    low_balance,    "low_balance",    TENANT_MONEY,    false)              \
    FIELD("monthly_budget", monthly_budget, "monthly_budget", TENANT_MONEY,    false)              \
    FIELD("freeze_exempt",  is_exempt,      "is_exempt",      TENANT_SWITCH,   false)              \
    FIELD("exposure_limit", exposure_limit, "exposure_limit", TENANT_MONEY,    false)              \
    STORED_ONLY(own_exposure_limit)                                                                \
    STORED_ONLY(added_ms)
// clang-format on

/* Pass this to TENANT_FIELDS() for the rows that a use has no need of. */
#define TENANT_SKIP(...)

typedef enum {
    /* The member is a `const char *`, which is empty by default. */
    TENANT_TEXT,
    TENANT_ADDRESS, /* longer text, whose lines are joined */
    TENANT_ZONE,
    TENANT_LANGUAGE,
    /* The member is an int64_t. */
    TENANT_RATE, /* in millionths, below 1 */
    TENANT_COUNT,
    TENANT_SWITCH,
    TENANT_MONEY, /* Also list it in store_has_amounts(), since it fixes the currency. */
} TenantFieldKind;

typedef struct {
    const char *name;
    TenantFieldKind kind;
    size_t offset;
    int64_t maximum, default_number;
} TenantField;

#define TENANT_FIELD_INDEX(name, member, ...) TENANT_FIELD_##member,
enum {
    TENANT_FIELDS(TENANT_FIELD_INDEX, TENANT_SKIP) TENANT_FIELD_COUNT
};

/* In the order of the table, so the id comes first. */
extern const TenantField tenant_fields[TENANT_FIELD_COUNT];

static inline bool tenant_field_is_text(const TenantField *field)
{
    return field->kind < TENANT_RATE;
}

/* The member that a field describes. Each can be read or assigned. */
#define TENANT_TEXT_AT(tenant, field) G_STRUCT_MEMBER(const char *, tenant, (field)->offset)
#define TENANT_NUMBER_AT(tenant, field) G_STRUCT_MEMBER(int64_t, tenant, (field)->offset)

/* A field's value as a file would give it. The text lives in the tenant or in `space`. */
const char *tenant_field_text(const Tenant *tenant, const TenantField *field,
                              const Currency *currency, ShortText *space);

/* A tenant with every field at its default, as when usage is the first to name it. */
Tenant tenant_default(const char *id);

/* The spending above the expected at which a surge is frozen, in the minor unit. The operator's
 * limit replaces the one that follows from history, and the tenant's own can only lower either. */
int64_t tenant_exposure_limit(const Tenant *tenant, int64_t from_history);

typedef struct {
    Month month;
    Range range;
    const char *timezone;
} InvoicedMonth;

typedef struct {
    const Zone *zone;
    GArray *invoiced; /* of InvoicedMonth; NULL for none */
} Calendar;

/* An invoiced month keeps its bounds, and its neighbours start and end at those bounds. So a change
 * of time zone neither loses an hour nor bills it twice. */
Range calendar_month(const Calendar *calendar, Month month);
Month calendar_month_at(const Calendar *calendar, int64_t instant_ms);

void calendar_clear(Calendar *calendar);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Calendar, calendar_clear)
