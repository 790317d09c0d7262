#include "accounts/customers/import_tenants_flow.h"
#include "accounts/pricing/lookalike_labels_flow.h"
#include "model/name.h"
#include "platform/kernel/billing_starts_sql.h"
#include "platform/kernel/call.h"
#include "platform/kernel/epochs_sql.h"
#include "platform/kernel/loading_call.h"
#include "platform/tenants/currency_flow.h"
#include "platform/tenants/tenant_file.h"
#include "platform/tenants/tenant_labels_sql.h"
#include "platform/tenants/tenants_call.h"
#include "platform/tenants/tenants_sql.h"

static bool remark_on_tenants(void *import, GError **error G_GNUC_UNUSED)
{
    lookalike_labels_remark(import, offsetof(TenantDeclaration, labels));
    return true;
}

static bool load_tenants(Call *call, GError **error)
{
    call->follow_up.rechecks_blocks = true;
    return loading_run(call,
                       &(Loader){tenant_file_read, import_tenants, tenants_warn_of_lookalikes,
                                 .remark = remark_on_tenants},
                       error);
}

/* A file that cannot be read needs no guard, because loading it fails. */
static bool has_billing_starts(const Call *call)
{
    InputFile file = call_described_file(call);
    g_auto(Sheet)
        sheet = {.file = &file, .settings = &call->context->settings, .now_ms = call->now_ms};
    return tenant_file_read(&sheet, NULL) && sheet.values->len > 0 &&
           g_array_index(sheet.values, TenantDeclaration, 0).billing_start;
}

#define NAME_AND_COMMA(name, ...) name ", "

static const Parameter tenant_row[] = {
    {"tenant", PARAMETER_NAME, "the id by which usage names this tenant", .required = true},
    {"name", PARAMETER_NAME, "the name on its invoices"},
    {"email", PARAMETER_NAME, "where its notifications and login links go"},
    {"phone", PARAMETER_NAME, "where its SMS go"},
    {"address", PARAMETER_TEXT, "the address on its invoices"},
    {"tax_id", PARAMETER_NAME, "the tax number on its invoices"},
    {"tax_rate", PARAMETER_TEXT, "such as 20% (default: no tax)"},
    {"timezone", PARAMETER_ZONE, "where its days and months start (default: the store's)"},
    {"language", PARAMETER_LANGUAGE, "of its invoices and messages (default: the store's)"},
    {"payment_days", PARAMETER_COUNT, "the days that it has to pay (default: the store's)"},
    {"prepaid", PARAMETER_SWITCH, "suspend it when its balance runs out"},
    {"low_balance", PARAMETER_MONEY, "warn it when its balance falls below this"},
    {"monthly_budget", PARAMETER_MONEY, "suspend it when a month costs this much, with tax"},
    {"daily_card_hours", PARAMETER_COUNT, "0 means no limit (default: the store's)"},
    {"freeze_exempt", PARAMETER_SWITCH, "never freeze it automatically"},
    {"exposure_limit", PARAMETER_MONEY,
     "freeze a surge that costs this much more than expected (default: from its history)"},
    {BILLING_START, PARAMETER_NAME,
     "the date before which its usage is never billed, or none (default: the store's)"},
    {"labels", PARAMETER_LONG_NAME, "all of its labels, such as department=physics,pi=chen"},
    {0},
};

static const Parameter load_parameters[] = {
    FILE_PARAMETER(
        TENANT_FIELDS(NAME_AND_COMMA, TENANT_SKIP) "billing_start, project, user, label.NAME, "
                                                   "labels, of which only tenant is required",
        .row = tenant_row),
    {0},
};

const Operation tenants_load_operation = {
    .command = "tenants load",
    .summary = "Add tenants from a file, or change their details",
    .method = "POST",
    .route = "/api/v1/tenants",
    .roles = FOR_ADMINS,
    .store_use = STORE_CHANGED,
    .is_guarded = true,
    .needs_guard = has_billing_starts,
    .parameters = load_parameters,
    .columns = loading_columns,
    .shown = SHOWN_AS_MESSAGE,
    .handle = load_tenants,
};

