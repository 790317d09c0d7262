/* A reply to an HTTP request. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdio.h>

typedef struct {
    unsigned status;
    const char *content_type;
    char *text; /* the body is one of these three; the reply takes over the first two */
    FILE *file;
    const char *constant;
    bool may_be_cached;
    int retry_after_seconds; /* of status 429 or 503; 0 for one second */
    GPtrArray *headers;      /* names and values in turn; may be NULL */
} Reply;

/* Copies the text. */
void reply_add_header(Reply *reply, const char *name, const char *value);

const char *http_status_name(unsigned status);
