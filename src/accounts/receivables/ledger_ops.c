#include "accounts/receivables/documents_sql.h"
#include "accounts/receivables/plain_journal.h"
#include "accounts/receivables/stored_currency.h"
#include "platform/kernel/call.h"
#include "platform/kernel/chains_sql.h"

static const Column columns[] = {
    {"position", COLUMN_COUNT, .key_rank = 1},
    {"time", COLUMN_TIME},
    {"document"},
    {"tenant"},
    {"account"},
    {"amount", COLUMN_MONEY},
    {"currency", .programs_only = true},
    {"hash", .programs_only = true, .is_slow = true},
    {0},
};

typedef bool (*EntryVisitor)(const LedgerEntry *entry, const Currency *currency, void *context);

typedef struct {
    EntryVisitor visit;
    void *context;
    Currency currency; /* of the last entry */
    GError *failure;
} Reading;

static bool read_entry(const LedgerEntry *entry, void *data)
{
    Reading *reading = data;
    Currency *currency = &reading->currency;
    bool is_same = *currency->code && text_equal(entry->currency, currency->code);
    return (is_same ||
            stored_currency_find(entry->currency, entry->document, currency, &reading->failure)) &&
           reading->visit(entry, currency, reading->context);
}

/* Visits the entries after this position, or with `newest-first` those before it. Each comes with
 * the currency that it was posted in. */
static bool visit_entries(const Call *call, int64_t position, EntryVisitor visit, void *context,
                          GError **error)
{
    Reading reading = {visit, context};
    if (call_is_on(call, "newest-first"))
        store_visit_ledger_back(call->context->store, position, read_entry, &reading);
    else
        store_visit_ledger(call->context->store, position, read_entry, &reading);
    if (reading.failure)
        g_propagate_error(error, reading.failure);
    return !reading.failure;
}

/* The month that the last entry's document bills. The entries of one document are adjacent. */
typedef struct {
    ShortText number;
    Month month; /* 0 for a wallet transaction */
} BilledMonth;

static Month billed_month(Store *store, const LedgerEntry *entry, BilledMonth *last)
{
    if (!text_equal(last->number.text, entry->document)) {
        Document document;
        store_forget_text(store);
        g_strlcpy(last->number.text, entry->document, sizeof last->number.text);
        last->month = store_get_document(store, entry->document, &document)
                          ? month_of_period(document.period)
                          : 0;
    }
    return last->month;
}

typedef struct {
    Call *call;
    Range range;
    BilledMonth last;
} Listing;

static bool is_in_period(Listing *listing, const LedgerEntry *entry)
{
    const Argument *period = call_argument(listing->call, "period");
    if (!period)
        return true;
    Context *context = listing->call->context;
    Month billed = billed_month(context->store, entry, &listing->last);
    return period->month ==
           (billed ? billed
                   : calendar_month_at(&(Calendar){context->settings.zone}, entry->time_ms));
}

static bool list_entry(const LedgerEntry *entry, const Currency *currency, void *data)
{
    Listing *listing = data;
    Call *call = listing->call;
    if (!call_selects(call, "tenant", entry->tenant) ||
        !range_contains(listing->range, entry->time_ms) || !is_in_period(listing, entry))
        return true;
    ShortText hash = {{0}};
    const Cell cells[] = {
        COUNT_CELL(entry->position), TIME_CELL(entry->time_ms, call->context->settings.zone),
        TEXT_CELL(entry->document),  TEXT_CELL(entry->tenant),
        TEXT_CELL(entry->account),   MONEY_CELL(entry->amount, currency),
        TEXT_CELL(entry->currency),  TEXT_CELL(hash.text)};
    if (call_passes_over(call, cells))
        return call_needs_rows(call);
    hash = digest_format(entry->hash);
    return call_row(call, cells);
}

static bool list_ledger(Call *call, GError **error)
{
    Listing listing = {call};
    return call_range(call, call->context->settings.zone, &listing.range, error) &&
           visit_entries(call, call_first_number(call), list_entry, &listing, error);
}

