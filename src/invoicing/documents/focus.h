/* An issued document as rows of FOCUS 1.2, the FinOps Foundation's format for billing data.
 *
 * Each line that has a price or is an amount gives one row for each set of labels on it, with those
 * as its Tags. The tax gives another row. Costs and
 * unit prices leave out tax, so BilledCost adds up to the document's total. ContractedCost and
 * ListCost are the quantity times a unit price, and are not rounded to the currency. */
#pragma once

#include "format/cell.h"
#include "invoicing/documents/breakdown.h"
#include "invoicing/documents/presented.h"
#include "model/price.h"

extern const Column focus_columns[];

typedef struct {
    const char *issuer;
    PriceBook *own_prices;  /* the tenant's, as of the document's epoch */
    PriceBook *list_prices; /* those of a tenant with no plan or price of its own */

    /* Takes a cell for each column, whose text lasts until it returns. Returns whether to go on. */
    bool (*take_row)(void *context, const Cell *cells);
    void *context;

    /* The tenant's array of WalletTransaction, or NULL. With it, what each grant paid of the
     * document is a credit, and BilledCost adds up to the total less those credits. */
    const GArray *transactions;

    /* For labels_match(), or NULL. Tax and grants are for the whole document, so a filter leaves
     * them out. */
    const char *filter;
} FocusExport;

/* The document must have its lines, and the breakdown is by labels. Returns false once take_row
 * has. */
bool focus_export_document(const FocusExport *export, const Presented *shown,
                           const Breakdown *breakdown);
