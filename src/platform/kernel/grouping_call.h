/* The parameters `by` and `label` of a list that can be grouped and filtered by labels. */
#pragma once

#include "platform/kernel/call.h"

enum {
    GROUPING_NAMES_MAX = 8
};

#define GROUPING_PARAMETER                                                                         \
    {                                                                                              \
        "by", PARAMETER_LONG_NAME,                                                                 \
            "give each value of these labels its own rows, in a column of that name",              \
            .placeholder = "NAME,..."                                                              \
    }

typedef struct {
    char **names; /* of the labels, in the order of their columns; ends with NULL */
    char *filter; /* for labels_match() */
    /* The names that matter, which are those of both. It ends with NULL. */
    const char *const *all_names;
} Grouping;

/* Clear it afterwards, whatever the result. */
MUST_USE bool grouping_read(const Call *call, Grouping *grouping, GError **error);
/* The same with no grouping, whatever `by` says. */
MUST_USE bool grouping_read_filter(const Call *call, Grouping *grouping, GError **error);
void grouping_clear(Grouping *grouping);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Grouping, grouping_clear)

static inline bool grouping_is_used(const Grouping *grouping)
{
    return *grouping->names || *grouping->filter;
}

/* Serves as Operation.add_columns. In a list with key columns, the labels are the last keys. */
MUST_USE bool grouping_add_columns(Call *call, GArray *columns, GError **error);

/* The set's value of each name, in their order. The caller frees them with g_strfreev(). */
char **grouping_values(const Grouping *grouping, const char *labels);

/* Like call_row(), for the cells of the declared columns and then these values. */
bool grouping_row(Call *call, const Cell *cells, char *const *values);

/* Gives a row with the values that this set of labels has. Returns whether the row meets the
 * conditions of `where`, and so counts towards the list's total. */
bool grouping_give(Call *call, const Grouping *grouping, const Cell *cells, const char *labels);
