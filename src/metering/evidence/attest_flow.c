#include "metering/evidence/attest_flow.h"

#include "metering/evidence/quarantine_flow.h"
#include "model/tenant.h"
#include "platform/kernel/change_flow.h"

/* Keeps a batch under BATCH_BYTES_MAX even when every name is as long as it may be. */
enum {
    RECORDS_PER_BATCH = 512,
    SAMPLES_PER_BATCH = 32768, /* besides those records, since a sample has no names */
};

/* Records of different periods go into different batches, which bounds the time that one covers. */
static int64_t period_of(Range span, BatchKind kind)
{
    return span.from_ms / batch_span_max_ms(kind);
}

/* A proof can show an owner's part of a batch only if one tenant pays for all of it. So the leases
 * of each month are signed apart, and apart from those that run on into the next month. A change of
 * payer then withholds no other month's leases. */
static int64_t lease_period_of(Range span, const Calendar *calendar)
{
    Month month = calendar_month_at(calendar, span.from_ms);
    return 2 * (int64_t)month + (span.to_ms > calendar_month(calendar, month).to_ms);
}

static Record record_of(gconstpointer item, BatchKind kind)
{
    return kind == BATCH_LEASES ? (Record){.lease = *(const LeaseRecord *)item}
                                : *(const Record *)item;
}

static int compare_leases(gconstpointer left_slot, gconstpointer right_slot)
{
    const LeaseRecord *left = *(LeaseRecord *const *)left_slot;
    const LeaseRecord *right = *(LeaseRecord *const *)right_slot;
    int order = strcmp(left->owner, right->owner);
    return order ? order : compare_int64(left->span.from_ms, right->span.from_ms);
}

typedef struct {
    int64_t period;
    LeaseRecord *lease;
} DatedLease;

static int compare_dated_leases(gconstpointer left_item, gconstpointer right_item)
{
    const DatedLease *left = left_item, *right = right_item;
    int order = compare_int64(left->period, right->period);
    return order ? order : compare_leases(&left->lease, &right->lease);
}

/* Returns an array of DatedLease in the same order. */
static GArray *sort_leases(GPtrArray *leases, const Calendar *calendar)
{
    GArray *dated = g_array_sized_new(false, false, sizeof(DatedLease), leases->len);
    for (guint i = 0; i < leases->len; i++) {
        LeaseRecord *lease = leases->pdata[i];
        g_array_append_vals(dated, &(DatedLease){lease_period_of(lease->span, calendar), lease}, 1);
    }
    g_array_sort(dated, compare_dated_leases);
    for (guint i = 0; i < leases->len; i++)
        leases->pdata[i] = g_array_index(dated, DatedLease, i).lease;
    return dated;
}

/* `leases` is from sort_leases(), or NULL for records of another kind. */
static int64_t period_at(const GPtrArray *records, const GArray *leases, BatchKind kind,
                         guint index)
{
    return leases ? g_array_index(leases, DatedLease, index).period
                  : period_of(((const Record *)records->pdata[index])->span, kind);
}

static int compare_records(gconstpointer left_slot, gconstpointer right_slot, gpointer data)
{
    const BatchKind *kind = data;
    const Record *left = *(Record *const *)left_slot, *right = *(Record *const *)right_slot;
    int order = compare_int64(period_of(left->span, *kind), period_of(right->span, *kind));
    if (left->type == RECORD_ALLOCATION)
        return order ? order : record_compare_readings(left, right);
    order = order ? order : strcmp(left->owner, right->owner);
    return order ? order : compare_int64(left->span.from_ms, right->span.from_ms);
}

/* False if it is quarantined. */
static bool store_signed(Context *context, Attestation attestation, BatchHeader header,
                         const GArray *records)
{
    g_autoptr(GBytes) bytes = batch_sign(header, (const Record *)records->data, records->len,
                                         &context->signer, random_secret());
    g_auto(Batch) batch;
    g_autoptr(GError) flaw = NULL;
    /* Every reader of input should have refused such a value. If one has not, only its call fails.
     */
    if (!batch_open(&batch, blob_of_bytes(bytes), &flaw) || !batch_decode(&batch, NULL, &flaw)) {
        g_prefix_error(&flaw, "the input passed its checks, but its evidence cannot be stored: ");
        flaw->code = ERROR_SYSTEM;
        store_abort_with(context->store, flaw);
        return true;
    }
    Admission admission = attestation.is_late ? ADMIT_AT_RECONCILIATION : ADMIT_NOW;
    quarantine_store_batch(context, &batch, context->now_ms, &admission);
    if (attestation.then && admission != ADMIT_BY_DECISION)
        attestation.then(&batch, attestation.data);
    return admission != ADMIT_BY_DECISION;
}

/* Its sequence is that of the batch before. */
static BatchHeader first_header(const Context *context, BatchKind kind)
{
    return (BatchHeader){.kind = kind,
                         .simulated = context->settings.simulated,
                         .run = context->change ? context->change->run : random_id(),
                         .sequence = context->change ? context->change_batches : 0,
                         .node = SERVER_NODE,
                         .sender = context->actor,
                         .signed_ms = context->now_ms};
}

int64_t attest(Context *context, Attestation attestation, GPtrArray *records)
{
    int64_t quarantined = 0;
    BatchKind kind = attestation.kind;
    g_autoptr(GArray) leases = NULL;
    if (kind == BATCH_LEASES)
        leases = sort_leases(records, &(Calendar){context->settings.zone});
    else
        g_ptr_array_sort_with_data(records, compare_records, &kind);
    BatchHeader header = first_header(context, kind);
    g_autoptr(GArray) chunk = g_array_new(false, false, sizeof(Record));
    for (guint i = 0; i < records->len;) {
        int64_t period = period_at(records, leases, kind, i);
        g_array_set_size(chunk, 0);
        header.sequence++;
        header.covers = NO_TIME;
        for (; i < records->len && chunk->len < RECORDS_PER_BATCH; i++) {
            Record record = record_of(records->pdata[i], kind);
            if (period_at(records, leases, kind, i) != period)
                break;
            g_array_append_val(chunk, record);
            header.covers = range_hull(header.covers, record_covers(&record));
        }
        quarantined += store_signed(context, attestation, header, chunk) ? 0 : chunk->len;
        if (kind == BATCH_LEASES || kind == BATCH_REQUESTS)
            change_reach(context, header.covers);
    }
    context->change_batches = header.sequence;
    return quarantined;
}

void attest_readings(Context *context, Attestation attestation, const GArray *records)
{
    BatchHeader header = first_header(context, BATCH_READINGS);
    const Record *all = (const Record *)records->data;
    g_autoptr(GArray) chunk = g_array_new(false, false, sizeof(Record));
    for (guint first = 0, end = 0; first < records->len; first = end) {
        header.sequence++;
        header.covers = NO_TIME;
        for (guint count = 0;
             end < records->len && count < RECORDS_PER_BATCH && end - first < SAMPLES_PER_BATCH;
             count++) {
            header.covers = range_hull(header.covers, all[end++].span);
            while (end < records->len && all[end].type == RECORD_SAMPLE)
                end++;
        }
        g_array_append_vals(g_array_set_size(chunk, 0), all + first, end - first);
        store_signed(context, attestation, header, chunk);
        change_reach(context, header.covers);
    }
    context->change_batches = header.sequence;
}

void attest_record(Context *context, BatchKind kind, Record *record)
{
    g_autoptr(GPtrArray) records = g_ptr_array_new();
    g_ptr_array_add(records, record);
    attest(context, (Attestation){kind}, records);
}
