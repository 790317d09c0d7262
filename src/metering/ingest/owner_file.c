#include "metering/ingest/owner_file.h"

#include "model/name.h"
#include "model/sku.h"
#include "record/record.h"

#include <inttypes.h>

enum {
    OWNER,
    TENANT,
    CLUSTER,
    FROM,
    SHARE
};

static const TableColumn mapping_columns[] = {
    [OWNER] = {"owner", true}, [TENANT] = {"tenant", true}, [CLUSTER] = {"cluster"},
    [FROM] = {"from"},         [SHARE] = {"share"},         {0},
};

/* A number with no % sign is a percentage or a fraction, whichever makes its rows add up. */
typedef struct {
    const char *tenant;
    int64_t line;
    int64_t as_fraction,
        as_percent; /* in millionths; the second is UNKNOWN if it has too many places */
} StatedShare;

static const char *read_name_or_nobody(Sheet *sheet, TableRow *row, int column)
{
    return text_equal(row->cells[column], UNATTRIBUTED)
               ? ""
               : sheet_intern(sheet, row_name(row, column));
}

static StatedShare read_share(TableRow *row, const char *tenant)
{
    const char *cell = row->cells[SHARE];
    if (!*cell)
        return (StatedShare){tenant, row->line, SPLIT_WHOLE, SPLIT_WHOLE};
    bool is_percent = row->units[SHARE] || strchr(cell, '%') || strstr(cell, "％");
    int64_t scale = is_percent ? 1 : 100;
    int64_t number = row_decimal_in(
        row, SHARE, cell, "%", SPLIT_PERCENT_PLACES + (is_percent ? 0 : 2), SPLIT_WHOLE * scale);
    return (StatedShare){tenant, row->line, number, number % scale == 0 ? number / scale : UNKNOWN};
}

/* Adds a row to those of one owner, cluster and time. */
static void add_share(Sheet *sheet, TableRow *row, GArray *shares, StatedShare share)
{
    for (guint i = 0; i < shares->len; i++) {
        const StatedShare *earlier = &g_array_index(shares, StatedShare, i);
        bool is_same = text_equal(earlier->tenant, share.tenant);
        if (is_same && (earlier->as_fraction == share.as_fraction ||
                        earlier->as_fraction == share.as_percent ||
                        earlier->as_percent == share.as_fraction)) {
            sheet->repeats++;
            return;
        }
        if (is_same || !row->in_file[SHARE]) {
            sheet_fault_repeat(row, OWNER, earlier->line);
            return;
        }
    }
    if (shares->len == SPLIT_PARTS_MAX)
        row_fault(row, OWNER, "is split among more than the limit of 100 tenants");
    else
        g_array_append_val(shares, share);
}

static void take_mapping(TableRow *row, void *context)
{
    Sheet *sheet = context;
    GPtrArray *all_shares = sheet->reader;
    MappingRecord mapping = record_blank(RECORD_MAPPING).mapping;
    g_autofree char *owner = api_key_id(read_name_or_nobody(sheet, row, OWNER));
    mapping.owner = sheet_intern(sheet, owner);
    mapping.tenant = read_name_or_nobody(sheet, row, TENANT);
    if (!text_equal(row->cells[CLUSTER], "*"))
        mapping.cluster = sheet_intern(sheet, row_optional_name(row, CLUSTER));
    int64_t from_ms = row_has(row, FROM) ? row_start_ms(row, FROM) : INSTANT_MIN_MS;
    mapping.span = (Range){from_ms, from_ms};
    StatedShare share = read_share(row, mapping.tenant);
    if (!row->sound)
        return;

    for (int column = OWNER; column <= TENANT; column++)
        if (name_is_rounded_number(row->cells[column]))
            sheet_remark(sheet, row, "\"%s\" " ROUNDED_NUMBER_CAUSE, row->cells[column]);
    g_autofree char *key =
        g_strdup_printf("%s\n%s\n%" PRId64, mapping.owner, mapping.cluster, from_ms);
    int64_t earlier_line;
    const Record *earlier = sheet_find(sheet, key, &earlier_line);
    size_t position = earlier ? (size_t)(earlier - (Record *)sheet->values->data) : all_shares->len;
    if (!earlier) {
        sheet_add(sheet, row, sheet_keep(sheet, key), &(Record){.mapping = mapping});
        g_ptr_array_add(all_shares, g_array_new(false, false, sizeof(StatedShare)));
    }
    add_share(sheet, row, all_shares->pdata[position], share);
}

