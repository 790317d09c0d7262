#include "metering/ingest/job_file.h"

#include "metering/ingest/host_list.h"
#include "model/resource.h"

enum {
    ID,
    TENANT,
    GPU_MODEL,
    GPUS,
    START,
    END,
    CLUSTER,
    DEVICES,
    CLASS,
    NODES,
    CPUS, /* this and the next two are in the order of the resources */
    RAM,
    STORAGE
};

static const TableColumn columns[] = {
    [ID] = {"id", true},
    [TENANT] = {"tenant", true},
    [GPU_MODEL] = {"gpu_model", true},
    [GPUS] = {"gpus", true},
    [START] = {"start", true},
    [END] = {"end", true},
    [CLUSTER] = {"cluster", false},
    [DEVICES] = {"card_ids", false},
    [CLASS] = {"class", false},
    [NODES] = {"nodes", false},
    [CPUS] = {"cpus", false},
    [RAM] = {"ram_gib", false},
    [STORAGE] = {"storage_gib", false},
    {0},
};

void sheet_add_lease(Sheet *sheet, TableRow *row, int id_column, LeaseRecord lease,
                     guint8 price_class)
{
    int64_t earlier_line;
    LeaseRecord *earlier = sheet_find(sheet, lease.session, &earlier_line);
    LeaseChange change = earlier ? lease_compare(earlier, &lease) : LEASE_ADVANCES;
    if (earlier && change == LEASE_KNOWN && !*lease.job)
        sheet_add_repeat(sheet, row, earlier->labels);
    else
        sheet->repeats += earlier != NULL;
    guint8 *earlier_class =
        earlier ? &sheet->classes->data[earlier - (LeaseRecord *)sheet->values->data] : NULL;
    if (earlier && *earlier_class == CLASS_UNSTATED)
        *earlier_class = price_class;
    if (change == LEASE_DIFFERS ||
        (earlier && price_class != CLASS_UNSTATED && price_class != *earlier_class))
        sheet_fault_repeat(row, id_column, earlier_line);
    if (change != LEASE_ADVANCES)
        return;
    lease.session = sheet_keep(sheet, lease.session);
    const char **texts[] = {&lease.owner, &lease.sku, &lease.cluster,
                            &lease.gpus,  &lease.job, &lease.labels};
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        *texts[i] = **texts[i] ? sheet_intern(sheet, *texts[i]) : "";
    if (earlier) {
        *earlier = lease;
    } else {
        sheet_add(sheet, row, lease.session, &lease);
        g_byte_array_append(sheet->classes, &price_class, 1);
    }
}

static void read_resources(Sheet *sheet, const TableRow *row, LeaseRecord *lease)
{
    for (int kind = 0; kind < RESOURCE_KINDS; kind++) {
        lease->resources[kind] = UNKNOWN;
        if (!row_has(row, CPUS + kind))
            continue;
        TableRow trial = *row;
        trial.sound = true;
        trial.faults = &sheet->unreadable_resources;
        int64_t amount = row_decimal_in(&trial, CPUS + kind, row->cells[CPUS + kind],
                                        kind == RESOURCE_CPU ? "cores" : "GiB",
                                        resource_forms[kind].places, resource_amount_max(kind));
        lease->resources[kind] =
            trial.sound ? resource_steps_of(kind, amount) : RESOURCE_UNREADABLE;
    }
}

static void take_job(TableRow *row, void *sheet)
{
    LeaseRecord lease = record_blank(RECORD_LEASE).lease;
    lease.session = row_id(row, ID);
    lease.owner = row_name(row, TENANT);
    lease.sku = row_has(row, GPU_MODEL) ? row_name(row, GPU_MODEL) : UNTYPED_SKU;
    lease.milligpus = row_decimal(row, GPUS, 3, LEASE_MILLIGPUS_MAX);
    lease.span.from_ms = sheet_past_instant_ms(sheet, row, START);
    lease.span.to_ms = row_has(row, END) ? sheet_past_instant_ms(sheet, row, END) : NEVER_MS;
    if (row->sound && lease.span.to_ms < lease.span.from_ms)
        row_fault(row, END, "is before the start");
    lease.cluster = row_optional_name(row, CLUSTER);
    read_resources(sheet, row, &lease);
    lease.labels = row->labels->str;

    g_autoptr(GError) error = NULL;
    g_autofree char *gpus =
        row_has(row, DEVICES) ? lease_gpus_parse(row->cells[DEVICES], &error) : NULL;
    lease.gpus = gpus ? gpus : "";
    if (error)
        row_fault(row, DEVICES, error->message);
    else if (!lease_check(&lease, &error))
        row_fault(row, GPUS, error->message);
    int price_class = row_has(row, CLASS) ? row_choice(row, CLASS, class_names) : CLASS_UNSTATED;
    if (lease.milligpus > 0)
        sheet_add_nodes(sheet, row, NODES,
                        range_overlap(lease.span, (Range){0, ((Sheet *)sheet)->now_ms}));
    if (row->sound)
        sheet_add_lease(sheet, row, ID, lease, (guint8)price_class);
}

bool job_file_read(Sheet *sheet, GError **error)
{
    sheet->kind = TABLE_JOBS;
    static const char *const label_names[] = {LABEL_PROJECT, LABEL_USER,  LABEL_PARTITION,
                                              LABEL_QOS,     LABEL_STATE, NULL};
    sheet->label_names = label_names;
    return sheet_read(sheet, columns, sizeof(LeaseRecord), take_job, error);
}
