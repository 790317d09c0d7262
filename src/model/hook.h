/* The operator's hooks, and the messages that wait for them. */
#pragma once

#include "base/instant.h"

#define EVENT_SUSPENDED "tenant.suspended"
#define EVENT_RESUMED "tenant.resumed"
#define EVENT_TEST "hook.test"

typedef struct {
    const char *name;
    const char *url, *command; /* one is empty */
    const char *cluster;       /* whose owners its messages name; may be empty */
    int64_t salt;              /* with the server's key, it gives the hook's secret */
} Hook;

typedef struct {
    int64_t position;
    const char *id; /* the same at every attempt */
    const char *hook, *type, *tenant;
    int64_t is_ordered; /* it waits for the earlier ones of its hook and tenant that are too */
    const char *body;   /* JSON */
    int64_t made_ms;
    int64_t attempts, next_ms;
    int64_t delivered_ms; /* 0 while it waits */
    const char *failure;  /* of the last attempt */
} Message;
