/* What all parts of one run share: its dice, its time, its trace and its model. A process runs one
 * seed, and ends at the first broken invariant. */
#pragma once

#include "model.h"

#include <inttypes.h>

#include "platform/db/transaction.h"

/* The faults, and then the other things that must happen in a set of runs. */
#define OCCURRENCES(X)                                                                             \
    X(BATCH_LOST, "batches lost")                                                                  \
    X(BATCH_GARBLED, "batches garbled")                                                            \
    X(BATCH_LATE, "late batches")                                                                  \
    X(BATCH_REORDERED, "batches that came after a later one")                                      \
    X(BATCH_REPEATED, "batches repeated")                                                          \
    X(BATCH_CONFLICTING, "batches repeated with other content")                                    \
    X(BATCH_RECALLED, "batches asked for again")                                                   \
    X(ACKNOWLEDGEMENT_LOST, "acknowledgements lost")                                               \
    X(AGENT_CRASHED, "crashes of an agent")                                                        \
    X(AGENT_BLINDED, "readings that failed")                                                       \
    X(SERVER_CRASHED, "crashes of a server")                                                       \
    X(NODE_CLOCK_STEPPED, "steps of a node's clock")                                               \
    X(SERVER_CLOCK_STEPPED, "steps of the servers' clock")                                         \
    X(SERVER_CLOCK_JUMPED, "jumps of a server's clock")                                            \
    X(BACKUP_RESTORED, "restores of a backup")                                                     \
    X(DOCUMENT_LOST, "documents lost in a restore")                                                \
    X(TIME_REPORTED_TWICE, "allocations of a time that was already reported")                      \
    X(COMMIT_FAILED, "commits that failed")                                                        \
    X(COMMIT_COLLIDED, "commits that collided and ran again")                                      \
    X(WORK_CUT_SHORT, "runs of several transactions cut short")                                    \
    X(WORK_INTERLEAVED, "turns of the other server between two transactions")                      \
    X(SUM_CORRUPTED, "live sums corrupted")                                                        \
    X(EVENT_LATE, "late events")                                                                   \
    X(EVENT_REPEATED, "events repeated")                                                           \
    X(EVENT_CONFLICTING, "events repeated with other content")                                     \
    X(LEASE_REPEATED, "lease calls repeated")                                                      \
    X(LEASE_CONFLICTING, "lease calls in conflict")                                                \
    X(LEASE_AMENDED, "leases amended")                                                             \
    X(PRICE_CHANGED, "prices changed")                                                             \
    X(PRICE_BACK_DATED, "prices dated back into an invoiced month")                                \
    X(PRICE_HAS_LABELS, "prices by label")                                                         \
    X(LEASE_RELABELLED, "leases whose labels were amended")                                        \
    X(LEASE_WITHOUT_GPUS, "leases of cores alone")                                                 \
    X(OWNER_SPLIT, "owners split")                                                                 \
    X(OWNER_MAPPED, "owners mapped")                                                               \
    X(TENANT_CHANGED, "changes of a tenant's zone, tax and label")                                 \
    X(CONTRACT_LOADED, "contracts")                                                                \
    X(PRICE_ENDED, "prices ended")                                                                 \
    X(CHANGE_WAITED, "changes that the guard made wait")                                           \
    X(CHANGE_APPROVED, "changes approved")                                                         \
    X(CHANGE_UNDONE, "changes undone")                                                             \
    X(LEASE_UNDONE, "jobs and amendments undone")                                                  \
    X(EVENT_UNDONE, "imports of events undone")                                                    \
    X(UNDO_AFTER_ARCHIVING, "changes undone after archiving")                                      \
    X(UNDO_REFUSED, "undos refused")                                                               \
    X(UNDO_LOST, "undos lost in a restore")                                                        \
    X(EVENT_RETRACTED, "events retracted")                                                         \
    X(WALLET_TOPPED_UP, "top-ups")                                                                 \
    X(CREDIT_GRANTED, "grants")                                                                    \
    X(CASH_REFUNDED, "refunds")                                                                    \
    X(DOCUMENT_PAID, "payments")                                                                   \
    X(PAYMENT_SHARED, "payments with the id of one for another document")                          \
    X(TRANSACTION_REVERSED, "wallet transactions that took one back")                              \
    X(TRANSACTION_REPEATED, "wallet transactions repeated")                                        \
    X(TRANSACTION_REFUSED, "wallet transactions refused")                                          \
    X(GRANT_DRAWN_IN_PART, "documents of a month in which a grant expired")                        \
    X(GRANT_WRITTEN_OFF, "grants written off")                                                     \
    X(INVOICE_VOIDED, "invoices voided")                                                           \
    X(RESERVE_USED, "replacements for which money was reserved")                                   \
    X(DOCUMENT_APPROVED, "documents approved")                                                     \
    X(FINDING_RESOLVED, "findings resolved")                                                       \
    X(MONTH_ADJUSTED, "adjustments")                                                               \
    X(BATCH_STORED, "batches stored")                                                              \
    X(BATCH_ARCHIVED, "batches archived")                                                          \
    X(USAGE_REBUILT, "rebuilds")                                                                   \
    X(INVOICE_ISSUED, "invoices")                                                                  \
    X(DEBIT_NOTE_ISSUED, "debit notes")                                                            \
    X(CREDIT_NOTE_ISSUED, "credit notes")                                                          \
    X(PRICE_WAS_MISSING, "months found on hold for a missing price")                               \
    X(TRUE_UP_CHECKED, "months found with a true-up")                                              \
    X(TENANT_SUSPENDED, "prepaid tenants found without funds")                                     \
    X(BALANCE_CHECKED, "balances compared")                                                        \
    X(MONTH_CHECKED, "months whose money was compared")

