#include "payers.h"

#include "accounts/receivables/documents_sql.h"
#include "accounts/receivables/wallets_flow.h"
#include "check_books.h"
#include "check_wallets.h"
#include "model_wallet.h"
#include "servers.h"

static GArray *recorded; /* of WalletTransaction, with interned text */

typedef enum {
    TAKEN,
    REPEAT,
    REFUSED,
} Answer;

static const char *const answer_names[] = {"taken", "taken as a repeat", "refused"};

/* Returns whether it was stored just now. */
static bool send_transaction(WalletTransaction transaction, Answer expected)
{
    trace("%s %s of %s is sent: %" PRId64 " [%s%s], expiring %s", transaction.kind, transaction.id,
          transaction.tenant, transaction.amount, transaction.document, transaction.grant,
          time_text(transaction.expires_ms ? transaction.expires_ms : NEVER_MS).text);
    Attempt attempt = {0};
    attempt_begin(&attempt, 1);
    Receipt receipt = {transaction};
    bool is_done = wallet_receive(attempt.context, &receipt, &attempt.error);
    bool is_refused = attempt_was_refused(&attempt, ERROR_CONFLICT);
    if (!attempt_end(&attempt, is_done || is_refused))
        return false;
    Answer answer = is_refused ? REFUSED : receipt.was_known ? REPEAT : TAKEN;
    require(answer == expected, expected == REPEAT ? ONCE_ONLY : MONEY_IS_EXACT,
            "%s is %s, and should be %s", transaction.id, answer_names[answer],
            answer_names[expected]);
    world.result->counts[TRANSACTION_REPEATED] += answer == REPEAT;
    world.result->counts[TRANSACTION_REFUSED] += answer == REFUSED;
    if (answer == TAKEN) {
        g_array_append_val(recorded, transaction);
        world.result->counts[TRANSACTION_REVERSED] += transaction.amount < 0;
    }
    return answer == TAKEN;
}

static WalletTransaction new_transaction(const char *kind, int tenant, int64_t amount)
{
    recorded = recorded ? recorded : NEW_ARRAY(WalletTransaction);
    g_autofree char *id = g_strdup_printf("transfer-%u", recorded->len);
    return (WalletTransaction){
        0, kind, owner_names[tenant], g_intern_string(id), amount, server_now_ms(), 0, "", "", ""};
}

/* Often just at the limit or just past it. */
static int64_t roll_near(int64_t limit)
{
    int64_t amount = one_in(2) ? limit + roll(2) : roll_between(1, limit);
    return MAX(1, amount);
}

static void top_up(int tenant)
{
    Customer *customer = &world.model.customers[tenant];
    int64_t amount = one_in(5) ? -roll_near(customer->topped_up) : roll_amount();
    if (!send_transaction(new_transaction(TRANSACTION_TOP_UP, tenant, amount),
                          customer->topped_up + amount >= 0 ? TAKEN : REFUSED))
        return;
    customer->topped_up += amount;
    customer->received += amount;
    customer->cash += amount;
    count_occurrence(WALLET_TOPPED_UP);
}

static int64_t roll_expiry_ms(void)
{
    if (one_in(4))
        return NEVER_MS;
    return one_in(3) ? roll_past_ms()
                     : g_array_index(world.edges, int64_t, roll((int)world.edges->len));
}

static void give_grant(int tenant)
{
    Customer *customer = &world.model.customers[tenant];
    int64_t owed = month_owed(&customer->months[1]);
    WalletTransaction grant = new_transaction(
        TRANSACTION_GRANT, tenant, owed > 0 && one_in(2) ? roll_near(owed) : roll_amount());
    grant.id = g_intern_string(grant_id(tenant, customer->grant_count).text);
    grant.expires_ms = roll_expiry_ms();
    if (customer->grant_count == GRANTS_MAX || !send_transaction(grant, TAKEN))
        return;
    customer->grants[customer->grant_count++] = (ModelGrant){grant.expires_ms, grant.amount};
    count_occurrence(CREDIT_GRANTED);
}