/* A new array of SplitPart, without those of 0%. *total is their sum. */
static GArray *parts_of(const GArray *shares, int64_t *total)
{
    int64_t as_fractions = 0;
    bool may_be_percents = true, must_be_percents = false;
    for (guint i = 0; i < shares->len; i++) {
        const StatedShare *share = &g_array_index(shares, StatedShare, i);
        as_fractions += share->as_fraction;
        may_be_percents &= share->as_percent != UNKNOWN;
        must_be_percents |= share->as_fraction > SPLIT_WHOLE;
    }
    bool are_percents =
        may_be_percents && (must_be_percents || as_fractions == 100 * (int64_t)SPLIT_WHOLE);
    GArray *parts = g_array_new(false, false, sizeof(SplitPart));
    *total = 0;
    for (guint i = 0; i < shares->len; i++) {
        const StatedShare *share = &g_array_index(shares, StatedShare, i);
        SplitPart part = {share->tenant, are_percents ? share->as_percent : share->as_fraction};
        *total += part.millionths;
        if (part.millionths > 0)
            g_array_append_val(parts, part);
    }
    return parts;
}

static void settle_shares(Sheet *sheet, MappingRecord *mapping, const GArray *shares,
                          Faults *faults)
{
    int64_t total, line = g_array_index(shares, StatedShare, 0).line;
    g_autoptr(GArray) parts = parts_of(shares, &total);
    g_autofree char *split = split_format(parts);
    const char *owner = tenant_of_owner(mapping->owner), *column = mapping_columns[SHARE].name;
    if (total != SPLIT_WHOLE) {
        faults_add(faults, line, column,
                   "the shares of \"%s\" add up to %s%%; the rows with one owner, cluster and "
                   "`from` must add up to 100%%",
                   owner, split_percent(&(SplitPart){.millionths = total}).text);
        return;
    }
    mapping->tenant = g_array_index(parts, SplitPart, 0).tenant;
    if (parts->len == 1)
        return;
    mapping->split = sheet_keep(sheet, split);
    if (!*mapping->tenant)
        faults_add(faults, line, column,
                   "a share of \"%s\" goes to " UNATTRIBUTED "; give every share to a tenant",
                   owner);
    else if (strlen(split) > LONG_NAME_BYTES_MAX)
        faults_add(faults, line, column,
                   "the tenants and shares of \"%s\" are longer than the limit of %d bytes; split "
                   "it among fewer tenants",
                   owner, LONG_NAME_BYTES_MAX);
}

bool owner_file_read(Sheet *sheet, GError **error)
{
    sheet->kind = TABLE_OWNERS;
    /* Arrays of StatedShare, one for each of the sheet's values. */
    g_autoptr(GPtrArray) all_shares = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    sheet->reader = all_shares;
    bool is_read = sheet_read(sheet, mapping_columns, sizeof(Record), take_mapping, error);
    sheet->reader = NULL;
    g_auto(Faults) faults = FAULTS_OF(sheet->file->name);
    for (guint i = 0; is_read && i < all_shares->len; i++)
        settle_shares(sheet, &g_array_index(sheet->values, Record, i).mapping, all_shares->pdata[i],
                      &faults);
    return is_read && faults_none(&faults, ERROR_INPUT, error);
}
