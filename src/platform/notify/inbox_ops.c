#include "model/notice.h"
#include "platform/db/transaction.h"
#include "platform/kernel/call.h"
#include "platform/notify/findings_sql.h"
#include "platform/tenants/tenants_call.h"

#define WHOSE_INBOX                                                                                \
    {                                                                                              \
        "tenant", PARAMETER_TENANT, "this tenant's inbox, not the operators'"                      \
    }

static const Column columns[] = {
    {"position", COLUMN_COUNT, .key_rank = 1},
    {"time", COLUMN_TIME},
    {"state"},
    {"severity", .choices = severity_names},
    {"finding", COLUMN_COUNT},
    {"title"},
    {"text"},
    {0},
};

static bool list_notices(Call *call, GError **error)
{
    const Settings *settings = &call->context->settings;
    Tenant tenant = tenant_default("");
    if (call_argument(call, "tenant") && !call_tenant(call, &tenant, error))
        return false;
    StatusReader reader = call_status_reader(call, &tenant);
    bool descends = call_is_on(call, "newest-first");
    g_autoptr(GArray) notices =
        store_list_notices(call->context->store, tenant.id, descends ? 0 : call_first_number(call));
    for (guint i = 0; i < notices->len; i++) {
        const Notice *notice = &g_array_index(notices, Notice, descends ? notices->len - 1 - i : i);
        g_autofree char *title = words_render(reader.catalogue, notice->code, notice->arguments);
        g_autofree char *text = *tenant.id ? status_message_text(reader, notice->arguments)
                                           : notice_text(reader.catalogue, notice->arguments);
        if (call->format == FORMAT_TABLE)
            text[strcspn(text, "\n")] = '\0';
        if (!(notice->read_ms && call_is_on(call, "unread")) &&
            !call_cells(call, COUNT_CELL(notice->position),
                        TIME_CELL(notice->time_ms, settings->zone),
                        TEXT_CELL(notice->read_ms ? "read" : "unread"),
                        TEXT_CELL(NAME_IN(severity_names, notice->severity)),
                        notice->finding ? COUNT_CELL(notice->finding) : NO_CELL, TEXT_CELL(title),
                        TEXT_CELL(text)))
            break;
    }
    return true;
}

const Operation inbox_list_operation = {
    .command = "inbox list",
    .summary = "List the notices in the operators' inbox, or in a tenant's",
    .method = "GET",
    .route = "/api/v1/inbox",
    .roles = FOR_READERS_AND_THE_TENANT,
    .parameters = (const Parameter[]){WHOSE_INBOX,
                                      {"unread", PARAMETER_SWITCH, "only unread notices"},
                                      NEWEST_FIRST,
                                      READER_PARAMETERS,
                                      {0}},
    .columns = columns,
    .handle = list_notices,
};

static bool count_unread(Call *call, GError **error G_GNUC_UNUSED)
{
    int64_t count =
        store_count_unread_notices(call->context->store, call_text_or_empty(call, "tenant"));
    call_cells(call, COUNT_CELL(count));
    return true;
}

const Operation inbox_count_operation = {
    .command = "inbox count",
    .summary = "Count the unread notices in the operators' inbox, or in a tenant's",
    .method = "GET",
    .route = "/api/v1/inbox/count",
    .roles = FOR_READERS_AND_THE_TENANT,
    .parameters = (const Parameter[]){WHOSE_INBOX, {0}},
    .columns = (const Column[]){{"unread", COLUMN_COUNT}, {0}},
    .handle = count_unread,
};

typedef struct {
    Call *call;
    int64_t count;
} Reading;

static bool mark_read(void *data, GError **error G_GNUC_UNUSED)
{
    Reading *reading = data;
    const Call *call = reading->call;
    const Argument *last = call_argument(call, "through");
    reading->count = store_read_notices(call->context->store, call_text_or_empty(call, "tenant"),
                                        last ? last->count : INT64_MAX, call->now_ms);
    return true;
}

static bool read_notices(Call *call, GError **error)
{
    Reading reading = {call};
    return store_write(call->context->store, mark_read, &reading, error) &&
           call_cells(call, COUNT_CELL(reading.count));
}

const Operation inbox_read_operation = {
    .command = "inbox read",
    .summary = "Mark the notices in an inbox as read",
    .method = "POST",
    .route = "/api/v1/inbox/read",
    .roles = FOR_ADMINS | 1U << ROLE_TENANT,
    .store_use = STORE_CHANGED,
    .dry_run = DRY_RUN_NONE,
    .parameters = (const Parameter[]){WHOSE_INBOX,
                                      {"through", PARAMETER_COUNT,
                                       "the position of the last notice to mark; all by default"},
                                      {0}},
    .columns = (const Column[]){{"marked", COLUMN_COUNT}, {0}},
    .handle = read_notices,
};
