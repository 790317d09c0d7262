/* The real schema's steps, run on rows that the released version would have written. */
#include "platform/db/open.h"
#include "platform/db/transaction.h"
#include "platform/notify/findings_sql.h"
#include "platform/notify/outbox_sql.h"
#include "support.h"

#define MESSAGE(position, hook, tenant, recipient, is_ordered, delivered_ms)                       \
    "INSERT INTO outbox VALUES (" #position ", 'id', '" hook "', 'type', '" tenant                 \
    "', '" recipient "', " #is_ordered ", '{}', 1, 0, 1, " #delivered_ms ", '');"

static const struct {
    const char *name, *row, *expected;
} messages[] = {
    {"delivered", MESSAGE(1, "shop", "acme", "", 1, 5), "free"},
    {"given up", MESSAGE(2, "shop", "acme", "", 1, -1), "free"},
    {"the first that waits", MESSAGE(3, "shop", "acme", "", 1, 0), "free"},
    {"the second that waits", MESSAGE(4, "shop", "acme", "", 1, 0), "blocked"},
    {"the third that waits", MESSAGE(5, "shop", "acme", "", 1, 0), "blocked"},
    {"not ordered", MESSAGE(6, "shop", "acme", "", 0, 0), "free"},
    {"another hook", MESSAGE(7, "slurm", "acme", "", 1, 0), "free"},
    {"another recipient", MESSAGE(8, "shop", "acme", "ops", 1, 0), "free"},
    {"another tenant, not ordered", MESSAGE(9, "shop", "bolt", "", 0, 0), "free"},
    {"behind one that is not ordered", MESSAGE(10, "shop", "bolt", "", 1, 0), "free"},
};

typedef struct {
    Store *store;
    size_t count;
} Reading;

static bool check_message(const Message *message, void *data)
{
    Reading *reading = data;
    assert_case(messages[reading->count].name, message->is_blocked ? "blocked" : "free",
                messages[reading->count].expected);
    return ++reading->count < G_N_ELEMENTS(messages);
}

static bool check_messages(void *data, GError **error G_GNUC_UNUSED)
{
    Reading *reading = data;
    store_visit_messages(reading->store, 0, check_message, reading);
    Message due;
    assert_true(store_get_due_message(reading->store, "shop", false, 1, &due));
    assert_int_equal(due.position, 3);
    return true;
}

/* Opens a store that had these rows in the released version. */
static Store *open_upgraded(const char *rows)
{
    const char *location = scratch_store();
    g_autoptr(GString) step = g_string_new(rows);
    if (g_str_has_prefix(location, "postgres")) /* It has another literal for no bytes. */
        g_string_replace(step, "X''", "''", 0);
    g_string_prepend(step, current_schema.steps[0]);
    Store *released =
        store_open_with(location, &(Schema){(const char *[]){step->str}, 1}, true, NULL);
    assert_non_null(released);
    store_close(released);
    Store *store = store_open(location, NULL);
    assert_non_null(store);
    return store;
}

TEST(waiting_messages_keep_their_order_through_the_upgrade)
{
    g_autoptr(GString) rows = g_string_new(NULL);
    FOR_EACH(message, messages)
        g_string_append(rows, message->row);
    g_autoptr(Store) store = open_upgraded(rows->str);
    Reading reading = {store};
    assert_succeeds(store_read, store, check_messages, &reading);
    assert_int_equal(reading.count, G_N_ELEMENTS(messages));
}

#define FINDING(id, state, closed_ms)                                                              \
    "INSERT INTO findings VALUES (" #id ", 1, 'rule', 'acme', '', 0, 1, 0, 0, " #state             \
    ", '', '{}', '', '{}', '', 0, '0', 0, 1, 1, 0, " #closed_ms ", 0, '0', '');"
#define ENTRY(position, time_ms, actor, code)                                                      \
    "INSERT INTO audit VALUES (" #position ", " #time_ms ", '" actor "', '" code "', '', X'');"

static bool check_closers(void *store, GError **error G_GNUC_UNUSED)
{
    static const char *const expected[] = {"", "user:alice", "user:bob", ""};
    g_autoptr(GArray) findings = store_list_findings_of(store, "acme");
    assert_int_equal(findings->len, G_N_ELEMENTS(expected));
    for (guint i = 0; i < findings->len; i++)
        assert_string_equal(g_array_index(findings, Finding, i).closed_by, expected[i]);
    return true;
}

TEST(the_audit_log_tells_who_closed_a_finding_before_the_upgrade)
{
    // clang-format off
    g_autoptr(Store) store = open_upgraded(
        FINDING(1, 0, 0) FINDING(2, 1, 50) FINDING(3, 3, 60) FINDING(4, 5, 70)
        ENTRY(1, 50, "ingest", "import.stored") ENTRY(2, 50, "user:alice", "finding.closed")
        ENTRY(3, 60, "user:bob", "finding.closed") ENTRY(4, 70, "detection", "finding.closed"));
    // clang-format on
    assert_succeeds(store_read, store, check_closers, store);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_audit_log_tells_who_closed_a_finding_before_the_upgrade),
        cmocka_unit_test(waiting_messages_keep_their_order_through_the_upgrade),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
