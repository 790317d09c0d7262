/* The questions to tenants, with their answers. */
#pragma once

#include "detection/findings/question.h"
#include "platform/db/store.h"

bool store_get_question(Store *store, int64_t finding, Question *question);
void store_put_question(Store *store, const Question *question);

/* An array of Question in order of finding: one tenant's, or all if `tenant` is NULL. */
GArray *store_list_questions(Store *store, const char *tenant);

/* From now on, no answer lifts the tenant's present freeze. */
void store_forget_limit_freeze(Store *store, const char *tenant);
