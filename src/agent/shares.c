#include "agent/shares.h"

/* Hands out an amount by weight. Cutting it at running totals leaves no remainder. */
typedef struct {
    int64_t amount, total_weight, weight_so_far;
} Dealer;

static int64_t deal(Dealer *dealer, int64_t weight)
{
    if (dealer->amount == UNKNOWN)
        return UNKNOWN;
    int64_t before = dealer->amount * dealer->weight_so_far / MAX(dealer->total_weight, 1);
    dealer->weight_so_far += weight;
    return dealer->amount * dealer->weight_so_far / MAX(dealer->total_weight, 1) - before;
}

/* The allotted come first, and then the others by owner. */
static int compare_shares(gconstpointer left_item, gconstpointer right_item)
{
    const Holder *left = ((const Share *)left_item)->holder,
                 *right = ((const Share *)right_item)->holder;
    int order = (right->allotted_millicards > 0) - (left->allotted_millicards > 0);
    order = order ? order : strcmp(left->party.owner, right->party.owner);
    return order ? order : strcmp(left->party.session, right->party.session);
}

static const Share *next_owner(const Share *share, const Share *end)
{
    const char *owner = share->holder->party.owner;
    while (share < end && text_equal(share->holder->party.owner, owner))
        share++;
    return share;
}

static void split_rest(Share *first, const Share *end, int64_t millicards)
{
    Dealer owners = {millicards};
    for (const Share *share = first; share < end; share = next_owner(share, end))
        owners.total_weight++;
    for (Share *share = first; share < end;) {
        const Share *owner_end = next_owner(share, end);
        Dealer sessions = {deal(&owners, 1), owner_end - share};
        for (; share < owner_end; share++)
            share->millicards = deal(&sessions, 1);
    }
}

static int64_t activity_weight(const Share *share, bool any_has_process)
{
    return any_has_process && share->holder->process_count == 0 ? 0 : MAX(share->millicards, 1);
}

static void split_readings(const Card *card, Share *first, const Share *end)
{
    bool any_has_process = false;
    for (const Share *share = first; share < end; share++)
        any_has_process |= share->holder->process_count > 0;
    int64_t total = 0;
    for (const Share *share = first; share < end; share++)
        total += activity_weight(share, any_has_process);
    Dealer memory = {card->memory_mib, total}, busy = {card->busy_millicards, total},
           sm_active = {card->sm_active_millicards, total};
    for (Share *share = first; share < end; share++) {
        int64_t weight = activity_weight(share, any_has_process);
        share->memory_mib =
            card->lists_processes ? share->holder->memory_mib : deal(&memory, weight);
        share->busy_millicards = deal(&busy, weight);
        share->sm_active_millicards = deal(&sm_active, weight);
    }
}

void shares_split(const Card *card, GArray *shares)
{
    if (shares->len == 0)
        return;
    g_array_sort(shares, compare_shares);
    Share *first = (Share *)shares->data, *end = first + shares->len, *next = first;
    Dealer allotted = {0};
    for (const Share *share = first; share < end; share++)
        allotted.total_weight += share->holder->allotted_millicards;
    allotted.amount = MIN(allotted.total_weight, WHOLE_CARD);
    for (; next < end && next->holder->allotted_millicards > 0; next++)
        next->millicards = deal(&allotted, next->holder->allotted_millicards);
    split_rest(next, end, WHOLE_CARD - allotted.amount);
    split_readings(card, first, end);
}
