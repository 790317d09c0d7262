#include "accounts/receivables/wallets_flow.h"
#include "accounts/receivables/wallets_sql.h"
#include "platform/db/transaction.h"
#include "platform/kernel/call.h"
#include "platform/tenants/currency_flow.h"
#include "platform/tenants/tenants_call.h"
#include "record/record.h"

static const Column columns[] = {
    {"position", COLUMN_COUNT, .key_rank = 1, .programs_only = true},
    {"number"},
    {"time", COLUMN_TIME},
    {"tenant"},
    {"kind"},
    {"amount", COLUMN_MONEY},
    {"id"},
    {"document"},
    {"grant"},
    {"expires", COLUMN_TIME},
    {"note"},
    {"starts", COLUMN_TIME},
    {0},
};

static bool give_row(Call *call, const WalletTransaction *transaction)
{
    const Settings *settings = &call->context->settings;
    bool expires = transaction->expires_ms > 0 && transaction->expires_ms != NEVER_MS;
    ShortText number = wallet_transaction_number(transaction);
    return call_cells(
        call, COUNT_CELL(transaction->position), TEXT_CELL(number.text),
        TIME_CELL(transaction->time_ms, settings->zone), TEXT_CELL(transaction->tenant),
        TEXT_CELL(transaction->kind),
        MONEY_CELL(transaction->amount, tenant_currency(call->context, transaction->tenant)),
        TEXT_CELL(transaction->id), TEXT_CELL(transaction->document), TEXT_CELL(transaction->grant),
        expires ? TIME_CELL(transaction->expires_ms, settings->zone) : NO_CELL,
        TEXT_CELL(transaction->comment),
        transaction->starts_ms ? TIME_CELL(transaction->starts_ms, settings->zone) : NO_CELL);
}

typedef struct {
    Call *call;
    Range span;
} GrantDates;

static bool read_grant_dates(void *data, GError **error)
{
    Call *call = ((GrantDates *)data)->call;
    Range *span = &((GrantDates *)data)->span;
    Tenant tenant;
    if (!call_tenant(call, &tenant, error))
        return false;
    const Zone *zone = context_zone(call->context, tenant.timezone);
    if (!call_instant(call, "starts", zone, &span->from_ms, error) ||
        !call_instant(call, "expires", zone, &span->to_ms, error))
        return false;
    if (!call_argument(call, "starts"))
        return true;
    if (call_argument(call, "of"))
        return fail(error, ERROR_USAGE,
                    "a grant's start cannot change; take the grant back without `%s`, and give a "
                    "new one",
                    call_label(call, "starts").text);
    return !range_is_empty(*span) ||
           fail(error, ERROR_USAGE, "`%s` must be before `%s`, or the grant could pay for nothing",
                call_label(call, "starts").text, call_label(call, "expires").text) ||
           call_blame(call, "starts");
}

static bool check_amount(const Call *call, const WalletTransaction *transaction, GError **error)
{
    ShortText label = call_label(call, "amount");
    const char *amount = call_text(call, "amount");
    if (transaction->amount == 0 ||
        (transaction->amount < 0 && wallet_transaction_is(transaction, TRANSACTION_REFUND)))
        return fail(error, ERROR_USAGE, "`%s` is %s, and must be more than zero", label.text,
                    amount);
    return !wallet_transaction_is(transaction, TRANSACTION_GRANT) ||
           (transaction->amount < 0) == (*transaction->grant != '\0') ||
           fail(error, ERROR_USAGE,
                "to take a grant back, give both a negative `%s` and the grant's id in `%s`",
                label.text, call_label(call, "of").text);
}

static bool check_time(const Call *call, int64_t time_ms, GError **error)
{
    return range_contains((Range){INSTANT_MIN_MS, call->now_ms + FUTURE_MAX_MS}, time_ms) ||
           fail(error, ERROR_INPUT, "`%s %s` is %s; give the time at which the money moved",
                call_label(call, "time").text,
                instant_format(time_ms, call->context->settings.zone).text,
                time_ms < INSTANT_MIN_MS ? "before 2000" : "more than a day in the future");
}