#define OCCURRENCE_NAME(name, words) name,
typedef enum {
    OCCURRENCES(OCCURRENCE_NAME) OCCURRENCE_KINDS
} Occurrence;

/* As docs/architecture.md lists them. */
typedef enum {
    NO_FLOW_FAILS, /* unless it is made to */
    ACKNOWLEDGED_IS_STORED,
    ONCE_ONLY,
    EVIDENCE_IS_TRUTH,
    ORDER_DOES_NOT_MATTER,
    GPUS_ARE_CONSERVED,
    UNKNOWN_IS_NOT_ZERO,
    MONEY_IS_EXACT,
    HISTORY_STAYS,
    STORE_IS_ALL_STATE,
    INPUT_CAN_BE_UNDONE,
} Invariant;

typedef struct {
    uint32_t seed;
    const char *folder;
    bool shows_trace;
    bool checks_every_step; /* and not just some. The run itself is the same */
} Plan;

typedef struct {
    bool has_passed;
    char complaint[600];
    uint8_t digest[32]; /* of the trace, the ledger and the audit log */
    int64_t counts[OCCURRENCE_KINDS];
} Result;

typedef struct {
    Plan plan;
    Result *result;
    GRand *dice;
    GChecksum *digest;
    int64_t start_ms, now_ms; /* the true time, which no clock may show */
    int64_t server_lead_ms;
    GArray *edges; /* of int64_t: instants around which things tend to happen */
    Model model;
    bool is_unsure_what_waits; /* after a reconciliation that was not whole */
} World;

extern World world;

/* Seeds the dice, and the product's own randomness. */
void world_begin(Plan plan, Result *result);
void world_end(void);

int roll(int count);                               /* from 0, below the count */
int64_t roll_between(int64_t least, int64_t most); /* both included */
#define one_in(count) (roll(count) == 0)
#define PICK(Type, ...) ((Type[]){__VA_ARGS__}[roll(G_N_ELEMENTS(((Type[]){__VA_ARGS__})))])

/* An instant of the story so far: often an edge, or near one. */
int64_t roll_past_ms(void);

/* In minor units, and of any size from one to more than most months cost. */
int64_t roll_amount(void);

LabelSet roll_labels(void);

/* Whether some late data may or may not have been applied. */
bool is_usage_unsure(void);

/* Also whether a late event waits in a 5-minute window within which a price changes or a grant
 * expires. A balance prices such an event as of the window's start. Or whether an event is dated
 * in a month that has not begun, which a balance counts and the model does not. */
bool is_balance_unsure(void);

static inline int64_t server_now_ms(void)
{
    return world.now_ms + world.server_lead_ms;
}

static inline void count_occurrence(Occurrence occurrence)
{
    world.result->counts[occurrence]++;
}

ShortText time_text(int64_t instant_ms);

/* From the model's number of a month to its name, such as 2026-03, and back. */
ShortText period_text(int month);
int month_number(const char *period);

void trace(const char *format, ...) G_GNUC_PRINTF(1, 2);

G_NORETURN void broken(Invariant invariant, const char *format, ...) G_GNUC_PRINTF(2, 3);
#define require(condition, ...) ((condition) ? (void)0 : broken(__VA_ARGS__))

/* Calls a function with these arguments and a GError. */
#define must(function, ...)                                                                        \
    do {                                                                                           \
        g_autoptr(GError) failure = NULL;                                                          \
        if (!function(__VA_ARGS__, &failure))                                                      \
            broken(NO_FLOW_FAILS, #function ": %s", failure->message);                             \
    } while (0)

/* The position of the name in a table of the model's, or else ANY. */
#define number_of(name, table) number_in((name), (table), G_N_ELEMENTS(table))
int number_in(const char *name, const char *const *table, int count);