static void take_back_grant(int tenant)
{
    Customer *customer = &world.model.customers[tenant];
    if (customer->grant_count == 0)
        return;
    int number = roll(customer->grant_count);
    ModelGrant *grant = &customer->grants[number];
    int64_t left = model_grant_unspent(grant) - grant->written_off;
    WalletTransaction reversal = new_transaction(TRANSACTION_GRANT, tenant, -roll_near(left));
    reversal.grant = g_intern_string(grant_id(tenant, number).text);
    reversal.expires_ms = NEVER_MS;
    if (send_transaction(reversal, left + reversal.amount >= 0 ? TAKEN : REFUSED))
        grant->amount += reversal.amount;
}

static void refund(int tenant)
{
    for (int tries = 1; tries < TENANTS && world.model.customers[tenant].cash == 0; tries++)
        tenant = (tenant + 1) % TENANTS;
    Customer *customer = &world.model.customers[tenant];
    if (customer->cash == 0 || is_balance_unsure())
        return;
    g_autoptr(GArray) pieces = model_arrived_pieces(&world.model, server_now_ms());
    ModelBalance balance;
    if (!model_balance(&world.model, pieces, tenant, server_now_ms(), &balance))
        return;
    int64_t amount = roll_near(balance.refundable);
    if (!send_transaction(new_transaction(TRANSACTION_REFUND, tenant, amount),
                          amount <= balance.refundable ? TAKEN : REFUSED))
        return;
    customer->cash -= amount;
    customer->received -= amount;
    count_occurrence(CASH_REFUNDED);
}

static void repeat_transaction(int tenant G_GNUC_UNUSED)
{
    if (!recorded || recorded->len == 0)
        return;
    WalletTransaction again = g_array_index(recorded, WalletTransaction, roll((int)recorded->len));
    bool differs = one_in(3);
    again.amount *= differs ? 2 : 1;
    send_transaction(again, differs ? REFUSED : REPEAT);
}

void payers_begin(void)
{
    top_up(roll(TENANTS));
    give_grant(roll(TENANTS));
    check_history();
}

void move_money(void)
{
    typedef void (*Move)(int tenant);
    int tenant = roll(TENANTS);
    Move move = PICK(Move, top_up, top_up, give_grant, give_grant, give_grant, take_back_grant,
                     refund, refund, repeat_transaction);
    move(tenant);
    model_settle(&world.model.customers[tenant]);
    check_history();
    check_balances_at_times();
}

static int64_t paid_by_payments(const char *number)
{
    int64_t paid = 0;
    FOR_EACH(WalletTransaction, transaction, recorded)
        paid += g_str_equal(transaction->document, number) ? transaction->amount : 0;
    return paid;
}

static bool pay(WalletTransaction payment, const IssuedDocument *document)
{
    Customer *customer = &world.model.customers[document->tenant];
    int64_t paid = paid_by_payments(document->number);
    payment.document = document->number;
    payment.amount = one_in(3) && paid > 0 ? -roll_near(paid) : roll_near(document->total);
    if (!send_transaction(payment,
                          document->total >= 0 && paid + payment.amount >= 0 ? TAKEN : REFUSED))
        return false;
    customer->received += payment.amount;
    customer->months[document->month].paid += payment.amount;
    if (payment.amount < 0)
        model_reverse_payment(customer, &customer->months[document->month], -payment.amount);
    model_settle(customer);
    count_occurrence(DOCUMENT_PAID);
    return true;
}

void pay_documents(void)
{
    const IssuedDocument *first = roll_issued_document(), *second = roll_issued_document();
    if (!first)
        return;
    for (int tries = 0; tries < 2 && (second == first || second->tenant != first->tenant); tries++)
        second = roll_issued_document();
    WalletTransaction payment = new_transaction(TRANSACTION_PAYMENT, first->tenant, 0);
    if (pay(payment, first) && second != first && second->tenant == first->tenant)
        world.result->counts[PAYMENT_SHARED] += pay(payment, second);
    check_history();
}
