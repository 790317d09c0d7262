/* The labels of pods and containers that the operator has listed with --labels.
 *
 * An item is a key, such as `team`, or a name and a key, such as `project=example.com/team`. The
 * label is sent under that name, and otherwise under its key. */
#pragma once

#include "base/error.h"

#include <jansson.h>

typedef struct {
    char *name; /* as model/labels.h has it */
    char *key;  /* as the pod or the container has it */
} ListedLabel;

/* Gives an array of ListedLabel from the items between commas. The text may be NULL. */
MUST_USE GArray *listed_labels_parse(const char *text, GError **error);

/* The listed labels that a JSON object has, as a set that the caller frees. Of several items with
 * one name, the first that the object has counts. A value that is past a limit is left out, and
 * the log says so with the name of its pod or container. */
char *listed_labels_pick(const GArray *listed, const json_t *object, const char *holder);
