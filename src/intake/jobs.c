#include "intake/jobs.h"

#include "model/name.h"

/* The SKU of a job that names no model. */
#define UNTYPED_SKU "gpu"

enum {
    ID,
    TENANT,
    GPU_MODEL,
    GPUS,
    START,
    END
};

static const TableColumn columns[] = {
    [ID] = {"id", true},
    [TENANT] = {"tenant", true},
    [GPU_MODEL] = {"gpu_model", true},
    [GPUS] = {"gpus", true},
    [START] = {"start", true},
    [END] = {"end", true},
    {0},
};

static void take_job(TableRow *row, void *context)
{
    Sheet *sheet = context;
    Record lease = record_origin("", 0);
    lease.type = RECORD_LEASE;
    lease.session = row_name(row, ID);
    lease.owner = row_name(row, TENANT);
    lease.sku = row_has(row, GPU_MODEL) ? row_name(row, GPU_MODEL) : UNTYPED_SKU;
    lease.millicards = row_decimal(row, GPUS, 3, LEASE_MILLICARDS_MAX);
    lease.span.from_ms = sheet_past_instant_ms(sheet, row, START);
    lease.span.to_ms = row_has(row, END) ? sheet_past_instant_ms(sheet, row, END) : NEVER_MS;
    if (row->sound && lease.span.to_ms < lease.span.from_ms)
        row_fault(row, END, "is before the start");
    if (!row->sound)
        return;

    int64_t earlier_line;
    Record *earlier = sheet_find(sheet, lease.session, &earlier_line);
    if (!earlier) {
        lease.session = sheet_keep(sheet, lease.session);
        lease.owner = sheet_intern(sheet, lease.owner);
        lease.sku = sheet_intern(sheet, lease.sku);
        sheet_add(sheet, row, lease.session, &lease);
        return;
    }
    LeaseNews news = lease_compare(earlier, &lease);
    if (news == LEASE_DIFFERS)
        sheet_fault_repeat(row, ID, earlier_line);
    else if (news == LEASE_CLOSES)
        earlier->span = lease.span;
    sheet->repeats++;
}

bool jobs_read(Sheet *sheet, GError **error)
{
    return sheet_read(sheet, columns, sizeof(Record), take_job, error);
}

LeaseNews lease_compare(const Record *known, const Record *stated)
{
    if (!text_equal(known->owner, stated->owner) || sku_compare(known->sku, stated->sku) != 0 ||
        known->millicards != stated->millicards || known->span.from_ms != stated->span.from_ms)
        return LEASE_DIFFERS;
    if (stated->span.to_ms == known->span.to_ms || stated->span.to_ms == NEVER_MS)
        return LEASE_KNOWN;
    return known->span.to_ms == NEVER_MS ? LEASE_CLOSES : LEASE_DIFFERS;
}

char *lease_describe(const Record *lease)
{
    bool open = lease->span.to_ms == NEVER_MS;
    ShortText end = open ? text_excerpt("open") : instant_format(lease->span.to_ms, zone_utc());
    return g_strdup_printf("(%s, %s x %s, %s to %s)", lease->owner,
                           decimal_format(lease->millicards, WHOLE_CARD, 0).text, lease->sku,
                           instant_format(lease->span.from_ms, zone_utc()).text, end.text);
}
