#include "agent/holds.h"

static const Card *find_card(const Reading *reading, const char *device)
{
    for (guint i = 0; i < reading->cards->len; i++)
        if (text_equal(g_array_index(reading->cards, Card, i).device, device))
            return &g_array_index(reading->cards, Card, i);
    return NULL;
}

static int compare_holders(gconstpointer left_item, gconstpointer right_item)
{
    const Holder *left = left_item, *right = right_item;
    int order = strcmp(left->owner, right->owner);
    return order ? order : strcmp(left->session, right->session);
}

/* The card's holders that the other reading shows on it too, in order of owner. */
static GArray *lasting_holders(const Card *card, const Reading *other)
{
    GArray *lasting = g_array_new(false, false, sizeof(Holder));
    const Card *same = find_card(other, card->device);
    for (guint i = 0; same && i < card->holders->len; i++) {
        const Holder *holder = &g_array_index(card->holders, Holder, i);
        guint match = 0;
        while (match < same->holders->len &&
               compare_holders(holder, &g_array_index(same->holders, Holder, match)) != 0)
            match++;
        if (match < same->holders->len)
            g_array_append_vals(lasting, holder, 1);
    }
    g_array_sort(lasting, compare_holders);
    return lasting;
}

/* A stretch of a card's thousandths. Cutting stretches, rather than rounding each share, leaves
 * no remainder. */
typedef struct {
    int64_t from, to;
} Share;

static Share share_part(Share whole, guint position, guint count)
{
    int64_t size = whole.to - whole.from;
    return (Share){whole.from + size * position / count,
                   whole.from + size * (position + 1) / count};
}

static int64_t share_of(Share share, int64_t millicards)
{
    if (millicards == UNKNOWN)
        return UNKNOWN;
    return millicards * share.to / WHOLE_CARD - millicards * share.from / WHOLE_CARD;
}

static void add_holder(GArray *records, const Card *card, const Holder *holder, Share share,
                       Range span)
{
    Record hold = {RECORD_HOLD,   holder->owner, holder->session, card->sku, .device = card->device,
                   .api_key = "", .span = span};
    Record sample = hold;
    hold.millicards = share.to - share.from;
    if (hold.millicards > 0)
        g_array_append_val(records, hold);
    sample.type = RECORD_SAMPLE;
    sample.memory_mib = holder->memory_mib;
    sample.sm_active_millicards = share_of(share, card->sm_active_millicards);
    sample.busy_millicards = share_of(share, card->busy_millicards);
    g_array_append_val(records, sample);
}

static guint owner_run_length(const GArray *holders, guint first)
{
    guint end = first;
    while (end < holders->len && text_equal(g_array_index(holders, Holder, end).owner,
                                            g_array_index(holders, Holder, first).owner))
        end++;
    return end - first;
}

static void share_card(GArray *records, const Card *card, const GArray *holders, Range span)
{
    guint owner_count = 0;
    for (guint first = 0; first < holders->len; first += owner_run_length(holders, first))
        owner_count++;
    for (guint owner = 0, first = 0; owner < owner_count; owner++) {
        Share of_owner = share_part((Share){0, WHOLE_CARD}, owner, owner_count);
        guint sessions = owner_run_length(holders, first);
        for (guint session = 0; session < sessions; session++)
            add_holder(records, card, &g_array_index(holders, Holder, first + session),
                       share_part(of_owner, session, sessions), span);
        first += sessions;
    }
}

void holds_between(const Reading *before, const Reading *after, Range span, GArray *records)
{
    for (guint i = 0; i < after->cards->len; i++) {
        const Card *card = &g_array_index(after->cards, Card, i);
        g_autoptr(GArray) holders = lasting_holders(card, before);
        share_card(records, card, holders, span);
    }
}

static bool has_newcomer(const Reading *reading, const Reading *other)
{
    for (guint i = 0; i < reading->cards->len; i++) {
        const Card *card = &g_array_index(reading->cards, Card, i);
        g_autoptr(GArray) lasting = lasting_holders(card, other);
        if (lasting->len < card->holders->len)
            return true;
    }
    return false;
}

bool holders_differ(const Reading *before, const Reading *after)
{
    return has_newcomer(after, before) || has_newcomer(before, after);
}

static int compare_records(gconstpointer left_item, gconstpointer right_item)
{
    const Record *left = left_item, *right = right_item;
    int order = strcmp(left->owner, right->owner);
    order = order ? order : strcmp(left->session, right->session);
    order = order ? order : strcmp(left->device, right->device);
    order = order ? order : compare_int64(left->type, right->type);
    return order ? order : compare_int64(left->span.from_ms, right->span.from_ms);
}

static bool continues(const Record *earlier, Record later)
{
    bool abuts = earlier->type == later.type && earlier->span.to_ms == later.span.from_ms;
    later.span = earlier->span;
    return abuts && record_equal(earlier, &later);
}

void records_compact(GArray *records)
{
    g_array_sort(records, compare_records);
    Record *all = (Record *)records->data;
    guint kept = 0;
    for (guint i = 0; i < records->len; i++) {
        if (kept > 0 && continues(&all[kept - 1], all[i]))
            all[kept - 1].span.to_ms = all[i].span.to_ms;
        else
            all[kept++] = all[i];
    }
    g_array_set_size(records, kept);
}
