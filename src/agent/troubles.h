/* What is wrong at present. A trouble is logged when it starts and when it ends, and not for as
 * long as it lasts. */
#pragma once

#include <glib.h>

/* In the order in which the server is told of them. */
typedef enum {
    TROUBLE_DISK,
    TROUBLE_KEY,
    TROUBLE_READING,
    TROUBLE_CLOCK,
    TROUBLE_SENDING,
    TROUBLE_REFUSAL, /* never ends, since what was refused stays so */
    TROUBLE_KINDS,
} TroubleKind;

typedef struct {
    char **messages[TROUBLE_KINDS];
} Troubles;

/* Each replaces all that was wrong of this kind. `message` may be NULL. */
void troubles_set(Troubles *troubles, TroubleKind kind, const char *message);
void troubles_set_all(Troubles *troubles, TroubleKind kind, const char *const *messages,
                      guint count);

/* The one that the server should hear of, or NULL. */
const char *troubles_first(const Troubles *troubles);

void troubles_clear(Troubles *troubles);
