#include "agent/uplink.h"

#include "agent/client.h"
#include "base/decimal.h"
#include "base/log.h"
#include "record/batch.h"
#include "record/inventory.h"
#include "record/trouble_report.h"

struct Uplink {
    CURLM *transfers;
    GPtrArray *clients;
    guint preferred; /* the server that last gave an outcome */
    guint current;   /* the server that is being tried */
    GString *inventory;

    /* These belong to the batch in flight. */
    GBytes *batch;
    char *trouble, *unread; /* the values of their headers */
    struct curl_slist *headers;
    GError *failures;
};

Uplink *uplink_new(const Options *options, GError **error)
{
    GPtrArray *clients = client_new_for_each_server(options, BATCH_ROUTE, error);
    if (!clients)
        return NULL;
    Uplink *uplink = g_new(Uplink, 1);
    *uplink = (Uplink){curl_multi_init(), clients, .inventory = g_string_new(NULL)};
    return uplink;
}

static Client *current_client(const Uplink *uplink)
{
    return uplink->clients->pdata[uplink->current];
}

static void end_transfer(Uplink *uplink)
{
    curl_multi_remove_handle(uplink->transfers, current_client(uplink)->transfer);
    g_clear_pointer(&uplink->headers, curl_slist_free_all);
}

static void forget_batch(Uplink *uplink)
{
    g_clear_pointer(&uplink->batch, g_bytes_unref);
    g_clear_pointer(&uplink->trouble, g_free);
    g_clear_pointer(&uplink->unread, g_free);
    g_clear_error(&uplink->failures);
}

void uplink_free(Uplink *uplink)
{
    end_transfer(uplink);
    forget_batch(uplink);
    g_ptr_array_unref(uplink->clients);
    curl_multi_cleanup(uplink->transfers);
    g_string_free(uplink->inventory, true);
    g_free(uplink);
}

void uplink_set_inventory(Uplink *uplink, const Reading *reading)
{
    g_string_truncate(uplink->inventory, 0);
    for (guint i = 0; i < reading->gpus->len; i++) {
        const Gpu *gpu = reading->gpus->pdata[i];
        inventory_add(uplink->inventory, (InventoryGpu){gpu->whole, gpu->model});
    }
    /* Without the header, the server keeps the GPUs that it knows, and adds those that are used. */
    if (reading->is_incomplete || uplink->inventory->len > INVENTORY_HEADER_BYTES_MAX)
        g_string_truncate(uplink->inventory, 0);
}

static void add_header(Uplink *uplink, const char *name, const char *value)
{
    g_autofree char *header = g_strconcat(name, ": ", value, NULL);
    if (*value)
        uplink->headers = curl_slist_append(uplink->headers, header);
}

/* The clock is read for each server, or the wait for one would look like skew to the next. */
static void start_transfer(Uplink *uplink, guint server)
{
    uplink->current = server;
    add_header(uplink, "Content-Type", BATCH_MEDIA_TYPE);
    add_header(uplink, CLOCK_HEADER, decimal_format(clock_now_ms(), 1, 0).text);
    add_header(uplink, TROUBLE_HEADER, uplink->trouble);
    add_header(uplink, UNREAD_HEADER, uplink->unread);
    add_header(uplink, INVENTORY_HEADER, uplink->inventory->str);
    g_string_truncate(current_client(uplink)->body, 0);
    gsize size = 0;
    const void *data = g_bytes_get_data(uplink->batch, &size);
    CURL *transfer = current_client(uplink)->transfer;
    curl_easy_setopt(transfer, CURLOPT_HTTPHEADER, uplink->headers);
    curl_easy_setopt(transfer, CURLOPT_POSTFIELDS, data ? data : "");
    curl_easy_setopt(transfer, CURLOPT_POSTFIELDSIZE, (long)size);
    curl_multi_add_handle(uplink->transfers, transfer);
}

void uplink_send(Uplink *uplink, GBytes *batch, const char *trouble, const char *unread)
{
    g_assert(!uplink->batch);
    uplink->batch = g_bytes_ref(batch);
    uplink->trouble = trouble_escape(trouble ? trouble : "");
    uplink->unread = g_strdup(unread);
    start_transfer(uplink, uplink->preferred);
}

static const char *header_of(const Uplink *uplink, const char *name)
{
    struct curl_header *header = NULL;
    curl_easy_header(current_client(uplink)->transfer, name, 0, CURLH_HEADER, -1, &header);
    return header ? header->value : "";
}

static Answer read_answer(const Uplink *uplink)
{
    const char *outcome = header_of(uplink, OUTCOME_HEADER);
    Answer answer = {advice_for(outcome), text_equal(outcome, outcomes[OUTCOME_UNKNOWN_NODE].name)};
    g_ascii_string_to_signed(header_of(uplink, SKEW_HEADER), 10, -INSTANT_MAX_MS, INSTANT_MAX_MS,
                             &answer.skew_ms, NULL);
    char *rest = NULL;
    answer.resend.from_ms = g_ascii_strtoll(header_of(uplink, RESEND_HEADER), &rest, 10);
    answer.resend.to_ms = g_ascii_strtoll(rest, NULL, 10);
    return answer;
}

/* Such a server calls the batch malformed, but will take it once it is upgraded. */
static bool is_too_new_for_server(const Uplink *uplink)
{
    g_auto(Batch) batch = {0};
    Blob bytes = {g_bytes_get_data(uplink->batch, NULL), g_bytes_get_size(uplink->batch)};
    return text_equal(header_of(uplink, OUTCOME_HEADER), outcomes[OUTCOME_MALFORMED].name) &&
           batch_open(&batch, bytes, NULL) &&
           batch.version >
               MAX(1, g_ascii_strtoll(header_of(uplink, BATCH_VERSION_HEADER), NULL, 10));
}

static void prefer_current_server(Uplink *uplink)
{
    if (uplink->failures)
        log_line("this node sends to %s from now on; %s", current_client(uplink)->server,
                 uplink->failures->message);
    g_clear_error(&uplink->failures);
    uplink->preferred = uplink->current;
}

bool uplink_wait(Uplink *uplink, int64_t timeout_ms, Answer *answer, GError **trouble)
{
    int count = 0;
    curl_multi_perform(uplink->transfers, &count);
    const CURLMsg *ended = curl_multi_info_read(uplink->transfers, &count);
    if (!ended) {
        curl_multi_poll(uplink->transfers, NULL, 0, (int)timeout_ms, NULL);
        return false;
    }
    CURLcode result = ended->data.result;
    bool is_too_new = result == CURLE_OK && is_too_new_for_server(uplink);
    bool has_outcome = result == CURLE_OK && *header_of(uplink, OUTCOME_HEADER) && !is_too_new;
    *answer = has_outcome ? read_answer(uplink) : (Answer){ADVICE_RETRY};
    if (has_outcome)
        prefer_current_server(uplink);
    if (answer->advice != ADVICE_DISCARD) /* The advice is settled. This only adds the reason. */
        IGNORE_RESULT(
            client_check_reply(current_client(uplink), result, &(long){0}, &uplink->failures));
    if (is_too_new && uplink->failures)
        IGNORE_RESULT(
            fail_within(&uplink->failures, "a server is too old to read labels, so upgrade it: "));
    end_transfer(uplink);
    guint next = (uplink->current + 1) % uplink->clients->len;
    if (!has_outcome && next != uplink->preferred) {
        start_transfer(uplink, next);
        return false;
    }
    *trouble = g_steal_pointer(&uplink->failures);
    forget_batch(uplink);
    return true;
}