/* `span` is the time of a grant, and all zero for any other kind. */
static bool receive(Call *call, const char *kind, Range span, GError **error)
{
    const Settings *settings = &call->context->settings;
    g_autofree char *document = g_ascii_strup(call_text_or_empty(call, "number"), -1);
    Receipt receipt = {{0, kind, call_text(call, "tenant"), call_text(call, "id"), 0, call->now_ms,
                        span.to_ms, document, call_text_or_empty(call, "of"),
                        call_text_or_empty(call, "comment"), span.from_ms}};
    WalletTransaction *transaction = &receipt.transaction;
    Currency currency;
    if (!wallet_find_currency(call->context, transaction, &currency, error) ||
        !call_money(call, "amount", &currency, &transaction->amount, error) ||
        !call_instant(call, "time", settings->zone, &transaction->time_ms, error))
        return false;
    if (!check_amount(call, transaction, error) || !check_time(call, transaction->time_ms, error))
        return false;
    if (!wallet_receive(call->context, &receipt, error))
        return false;
    ShortText moved = money_for_people(&currency, money_format(&currency, ABS(receipt.paid_off)));
    if (receipt.was_known)
        call_say(call, "This id was already known, so nothing was added.");
    else
        call_say(call, "Recorded %s for %s.",
                 money_for_people(&currency, money_format(&currency, transaction->amount)).text,
                 *document ? document : transaction->tenant);
    if (receipt.paid_off > 0)
        call_say(call, "The wallet has paid %s of open documents.", moved.text);
    else if (receipt.paid_off < 0)
        call_say(
            call,
            "The payment is %s more than was due, and the excess went into the tenant's wallet.",
            moved.text);
    if (!receipt.was_known && receipt.paid_off < 0)
        json_object_update_new(call->cautions,
                               json_pack("{ss ss}", "excess",
                                         money_format(&currency, -receipt.paid_off).text,
                                         "currency", currency.code));
    if (span.to_ms > 0 && span.to_ms <= call->now_ms)
        call_warn(call, "The grant has already expired, so it pays only for earlier usage that is "
                        "not yet billed.");
    return give_row(call, transaction);
}

// clang-format off
#define WHOSE                                                                                      \
    {"tenant", PARAMETER_NAME, "the tenant whose wallet it is", .required = true,                  \
     .positional = true}
#define HOW_MUCH(help)                                                                             \
    {"amount", PARAMETER_MONEY, help, .required = true},                                            \
    {"id", PARAMETER_NAME, "a unique id for the transaction, so that a repeat adds nothing",       \
     .required = true},                                                                            \
    {"comment", PARAMETER_NAME, "a comment that the tenant can read", .placeholder = "TEXT",       \
     .former_name = "note"}
#define WHEN {"time", PARAMETER_TIME, "when the money moved; a date is in the store's time zone (default: now)"}
// clang-format on

static bool top_up(Call *call, GError **error)
{
    return receive(call, TRANSACTION_TOP_UP, (Range){0}, error);
}

const Operation wallets_top_up_operation = {
    .command = "wallets top-up",
    .summary = "Record money that a tenant has paid in advance",
    .method = "POST",
    .route = "/api/v1/top-ups",
    .roles = FOR_PAYMENT_SENDERS,
    .store_use = STORE_CHANGED,
    .parameters =
        (const Parameter[]){
            WHOSE,
            HOW_MUCH("the amount that was paid; a chargeback is negative, such as -50"),
            WHEN,
            {0}},
    .columns = columns,
    .handle = top_up,
};

static bool grant(Call *call, GError **error)
{
    GrantDates dates = {call, ALL_TIME};
    return store_read(call->context->store, read_grant_dates, &dates, error) &&
           receive(call, TRANSACTION_GRANT, dates.span, error);
}

