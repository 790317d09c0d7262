/* Invoices and notes. An issued one is never changed; a held one is replaced at each close. */
#pragma once

#include "model/document.h"
#include "store/store.h"

/* `lines` is an array of Line. */
void store_add_document(Store *store, const Document *document, const GArray *lines);
void store_drop_held_document(Store *store, const char *tenant, const char *period);

bool store_get_document(Store *store, const char *number, Document *document);

/* An array of Line, in the document's order. */
GArray *store_list_lines(Store *store, const Document *document);

/* An array of Document, in order of period and revision. */
GArray *store_list_documents_of(Store *store, const char *tenant);

/* Returns whether to go on. */
typedef bool (*DocumentVisitor)(const Document *document, void *context);

/* In order of period, tenant and revision, from this period on. */
void store_visit_documents(Store *store, const char *first_period, DocumentVisitor visit,
                           void *context);

/* The end of the last period invoiced to this tenant or, if that is empty, to any; else 0. */
int64_t store_invoiced_until_ms(Store *store, const char *tenant);
