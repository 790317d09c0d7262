/* Invoices and notes. An issued one is never changed; a held one is replaced each time
 * that its month is rated. */
#pragma once

#include "model/document.h"
#include "store/store.h"

/* `lines` is an array of Line. */
void store_add_document(Store *store, const Document *document, const GArray *lines);
void store_drop_held_document(Store *store, const char *tenant, const char *period);

bool store_get_document(Store *store, const char *number, Document *document);

/* An array of Line, in the document's order. */
GArray *store_list_lines(Store *store, const Document *document);

/* Arrays of Document, in order of period and revision. */
GArray *store_list_documents_of(Store *store, const char *tenant);
GArray *store_list_documents_in(Store *store, const char *tenant, const char *period);

/* Returns whether to go on. */
typedef bool (*DocumentVisitor)(const Document *document, void *context);

/* In order of period, tenant and revision, from this period on; backwards, the periods descend. */
void store_visit_documents(Store *store, const char *first_period, bool backwards,
                           DocumentVisitor visit, void *context);

/* An array of Range: a day of each month of which a finding holds up a document. */
GArray *store_list_blocked_periods(Store *store);

/* The end of the last period invoiced to this tenant or, if that is empty, to any; else 0. */
int64_t store_invoiced_until_ms(Store *store, const char *tenant);

/* A month that an operator has closed, for each tenant for whom it was over by then. */
typedef struct {
    const char *period;
    int64_t closed_ms;
} ClosedMonth;

/* Keeps the later time. */
void store_put_closed_month(Store *store, const ClosedMonth *month);

/* An array of ClosedMonth in order. */
GArray *store_list_closed_months(Store *store);

int64_t store_month_closed_ms(Store *store, const char *period); /* 0 if it is not closed */

/* When the last closed month ends in any zone; else 0. */
int64_t store_closed_until_ms(Store *store);
