#include "metering/ingest/sacct_labels.h"

#include "model/labels.h"

const char *const sacct_label_names[] = {LABEL_USER, LABEL_PARTITION, LABEL_QOS, LABEL_STATE, NULL};

char *sacct_state_label(const char *state)
{
    const char *const *states = labels_slurm_states;
    g_autofree char *word = g_ascii_strup(state, (gssize)strcspn(state, " +"));
    const char *whole = word;
    int matches = 0;
    for (size_t i = 0; state[strlen(word)] == '+' && states[i]; i++)
        if (g_str_has_prefix(states[i], word))
            whole = matches++ == 0 ? states[i] : word;
    return g_strdup(whole);
}

void sacct_labels_tidy(TableRow *row)
{
    g_autofree char *given = g_strdup(row->labels->str);
    g_string_truncate(row->labels, 0);
    Label label;
    for (const char *rest = given; labels_next(&rest, &label);) {
        g_autofree char *name = label_name(label), *value = label_value(label);
        g_autofree char *state = text_equal(name, LABEL_STATE) ? sacct_state_label(value) : NULL;
        if (!state && g_str_has_suffix(value, "+"))
            faults_add(&row->traits->left_out_labels, row->line, name,
                       "\"%s\" ends in +, so sacct has cut it short; give sacct -P",
                       text_excerpt(value).text);
        else /* It is no longer than it was, or else a short word. */
            IGNORE_RESULT(labels_put(row->labels, name, state ? state : value, NULL));
    }
}
