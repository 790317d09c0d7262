/* Hooks, and the outbox of their messages. */
#pragma once

#include "platform/db/store.h"
#include "platform/notify/hook.h"

bool store_get_hook(Store *store, const char *name, Hook *hook);
void store_put_hook(Store *store, const Hook *hook);

/* It never shortens a pause. */
void store_pause_hook(Store *store, const char *name, int64_t until_ms);
void store_end_hook_pauses(Store *store);

/* Also drops the messages that wait for it, and returns their number. */
int64_t store_drop_hook(Store *store, const char *name);

/* An array of Hook in order of name. */
GArray *store_list_hooks(Store *store);

void store_add_message(Store *store, const Message *message);

/* Stores the state of its delivery. */
void store_update_message(Store *store, const Message *message);

/* Of the hook's waiting messages that are not blocked, the one that has been due longest. */
bool store_get_due_message(Store *store, const char *hook, bool is_urgent, int64_t now_ms,
                           Message *message);

/* The position of the first waiting ordered message with the same hook, tenant and recipient, or 0.
 */
int64_t store_first_ordered_message(Store *store, const Message *like);
void store_unblock_message(Store *store, int64_t position);

/* Changes those that are waiting. */
void store_make_messages_urgent(Store *store, const char *hook, const char *tenant);

/* The type of the latest ordered message about the whole tenant, whether or not it still waits.
 * Empty if there is none. */
const char *store_last_ordered_type(Store *store, const char *hook, const char *tenant);

/* The body of the latest such message, or an empty object. */
const char *store_last_body(Store *store, const char *hook, const char *tenant, const char *type);

/* Makes due now every message whose last attempt has failed. */
void store_hasten_messages(Store *store, int64_t now_ms);

/* An array of Message in order. */
GArray *store_list_given_up_messages(Store *store, const char *hook);

/* With the same hook, tenant and recipient, in any state. */
bool store_has_later_ordered_message(Store *store, const Message *like);

/* Makes a message that was given up wait again. */
void store_requeue_message(Store *store, int64_t position, int64_t now_ms);

/* In order, from the one after this position, for as long as the visitor returns true. */
void store_visit_messages(Store *store, int64_t after_position,
                          bool (*visit)(const Message *message, void *context), void *context);
