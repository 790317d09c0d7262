/* Hooks, which are where messages go, and the messages themselves. A plain hook receives
 * suspensions, so that it can act on them. A channel is a hook that carries notices to people
 * instead. */
#pragma once

#include "base/instant.h"

#define EVENT_SUSPENDED "tenant.suspended"
#define EVENT_RESUMED "tenant.resumed"
#define EVENT_KEY_SUSPENDED "api_key.suspended"
#define EVENT_KEY_RESUMED "api_key.resumed"
#define EVENT_LABEL_SUSPENDED "label.suspended"
#define EVENT_LABEL_RESUMED "label.resumed"
#define EVENT_TEST "hook.test"

typedef enum {
    HOOK_WEBHOOK,
    HOOK_COMMAND,
    HOOK_SMTP,
    HOOK_TWILIO,
    HOOK_SLACK,
    HOOK_FEISHU,
    HOOK_DINGTALK,
} HookKind;

typedef enum {
    TENANTS_UNTOLD,
    TENANTS_BY_EMAIL,
    TENANTS_BY_PHONE,
} TenantAddress;

/* Each ends with NULL. */
extern const char *const hook_kind_names[HOOK_DINGTALK + 2],
    *const tenant_address_names[TENANTS_BY_PHONE + 2];

#define NO_NOTICES INT64_C(-1)

/* Text that does not apply is empty. */
typedef struct {
    const char *name;
    const char *url, *command; /* one is empty */
    const char *cluster;       /* whose owners its messages name */
    int64_t salt;              /* with the server's key, it gives the hook's own key */
    int64_t kind;
    int64_t takes_keys; /* it can suspend one API key, and has asked for the messages about them */

    int64_t severity; /* the lowest that a channel carries; NO_NOTICES for any other hook */
    const char *recipients, *sender, *login;
    const char *encrypted_secret;
    const char *language;
    int64_t tells_tenants;    /* a TenantAddress */
    int64_t is_plain;         /* mail goes without TLS */
    const char *certificates; /* a file of the authorities to trust */
    const char *account;      /* Twilio's, if the login is an API key */

    int64_t messages_per_minute; /* the operator's limit, or 0 for the service's own */
    int64_t paused_until_ms;     /* no attempt starts before then */
} Hook;

/* Returns a webhook that has no URL and is not a channel. */
Hook hook_blank(const char *name);

static inline bool hook_is_channel(const Hook *hook)
{
    return hook->severity != NO_NOTICES;
}

static inline bool hook_needs_recipient(const Hook *hook)
{
    return hook->kind == HOOK_SMTP || hook->kind == HOOK_TWILIO;
}

/* The most messages that the hook takes in a minute, or 0 for no limit. */
int64_t hook_messages_per_minute(const Hook *hook);

/* The time from the start of one attempt to that of the next, which keeps within that limit. */
int64_t hook_spacing_ms(const Hook *hook);

#define MESSAGE_GIVEN_UP INT64_C(-1)

typedef struct {
    int64_t position;
    const char *id; /* the same at every attempt */
    const char *hook, *type, *tenant;
    int64_t is_ordered; /* see outbox_flow.h */
    const char *body;   /* JSON */
    int64_t made_ms;
    int64_t attempts, next_ms;
    int64_t delivered_ms; /* 0 while it waits, or MESSAGE_GIVEN_UP */
    const char *failure;  /* of the last attempt */
    const char *recipient;
    int64_t is_urgent, is_blocked; /* see outbox_flow.h */
} Message;
