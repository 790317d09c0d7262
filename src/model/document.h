/* Invoices and their corrections.
 *
 * An issued document never changes. A tenant's month has one invoice, which is revision 0. When
 * late data or a new price changes what the month costs, the next revision is a correction: a debit
 * note or a credit note for the difference. So a month's documents always add up to its latest
 * rating. invoicing/documents/draft.h has an example.
 *
 * To void a month is to issue a void note: a correction with the cause CAUSE_VOID, which takes back
 * all that the month has billed. That note and every revision before it are void from then on. The
 * next revision is a new invoice, the replacement, and later corrections refer to that. */
#pragma once

#include "model/line.h"

/* Why a document is on hold, as codes of the message catalogues. */
#define HOLD_NO_PRICES "block.no_prices"
#define HOLD_MISSING_PRICE "block.missing_price"
#define HOLD_TOO_LARGE "block.too_large"
#define HOLD_APPROVAL "block.approval"
#define HOLD_FINDING "block.finding"
#define HOLD_UNEXPLAINED "block.unexplained"

/* The kinds of change that can cause a correction. */
#define CAUSE_LATE_DATA "late_data"
#define CAUSE_IMPORT "import"
#define CAUSE_LEASE "lease"
#define CAUSE_AMENDMENT "amendment"
#define CAUSE_MAPPING "mapping"
#define CAUSE_ASSIGNMENT "assignment"
#define CAUSE_RETRACTION "retraction" /* usage was taken back, or put back */
#define CAUSE_GAP "gap"
#define CAUSE_PRICE "price"
#define CAUSE_ALIAS "alias"
#define CAUSE_CONTRACT "contract"
#define CAUSE_CLASS "class"
#define CAUSE_LABELS "labels" /* of a tenant */
#define CAUSE_BILLING_START "billing_start"
#define CAUSE_ADJUSTMENT "adjustment"
#define CAUSE_DRIFT "drift" /* the recount differs, and nothing else explains it */
#define CAUSE_VOID "void"   /* only ever by itself */
/* Added to the kind of a change whose corrections need approval. A document states the kind
 * without it. */
#define CAUSE_TO_APPROVE "_to_approve"

/* A change that may call for a correction of a closed month. */
typedef struct {
    const char *tenant; /* empty for all */
    const char *kind;   /* one of those above */
    const char *source; /* a session, a source of events or a price; empty if too many changed */
    Range span;
    int64_t change_id; /* of terms; 0 for usage, and if several changes have given this cause */
} Cause;

#define KIND_INVOICE "invoice"
#define KIND_DEBIT_NOTE "debit_note"
#define KIND_CREDIT_NOTE "credit_note"

typedef struct {
    int64_t millionths;
    int64_t is_included; /* in the prices, and so in the lines */
} Tax;

/* Amounts are in the currency's minor unit. A document keeps its own copy of its terms. */
typedef struct {
    const char *tenant;
    const char *period; /* "2026-03" */
    int64_t revision;   /* counts the month's documents, from 0 for its first invoice */
    const char *kind;
    const char *number; /* empty while the document is on hold */
    Range range;
    const char *timezone;
    const char *tenant_name;
    const char *currency;
    Tax tax_terms;
    int64_t subtotal, tax, total;
    int64_t made_ms, due_ms; /* due_ms is the end of the last day for payment */
    const char *details;     /* of the issuer and the customer, as a JSON object of strings */
    const char *hold_code;   /* one of the HOLD_ codes; empty once it is issued */
    const char *hold_arguments;
    int64_t epoch; /* it bills the evidence and terms of this epoch and earlier ones */

    /* These are empty on an invoice. */
    const char *corrects; /* the invoice's number */
    const char *causes;   /* their kinds, separated by commas */
    const char *evidence; /* on a void note, the operator's reason */
} Document;

/* An amount that an operator adds to a tenant's month. Every later rating of the month keeps it. */
typedef struct {
    const char *id;
    const char *tenant, *period;
    int64_t amount; /* taxed as prices are; a credit is negative */
    const char *reason;
    int64_t added_ms;
} Adjustment;

static inline bool document_is_issued(const Document *document)
{
    return document->number[0] != '\0';
}

static inline bool document_is_correction(const Document *document)
{
    return document->revision > 0 && g_strcmp0(document->kind, KIND_INVOICE) != 0;
}

static inline bool document_is_void_note(const Document *document)
{
    return g_strcmp0(document->causes, CAUSE_VOID) == 0;
}

/* These take one tenant's array of Document, in order of period and revision. */

/* The month's last void note, or NULL. */
const Document *document_find_void_note(const GArray *documents, const char *period);

/* The month's invoice that is issued and not void, or NULL. */
const Document *document_find_invoice(const GArray *documents, const char *period);

/* Whether the month is void, and has no replacement, not even one on hold. */
bool document_awaits_replacement(const GArray *documents, const char *period);
