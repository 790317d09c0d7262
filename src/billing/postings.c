#include "billing/postings.h"

static void post(GArray *postings, const char *group, const char *name, int64_t amount)
{
    Posting posting = {.amount = amount};
    g_snprintf(posting.account, sizeof posting.account, "%s:%s", group, name);
    for (guint i = 0; i < postings->len; i++) {
        Posting *same = &g_array_index(postings, Posting, i);
        if (text_equal(same->account, posting.account)) {
            same->amount += amount;
            return;
        }
    }
    g_array_append_val(postings, posting);
}

GArray *postings_of(const Document *document, const GArray *lines)
{
    GArray *postings = g_array_new(false, false, sizeof(Posting));
    post(postings, "assets", "receivable", document->total);
    for (guint i = 0; i < lines->len; i++) {
        const Line *line = &g_array_index(lines, Line, i);
        if (line->price_nanos >= 0)
            post(postings, "revenue", line->meter->name, -line->amount);
    }
    if (document->tax != 0)
        post(postings, "liabilities", "tax", -document->tax);

    Wide balance = 0;
    for (guint i = 0; i < postings->len; i++)
        balance += g_array_index(postings, Posting, i).amount;
    g_assert(balance == 0);
    return postings;
}
