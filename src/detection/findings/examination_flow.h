/* Runs the detectors for one tenant, and works out what should change in its findings. It only
 * reads; response_flow.h stores the result. */
#pragma once

#include "detection/detectors/fleet_flow.h"
#include "detection/detectors/incidents.h"
#include "model/document.h"
#include "model/finding.h"

typedef enum {
    SCAN_SURGES, /* only surges, of the tenants that have recent events or a current surge */
    SCAN_BURN,   /* only the present rate of use */
    SCAN_LIVE,   /* that, the last two days, the nodes, and the findings that block */
    SCAN_RANGE,  /* the days of a range; it freezes nobody */
    SCAN_BLOCKS, /* only the findings that block */
} ScanKind;

/* What all tenants of one pass share. */
typedef struct {
    ScanKind kind;
    Range range;
    Fleet fleet;
    Series unattributed_tokens;
    bool is_breaker_open;
} Scan;

typedef struct {
    Finding finding;
    IncidentUpdate update;
    int64_t severity, response;  /* that this update calls for */
    bool was_stopped_by_breaker; /* in an earlier scan */
    bool is_counted;             /* it is a surge with new figures */
} FindingChange;

typedef struct {
    const char *tenant;
    int64_t version; /* of the findings that it started from */
    GArray *changes; /* of FindingChange */
    GStringChunk *strings;
    GArray *counted; /* of CallerSum: what those surges have counted; NULL if there are none */
} Examination;

/* Call each inside a transaction; the result outlasts that. An empty tenant stands for the
 * findings that concern no tenant. */
Examination examination_of_tenant(Context *context, const Scan *scan, const char *tenant);
Examination examination_of_invoice(Context *context, const Document *invoice);

/* Whether the tenant's findings are still as the examination read them. */
bool examination_is_current(Store *store, const Examination *examination);

void examination_clear(Examination *examination);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Examination, examination_clear)