const Operation ledger_list_operation = {
    .command = "ledger list",
    .summary = "List the entries of the double-entry ledger, with debits positive",
    .method = "GET",
    .route = "/api/v1/ledger",
    .roles = FOR_READERS,
    .parameters =
        (const Parameter[]){
            TENANT_FILTER,
            POSTED_FILTER(
                "only the documents that bill this month, and the wallet transactions dated in it"),
            NEWEST_FIRST,
            {0}},
    .columns = columns,
    .handle = list_ledger,
};

typedef struct {
    const char *account, *tenant;
    Currency currency;
    Wide amount;
} AccountBalance;

typedef struct {
    Store *store;
    GHashTable *found;   /* a set of AccountBalance */
    GPtrArray *balances; /* owns them */
} Balances;

static guint hash_balance(gconstpointer item)
{
    const AccountBalance *balance = item;
    return g_str_hash(balance->tenant) * 31 + g_str_hash(balance->account);
}

static int compare_balances(const AccountBalance *left, const AccountBalance *right)
{
    int order = strcmp(left->account, right->account);
    order = order ? order : strcmp(left->tenant, right->tenant);
    return order ? order : strcmp(left->currency.code, right->currency.code);
}

static gboolean is_same_balance(gconstpointer left, gconstpointer right)
{
    return compare_balances(left, right) == 0;
}

static int compare_balance_slots(gconstpointer left, gconstpointer right)
{
    return compare_balances(*(AccountBalance *const *)left, *(AccountBalance *const *)right);
}

static bool add_to_balance(const LedgerEntry *entry, const Currency *currency, void *data)
{
    const Balances *all = data;
    AccountBalance wanted = {entry->account, entry->tenant, *currency};
    AccountBalance *balance = g_hash_table_lookup(all->found, &wanted);
    if (!balance) {
        balance = g_new(AccountBalance, 1);
        *balance = (AccountBalance){store_keep_text(all->store, entry->account),
                                    store_keep_text(all->store, entry->tenant), *currency};
        g_hash_table_add(all->found, balance);
        g_ptr_array_add(all->balances, balance);
    }
    balance->amount += entry->amount;
    return true;
}

static bool list_balances(Call *call, GError **error)
{
    g_autoptr(GHashTable) found = g_hash_table_new(hash_balance, is_same_balance);
    g_autoptr(GPtrArray) balances = g_ptr_array_new_with_free_func(g_free);
    if (!visit_entries(call, 0, add_to_balance, &(Balances){call->context->store, found, balances},
                       error))
        return false;
    g_ptr_array_sort(balances, compare_balance_slots);
    for (guint i = 0; i < balances->len; i++) {
        const AccountBalance *balance = balances->pdata[i];
        if (call_selects(call, "tenant", balance->tenant) &&
            !call_cells(call, TEXT_CELL(balance->account), TEXT_CELL(balance->tenant),
                        MONEY_CELL(balance->amount, &balance->currency)))
            break;
    }
    return true;
}

const Operation ledger_balances_operation = {
    .command = "ledger balances",
    .summary = "Show the balance of each ledger account, for each tenant",
    .method = "GET",
    .route = "/api/v1/ledger/balances",
    .roles = FOR_READERS,
    .parameters = (const Parameter[]){TENANT_FILTER, {0}},
    .columns =
        (const Column[]){
            {"account", .key_rank = 1}, {"tenant", .key_rank = 2}, {"balance", COLUMN_MONEY}, {0}},
    .handle = list_balances,
};

typedef struct {
    Store *store;
    PlainJournal journal;
    BilledMonth last;
} JournalExport;

static bool write_entry(const LedgerEntry *entry, const Currency *currency, void *data)
{
    JournalExport *export = data;
    plain_journal_add(&export->journal, entry, currency,
                      billed_month(export->store, entry, &export->last));
    return true;
}

static bool export_journal(Call *call, GError **error)
{
    const Settings *settings = &call->context->settings;
    JournalExport export = {call->context->store, {call->out, settings->zone}};
    plain_journal_start(&export.journal, &settings->store_currency);
    return visit_entries(call, 0, write_entry, &export, error);
}

const Operation export_journal_operation = {
    .command = "export journal",
    .summary = "Export the ledger as a plain-text journal that hledger reads",
    .method = "GET",
    .route = "/api/v1/exports/journal",
    .roles = FOR_READERS,
    .media_type = "text/plain; charset=utf-8",
    .handle = export_journal,
};
