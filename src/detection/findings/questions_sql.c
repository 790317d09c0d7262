#include "detection/findings/questions_sql.h"

#include "platform/db/sql.h"

static const StoredField question_shape[] = {COLUMN(Question, finding),
                                             COLUMN(Question, tenant),
                                             COLUMN(Question, salt),
                                             COLUMN(Question, asked_ms),
                                             COLUMN(Question, expires_ms),
                                             COLUMN(Question, accepted_days),
                                             COLUMN(Question, recipients),
                                             COLUMN(Question, obstacles),
                                             COLUMN(Question, is_frozen_at_limit),
                                             COLUMN(Question, used_links),
                                             COLUMN(Question, answer),
                                             COLUMN(Question, answered_ms),
                                             COLUMN(Question, answered_by),
                                             COLUMN(Question, answered_via),
                                             {0}};

QUERY(select_question, question_shape, "SELECT {columns} FROM questions WHERE finding = $1");
QUERY(select_all, question_shape, "SELECT {columns} FROM questions ORDER BY finding");
QUERY(select_of_tenant, question_shape,
      "SELECT {columns} FROM questions WHERE tenant = $1 ORDER BY finding");
QUERY(upsert_question, question_shape,
      "INSERT INTO questions ({columns}) VALUES ({values})"
      " ON CONFLICT (finding) DO UPDATE SET ({columns}) = ({values})");
QUERY(forget_freeze, NULL,
      "UPDATE questions SET is_frozen_at_limit = 0 WHERE tenant = $1"
      " AND finding IN (SELECT id FROM findings WHERE tenant = $1 AND api_key = '')");

bool store_get_question(Store *store, int64_t finding, Question *question)
{
    return sql_get(store, &select_question, WITH(INTEGER(finding)), question);
}

void store_put_question(Store *store, const Question *question)
{
    sql_put(store, &upsert_question, question);
}

GArray *store_list_questions(Store *store, const char *tenant)
{
    return tenant ? sql_list(store, &select_of_tenant, WITH(TEXT(tenant)), sizeof(Question))
                  : sql_list(store, &select_all, WITH_NOTHING, sizeof(Question));
}

void store_forget_limit_freeze(Store *store, const char *tenant)
{
    sql_run(store, &forget_freeze, WITH(TEXT(tenant)));
}