#define COLUMN_TYPE_OF(kind)                                                                       \
    ((kind) == TENANT_RATE    ? COLUMN_DECIMAL                                                     \
     : (kind) == TENANT_COUNT ? COLUMN_COUNT                                                       \
     : (kind) == TENANT_MONEY ? COLUMN_MONEY                                                       \
                              : COLUMN_TEXT)
#define LISTED_COLUMN(name, member, stored_column, kind, is_shown, ...)                            \
    {name, COLUMN_TYPE_OF(kind), .key_rank = TENANT_FIELD_##member == TENANT_FIELD_id,             \
     .programs_only = !(is_shown)},

static const Column columns[] = {TENANT_FIELDS(LISTED_COLUMN, TENANT_SKIP){"labels"},
                                 {BILLING_START, .programs_only = true},
                                 {0}};

/* Shows the value that applies: the store's setting where the tenant has no value of its own. */
static Cell cell_of(Context *context, const Tenant *tenant, const TenantField *field)
{
    const Settings *settings = &context->settings;
    if (tenant_field_is_text(field)) {
        const char *text = TENANT_TEXT_AT(tenant, field);
        if (field->kind == TENANT_ZONE)
            return TEXT_CELL(zone_name(context_zone(context, text)));
        return TEXT_CELL(field->kind == TENANT_LANGUAGE && !*text ? settings->language->code
                                                                  : text);
    }
    int64_t number = TENANT_NUMBER_AT(tenant, field);
    switch (field->kind) {
    case TENANT_RATE:
        return DECIMAL_CELL(number, TAX_RATE_PLACES);
    case TENANT_SWITCH:
        return TEXT_CELL(number ? "yes" : "no");
    case TENANT_MONEY:
        return MONEY_CELL(number, tenant_currency(context, tenant->id));
    default:
        return COUNT_CELL(number == LIMIT_OF_STORE ? settings_count(settings, field->name)
                                                   : number);
    }
}

static bool list_tenants(Call *call, GError **error)
{
    g_autofree char *wanted = call_labels(call, error);
    if (!wanted)
        return false;
    g_autoptr(GArray) tenants = store_list_tenants(call->context->store, call_first_text(call));
    for (guint i = 0; i < tenants->len; i++) {
        const Tenant *tenant = &g_array_index(tenants, Tenant, i);
        if (!call_selects(call, "tenant", tenant->id) || text_equal(tenant->id, UNATTRIBUTED))
            continue;
        const char *labels =
            store_get_tenant_labels(call->context->store, tenant->id, EPOCH_LATEST).labels;
        if (!labels_match(labels, wanted))
            continue;
        const char *start = store_get_billing_start(call->context->store, tenant->id, EPOCH_LATEST);
        /* An empty cell would mean the store's, if the list were loaded again. */
        bool is_unset = text_equal(start, BILLING_START_NONE) &&
                        text_equal(start, call->context->settings.billing_start.text);
        Cell cells[TENANT_FIELD_COUNT + 2] = {[TENANT_FIELD_COUNT] = TEXT_CELL(labels),
                                              TEXT_CELL(is_unset ? "" : start)};
        for (int field = 0; field < TENANT_FIELD_COUNT; field++)
            cells[field] = cell_of(call->context, tenant, &tenant_fields[field]);
        if (!call_row(call, cells))
            break;
    }
    return true;
}

const Operation tenants_list_operation = {
    .command = "tenants list",
    .summary = "List the tenants and their details",
    .method = "GET",
    .route = "/api/v1/tenants",
    .roles = FOR_READERS_AND_THE_TENANT,
    .parameters = (const Parameter[]){TENANT_FILTER, LABEL_FILTER, {0}},
    .columns = columns,
    .handle = list_tenants,
};
