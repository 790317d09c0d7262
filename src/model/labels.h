/* Labels: names and values on sessions, events, tenants and prices.
 *
 * A set of labels is one piece of text, so it is signed, stored, compared and hashed like any name.
 * Its labels are in the byte order of their names, between commas:
 *
 *     project=vision,user=alice
 *
 * A value has %2C for a comma and %25 for a percent sign, so each set has exactly one text. The
 * empty text is the set of no labels.
 *
 * While a set is being worked out, a label may have an empty value, which hides that name in the
 * set that it is merged over. No such label is signed. */
#pragma once

#include "base/error.h"

enum {
    LABELS_MAX = 32,
    LABEL_NAME_BYTES_MAX = 128,
    LABEL_VALUE_BYTES_MAX = 255,
    LABELS_BYTES_MAX = 2048, /* of a set's text */
};

/* Starts the heading of a label's column, as in label.region. */
#define LABEL_PREFIX "label."

/* The labels that need no prefix in a heading, or that sacct and events give by themselves. */
#define LABEL_PROJECT "project"
#define LABEL_USER "user"
#define LABEL_PARTITION "partition"
#define LABEL_QOS "qos"
#define LABEL_STATE "state"
#define LABEL_API_KEY "api_key"

/* The states of a Slurm job that has started. It ends with NULL. */
extern const char *const labels_slurm_states[];

/* One label, within the text of its set. */
typedef struct {
    const char *text; /* NAME=VALUE, as the set has it; it does not end in a zero */
    size_t name_size, size;
} Label;

/* Takes the first label off the text. False if there is none. */
bool labels_next(const char **rest, Label *label);

static inline bool label_has_value(Label label)
{
    return label.size > label.name_size + 1;
}

/* Every function here that returns text gives a copy, which the caller frees. */
char *label_name(Label label);
char *label_value(Label label);

/* The name as labels have it: "Cost Centre" gives cost_centre. A name has letters, digits and the
 * signs _ - . and /. */
MUST_USE char *label_name_parse(const char *text, GError **error);

/* The set of one label, whose name and value are known to be within the limits. */
char *labels_of_one(const char *name, const char *value);

/* Sets a label, whose name is from label_name_parse(). Fails, and changes nothing, if the value or
 * the set would be past a limit. The message follows the value, as in `"x" is longer than...`.
 * A Slurm job's state is spelt as Slurm does, whatever its letter case. */
MUST_USE bool labels_put(GString *labels, const char *name, const char *value, GError **error);

/* Adds the labels that a person typed, as in "user=alice" or "user=alice, qos=high". A comma that
 * no NAME= follows is part of a value. A name may not get a second value. */
MUST_USE bool labels_parse(GString *labels, const char *text, GError **error);

/* Whether it is the one text of a set that is within the limits, and has no empty value. */
bool labels_are_valid(const char *labels);

/* Fails if there are too many labels, or their text is too long. */
MUST_USE bool labels_check_size(const char *labels, GError **error);

int labels_count(const char *labels);
bool labels_have_name(const char *labels, const char *name);

/* The value, which is empty if there is no such label. */
char *labels_get(const char *labels, const char *name);

/* The labels of the first set, and those of the second whose names the first lacks. A label with an
 * empty value is left out. */
char *labels_merge(const char *first, const char *second);

/* An event's labels, and its API key as the label api_key. Each may be NULL or empty. */
char *labels_with_api_key(const char *labels, const char *api_key);

/* The labels that have one of these names, which end with NULL. */
char *labels_select(const char *labels, const char *const *names);

/* Whether the set has each of the wanted labels. A wanted label with an empty value is one that the
 * set must lack. */
bool labels_match(const char *labels, const char *wanted);
