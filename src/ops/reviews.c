#include <inttypes.h>

#include "flow/decisions.h"
#include "model/words.h"
#include "ops/call.h"
#include "store/reports.h"

static const Column columns[] = {
    {"id", COLUMN_COUNT, .key_rank = 1},
    {"raised", COLUMN_TIME},
    {"state"},
    {"message"},
    {"closed", COLUMN_TIME},
    {"reason"},
    {"code", .programs_only = true},
    {"arguments", .programs_only = true},
    {0},
};

static bool list_reviews(Call *call, GError **error G_GNUC_UNUSED)
{
    const Zone *zone = call->context->settings.zone;
    g_autoptr(GArray) reviews = store_list_reviews(call->context->store);
    for (guint i = 0; i < reviews->len; i++) {
        const Review *review = &g_array_index(reviews, Review, i);
        g_autofree char *message = words_render(english, review->code, review->arguments);
        if (!review->closed_ms || call_is_on(call, "all"))
            call_cells(call, COUNT_CELL(review->id), TIME_CELL(review->raised_ms, zone),
                       TEXT_CELL(review->closed_ms ? "closed" : "open"), TEXT_CELL(message),
                       review->closed_ms ? TIME_CELL(review->closed_ms, zone) : NO_CELL,
                       TEXT_CELL(review->note), TEXT_CELL(review->code),
                       TEXT_CELL(review->arguments));
    }
    return true;
}

const Operation reviews_list_operation = {
    .command = "reviews list",
    .summary = "List what reconciliation wants a person to look at",
    .method = "GET",
    .route = "/api/v1/reviews",
    .roles = FOR_READERS,
    .parameters = (const Parameter[]){{"all", PARAMETER_SWITCH, "the closed ones too"}, {0}},
    .columns = columns,
    .handle = list_reviews,
};

static bool close_review(Call *call, GError **error)
{
    int64_t id = call_argument(call, "id")->count;
    if (!review_close(call->context, id, error))
        return false;
    call_say(call, "Review %" PRId64 " is closed.", id);
    return call_cells(call, COUNT_CELL(id));
}

const Operation reviews_close_operation = {
    .command = "reviews close",
    .summary = "Say that a review is dealt with",
    .method = "POST",
    .route = "/api/v1/reviews/{id}/close",
    .roles = FOR_ADMINS,
    .store_use = STORE_CHANGED,
    .parameters = (const Parameter[]){{"id", PARAMETER_COUNT, "from `reviews list`",
                                       .required = true, .positional = true},
                                      REQUIRED_REASON("what was found"),
                                      {0}},
    .columns = (const Column[]){{"id", COLUMN_COUNT}, {0}},
    .shown = SHOWN_AS_NOTE,
    .handle = close_review,
};