static const Parameter grant_parameters[] = {
    WHOSE,
    HOW_MUCH("the amount of credit, including tax"),
    {"starts", PARAMETER_TIME,
     "the grant pays only for usage from this date or time on, in the tenant's zone, and is not in "
     "the balance until then (default: it also pays for earlier usage)",
     .takes_month = true},
    {"expires", PARAMETER_TIME,
     "the grant pays only for usage before this date or time, in the tenant's zone (default: no "
     "expiry)",
     .takes_month = true},
    {"of", PARAMETER_NAME, "the id of the grant that a negative amount is taken back from",
     .placeholder = "ID"},
    {0},
};

const Operation wallets_grant_operation = {
    .command = "wallets grant",
    .summary = "Give a tenant free credit, which can expire and is never paid out",
    .method = "POST",
    .route = "/api/v1/grants",
    .roles = FOR_ADMINS,
    .store_use = STORE_CHANGED,
    .parameters = grant_parameters,
    .columns = columns,
    .handle = grant,
};

static bool refund(Call *call, GError **error)
{
    return receive(call, TRANSACTION_REFUND, (Range){0}, error);
}

const Operation wallets_refund_operation = {
    .command = "wallets refund",
    .summary = "Record money that was paid back from a wallet",
    .method = "POST",
    .route = "/api/v1/refunds",
    .roles = FOR_PAYMENT_SENDERS,
    .store_use = STORE_CHANGED,
    .parameters =
        (const Parameter[]){
            WHOSE,
            HOW_MUCH("the amount that was paid back, at most the wallet's unused cash"),
            WHEN,
            {0}},
    .columns = columns,
    .handle = refund,
};

static bool pay(Call *call, GError **error)
{
    return receive(call, TRANSACTION_PAYMENT, (Range){0}, error);
}

static const Parameter payment_parameters[] = {
    {"number", PARAMETER_NAME, "the number of the invoice or debit note, such as INV-000001",
     .required = true, .positional = true},
    HOW_MUCH("the amount that was paid; a negative amount reverses a payment, such as -50"),
    WHEN,
    {0},
};

const Operation payments_add_operation = {
    .command = "payments add",
    .summary = "Record a payment of an invoice or a debit note",
    .method = "POST",
    .route = "/api/v1/payments",
    .roles = FOR_PAYMENT_SENDERS,
    .store_use = STORE_CHANGED,
    .parameters = payment_parameters,
    .columns = columns,
    .handle = pay,
};

typedef struct {
    Call *call;
    Range range;
} Listing;

static bool list_transaction(const WalletTransaction *transaction, void *data)
{
    const Listing *listing = data;
    return !range_contains(listing->range, transaction->time_ms) ||
           give_row(listing->call, transaction);
}

static bool list_transactions(Call *call, GError **error)
{
    Store *store = call->context->store;
    Calendar calendar = {call->context->settings.zone};
    Listing listing = {call};
    if (!call_range(call, calendar.zone, &listing.range, error))
        return false;
    const Argument *period = call_argument(call, "period");
    if (period)
        listing.range = range_overlap(listing.range, calendar_month(&calendar, period->month));
    bool descends = call_is_on(call, "newest-first");
    if (call_argument(call, "tenant")) {
        g_autoptr(GArray) own = store_list_wallet_transactions(store, call_text(call, "tenant"));
        for (guint i = 0; i < own->len; i++)
            list_transaction(
                &g_array_index(own, WalletTransaction, descends ? own->len - 1 - i : i), &listing);
    } else if (descends) {
        store_visit_wallet_transactions_back(store, call_first_number(call), list_transaction,
                                             &listing);
    } else {
        store_visit_wallet_transactions(store, call_first_number(call), list_transaction, &listing);
    }
    return true;
}

const Operation payments_list_operation = {
    .command = "payments list",
    .summary = "List payments and all other wallet transactions",
    .method = "GET",
    .route = "/api/v1/payments",
    .roles = FOR_READERS_AND_THE_TENANT,
    .parameters =
        (const Parameter[]){TENANT_FILTER,
                            POSTED_FILTER("only what is dated in this month, such as 2026-03"),
                            NEWEST_FIRST,
                            {0}},
    .columns = columns,
    .handle = list_transactions,
};
