/* Scheduled billing after a restore. */
#include "accounts/receivables/documents_sql.h"
#include "detection/findings/review_flow.h"
#include "platform/db/transaction.h"
#include "platform/kernel/settings_flow.h"
#include "server/admin/backup_flow.h"
#include "server/admin/schedule_flow.h"
#include "support_flow.h"

typedef struct {
    Store *store;
    GString *numbers;
} Listing;

static bool add_number(const Document *document, void *numbers)
{
    g_string_append(numbers, document->number);
    return true;
}

static bool list_numbers(void *data, GError **error G_GNUC_UNUSED)
{
    const Listing *listing = data;
    store_visit_documents(listing->store, add_number, listing->numbers);
    return true;
}

static void check_schedule_issues(Context *context, const char *now, const char *expected)
{
    context->now_ms = at(now);
    assert_succeeds(schedule_run_due, context);
    g_autoptr(GString) numbers = g_string_new(NULL);
    assert_succeeds(store_read, context->store, list_numbers, &(Listing){context->store, numbers});
    assert_case(now, numbers->str, expected);
}

static bool selects_all(const Finding *finding G_GNUC_UNUSED, void *selector G_GNUC_UNUSED)
{
    return true;
}

TEST(scheduled_billing_waits_until_the_finding_of_a_restore_is_resolved)
{
    g_autoptr(Context) context = new_context("2026-03-10T12:00:00Z");
    assert_succeeds(setting_change, context, "close_after_hours", "24");
    assert_succeeds(import_rows, context, prices_file, "card_time,H100,2,");
    assert_succeeds(import_rows, context, jobs_file,
                    "1,acme,H100,1,2026-03-01T00:00:00Z,2026-03-01T01:00:00Z");
    const char *folder = scratch_folder();
    assert_succeeds(backup_make, context, folder, &(int64_t){0});
    check_schedule_issues(context, "2026-04-02T00:00:00Z", "INV-000001");

    Restore restore = {folder, context->location, true, "test", .now_ms = context->now_ms};
    assert_succeeds(backup_restore, &restore);
    g_free(restore.replaced);
    g_free(restore.losses);
    check_schedule_issues(context, "2026-04-02T00:01:00Z", "");
    check_schedule_issues(context, "2026-04-20T00:00:00Z", "");

    g_autoptr(GArray) resolved = g_array_new(false, false, sizeof(Finding));
    Review review = {.selects = selects_all, .state = FINDING_CONFIRMED, .resolved = resolved};
    assert_succeeds(review_resolve_findings, context, &review);
    check_schedule_issues(context, "2026-04-20T00:01:00Z", "INV-000002");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(scheduled_billing_waits_until_the_finding_of_a_restore_is_resolved),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
