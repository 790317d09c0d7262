/* Invoices and corrections. An issued document never changes. One that is on hold is replaced each
 * time that its month is rated. */
#pragma once

#include "model/document.h"
#include "platform/db/store.h"

/* `lines` is an array of Line. */
void store_add_document(Store *store, const Document *document, const GArray *lines);
void store_drop_document_on_hold(Store *store, const char *tenant, const char *period);

bool store_get_document(Store *store, const char *number, Document *document);

/* An array of Line, in the document's order. */
GArray *store_list_lines(Store *store, const Document *document);

/* Arrays of Document, in order of period and revision. */
GArray *store_list_documents_of(Store *store, const char *tenant);
GArray *store_list_documents_in(Store *store, const char *tenant, const char *period);

/* An array of the Document that were issued at this time, by the reconciliation of this epoch. */
GArray *store_list_documents_issued(Store *store, int64_t epoch, int64_t time_ms);

/* Returns whether to go on. */
typedef bool (*DocumentVisitor)(const Document *document, void *context);

/* In order of period, tenant and revision. */
void store_visit_documents(Store *store, DocumentVisitor visit, void *context);

/* The nearest period after this one, or before it, that has a document; or NULL. The caller frees
 * it. */
char *store_next_document_period(Store *store, const char *period, bool backwards);

/* Takes an array of Document: one tenant's for one month, in order of revision. */
typedef bool (*TenantDocumentsVisitor)(const GArray *documents, void *context);

/* In order of tenant, and without their details. False if the visitor has stopped it. It forgets
 * the text of earlier rows as it goes. */
bool store_visit_tenants_documents(Store *store, const char *period, TenantDocumentsVisitor visit,
                                   void *context);

/* An array of Range: one day of each month in which a finding has put a document on hold. */
GArray *store_list_months_on_hold(Store *store);
