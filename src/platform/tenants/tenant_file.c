#include "platform/tenants/tenant_file.h"

#include "model/billing_start.h"
#include "model/name.h"

enum {
    BILLING_START_COLUMN = TENANT_FIELD_COUNT,
    COLUMN_TOTAL
};

G_STATIC_ASSERT((int)COLUMN_TOTAL <= TABLE_COLUMNS_MAX);

static const char *read_text(Sheet *sheet, TableRow *row, int column)
{
    g_autoptr(GError) error = NULL;
    const char *text = NULL;
    TenantFieldKind kind = tenant_fields[column].kind;
    if (kind == TENANT_ZONE) {
        const Zone *zone = zone_find(row->cells[column], &error);
        text = zone ? zone_name(zone) : NULL;
    } else if (kind == TENANT_LANGUAGE) {
        const Language *language = language_find(row->cells[column], &error);
        text = language ? language->code : NULL;
    } else if (kind == TENANT_ADDRESS) {
        g_autofree char *line = text_on_one_line(row->cells[column]);
        text =
            long_name_check(line, SETTING_TEXT_BYTES_MAX, &error) ? sheet_keep(sheet, line) : NULL;
    } else {
        text = sheet_keep(sheet, row_name(row, column));
    }
    if (error)
        row_fault(row, column, error->message);
    return text ? text : "";
}

static int64_t read_number(const Sheet *sheet, TableRow *row, int column)
{
    /* In pairs of off and on. */
    static const char *const answers[] = {"no", "yes",      "false",   "true", "0",  "1", "n",
                                          "y",  "postpaid", "prepaid", "否",   "是", NULL};
    switch (tenant_fields[column].kind) {
    case TENANT_RATE:
        return row_millionths(row, column, false);
    case TENANT_SWITCH:
        return row_choice(row, column, answers) % 2;
    case TENANT_MONEY:
        return sheet_money(sheet, row, column, sheet_currency(sheet)->minor_places, MONEY_MAX);
    default:
        return row_decimal(row, column, 0, tenant_fields[column].maximum);
    }
}

static const char *read_billing_start(Sheet *sheet, TableRow *row)
{
    if (!row->in_file[BILLING_START_COLUMN])
        return NULL;
    g_autoptr(GError) error = NULL;
    ShortText start = {""};
    if (row_has(row, BILLING_START_COLUMN) &&
        !billing_start_parse(row->cells[BILLING_START_COLUMN], row->file->date_order,
                             row->file->zone, &start, &error))
        row_fault(row, BILLING_START_COLUMN, error->message);
    return sheet_intern(sheet, start.text);
}

static bool tenants_equal(const Tenant *left, const Tenant *right)
{
    for (int i = 0; i < TENANT_FIELD_COUNT; i++) {
        const TenantField *field = &tenant_fields[i];
        if (tenant_field_is_text(field)
                ? !text_equal(TENANT_TEXT_AT(left, field), TENANT_TEXT_AT(right, field))
                : TENANT_NUMBER_AT(left, field) != TENANT_NUMBER_AT(right, field))
            return false;
    }
    return true;
}

static void take_tenant(TableRow *row, void *context)
{
    Sheet *sheet = context;
    Tenant tenant = tenant_default(sheet_keep(sheet, row_name(row, TENANT_FIELD_id)));
    for (int column = TENANT_FIELD_id + 1; column < TENANT_FIELD_COUNT; column++) {
        const TenantField *field = &tenant_fields[column];
        if (row_has(row, column) && tenant_field_is_text(field))
            TENANT_TEXT_AT(&tenant, field) = read_text(sheet, row, column);
        else if (row_has(row, column))
            TENANT_NUMBER_AT(&tenant, field) = read_number(sheet, row, column);
    }
    const char *billing_start = read_billing_start(sheet, row);
    if (!row->sound)
        return;

    if (name_is_of_totals(tenant.id))
        sheet_remark(sheet, row, "\"%s\" was loaded as a tenant, but looks like a row of totals",
                     tenant.id);
    if (*tenant.email && !strchr(tenant.email, '@'))
        sheet_remark(sheet, row, "the email address \"%s\" has no @, so no mail can reach it",
                     text_excerpt(tenant.email).text);
    TenantDeclaration declaration = {.tenant = tenant,
                                     .labels = sheet_intern(sheet, row->labels->str),
                                     .has_all_labels = row->has_all_labels,
                                     .billing_start = billing_start};
    memcpy(declaration.stated, row->in_file, sizeof declaration.stated);
    int64_t earlier_line;
    const TenantDeclaration *earlier = sheet_find(sheet, tenant.id, &earlier_line);
    if (!earlier)
        sheet_add(sheet, row, tenant.id, &declaration);
    else if (tenants_equal(&earlier->tenant, &tenant) &&
             g_strcmp0(earlier->billing_start, billing_start) == 0)
        sheet_add_repeat(sheet, row, earlier->labels);
    else
        sheet_fault_repeat(row, TENANT_FIELD_id, earlier_line);
}

bool tenant_file_read(Sheet *sheet, GError **error)
{
    TableColumn columns[COLUMN_TOTAL + 1] = {[BILLING_START_COLUMN] = {BILLING_START}};
    for (int i = 0; i < TENANT_FIELD_COUNT; i++)
        columns[i] = (TableColumn){tenant_fields[i].name, .required = i == TENANT_FIELD_id};
    sheet->kind = TABLE_TENANTS;
    sheet->label_names = sheet_usual_labels;
    return sheet_read(sheet, columns, sizeof(TenantDeclaration), take_tenant, error);
}

Tenant tenant_restated(Tenant tenant, const TenantDeclaration *declaration)
{
    const char *zone = tenant.timezone;
    for (int i = TENANT_FIELD_id + 1; i < TENANT_FIELD_COUNT; i++) {
        const TenantField *field = &tenant_fields[i];
        if (declaration->stated[i] && tenant_field_is_text(field))
            TENANT_TEXT_AT(&tenant, field) = TENANT_TEXT_AT(&declaration->tenant, field);
        else if (declaration->stated[i])
            TENANT_NUMBER_AT(&tenant, field) = TENANT_NUMBER_AT(&declaration->tenant, field);
    }
    tenant.timezone_revision += !text_equal(tenant.timezone, zone);
    return tenant;
}
