/* Who is asking, and in which role. */
#pragma once

#include "base/instant.h"

/* A role is stored by its name, so the order may change. */
typedef enum {
    ROLE_ADMIN,
    ROLE_INGEST,
    ROLE_VIEWER,
    ROLE_TENANT,
    ROLE_EVENTS,
    ROLE_LEASES,
    ROLE_PAYMENTS,
    ROLE_ENROL,
    ROLE_COUNT,
} Role;

/* Ends with NULL. */
extern const char *const role_names[ROLE_COUNT + 1];

typedef enum {
    CREDENTIAL_BEARER,
    CREDENTIAL_LINK,    /* can be exchanged for one login, and nothing else */
    CREDENTIAL_LOGIN,   /* lives in a browser's cookie */
    CREDENTIAL_SIGN_ON, /* a proxy's word for one request; it is never stored */
} CredentialKind;

/* The audit log and the evidence name a bearer credential by this and its id. */
#define CREDENTIAL_ACTOR_PREFIX "token:"

typedef struct {
    Role role;
    CredentialKind kind;
    char *tenant; /* the only one that it may see, or NULL */
    char *credential_id;
    char *parent_id; /* the credential whose end also ends this caller's links; or empty */
    char *actor;     /* for the audit log */
    int64_t expires_ms;
    char *project; /* the only value of the label project that it may see, or NULL */
} Caller;

void caller_clear(Caller *caller);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Caller, caller_clear)
