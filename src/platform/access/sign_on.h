/* The rules of single sign-on. A proxy has already authenticated a member of staff, and names the
 * person and the person's groups in the headers of every request.
 *
 * Anyone can write such headers, and tenants often come through the same proxy from the same
 * address. So the headers count only beside a secret that the proxy and the server share. Nothing
 * is stored, so a person's role follows the groups of each request. */
#pragma once

#include "base/text.h"
#include "platform/kernel/caller.h"

#define SIGN_ON_SECRET_HEADER "Gpumeter-Proxy-Secret"
#define SIGN_ON_ACTOR_PREFIX "sso:"

enum {
    SIGN_ON_SECRET_BYTES_MIN = 32
};

typedef struct {
    const char *secret;
    const char *admin_groups, *viewer_groups; /* each between commas; either may be empty */
    const char *user_header, *groups_header;
    const char *logout_url; /* absolute, or relative to the console */
} SignOn;

MUST_USE bool sign_on_check(const SignOn *sign_on, GError **error);

/* Whether a request has the secret: as the value of SIGN_ON_SECRET_HEADER, or as the password of
 * Basic authorization, which is how oauth2-proxy sends one. Either header may be NULL. */
bool sign_on_is_from_proxy(const SignOn *sign_on, const char *secret_header,
                           const char *authorization);

/* Takes the values of the proxy's two headers, of which `groups` may be NULL. A person in groups
 * of both roles is an admin, and one in neither is refused. */
MUST_USE bool sign_on_identify(const SignOn *sign_on, const char *user, const char *groups,
                               Caller *caller, GError **error);
