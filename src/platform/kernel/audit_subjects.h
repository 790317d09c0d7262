/* What each audit entry is about, so that two edits of the same thing can be recognised.
 *
 * A subject is as narrow as one decision: one field of one tenant, or the price of one SKU. Entries
 * that the server writes by routine, such as imports, warnings and checkpoints, have none. */
#pragma once

#include <glib.h>
#include <jansson.h>
#include <stdbool.h>

typedef enum {
    SUBJECT_CHANGED = 1,   /* the entry outdates any page that showed the subject */
    SUBJECT_RELIED_ON = 2, /* whoever writes the entry must have seen the subject as it is */
    SUBJECT_REPLACED = 4,  /* the subject existed before the entry */
    SUBJECT_CREATED = 8,   /* for a subject whose further entries look like replacements */
} SubjectUse;

/* Whether entries with this code can have a subject. It saves parsing the others' arguments. */
bool audit_code_has_subjects(const char *code);

/* An array of text, which the caller frees. Equal subjects are equal text. */
GPtrArray *audit_subjects(const char *code, const json_t *arguments, SubjectUse use);

/* The value that names a subject, such as "acme" for a tenant. The caller frees it. */
char *audit_subject_name(const char *subject);
