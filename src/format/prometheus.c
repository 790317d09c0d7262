#include "format/prometheus.h"

#include "base/decimal.h"

#define SPACES " \t\r"
#define NAME_CHARACTERS G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_:"

/* Takes what follows an opening quotation mark, unescapes it in place, and returns what follows. */
static char *take_quoted(char *text)
{
    char *out = text;
    for (; *text != '"'; text++) {
        bool is_escaped = *text == '\\';
        text += is_escaped;
        if (!*text)
            return NULL;
        *out++ = (char)(is_escaped && *text == 'n' ? '\n' : *text);
    }
    *out = '\0';
    return text + 1;
}

/* Takes what follows an opening brace, and returns what follows the closing one, or NULL. */
static char *take_labels(char *next, Metric *metric)
{
    while (next && *(next += strspn(next, SPACES ",")) != '}') {
        char *name = next, *name_end = next + strspn(next, NAME_CHARACTERS);
        if (name_end[0] != '=' || name_end[1] != '"')
            return NULL;
        *name_end = '\0';
        next = take_quoted(name_end + 2);
        if (metric->label_count < METRIC_LABELS_MAX) {
            metric->labels[metric->label_count][0] = name;
            metric->labels[metric->label_count++][1] = name_end + 2;
        }
    }
    return next ? next + 1 : NULL;
}

static bool read_line(char *line, Metric *metric)
{
    line += strspn(line, SPACES);
    char *name_end = line + strspn(line, NAME_CHARACTERS);
    if (name_end == line || !*name_end || !strchr("{" SPACES, *name_end))
        return false;
    metric->name = line;
    metric->label_count = 0;
    char *value = *name_end == '{' ? take_labels(name_end + 1, metric) : name_end + 1;
    if (!value)
        return false;
    *name_end = '\0';
    value += strspn(value, SPACES);
    value[strcspn(value, SPACES)] = '\0'; /* A time may follow. */
    metric->value = value;
    return *value != '\0';
}

void prometheus_read(char *text, void (*visit)(const Metric *metric, void *context), void *context)
{
    Metric metric;
    for (char *line; (line = strsep(&text, "\n"));)
        if (read_line(line, &metric))
            visit(&metric, context);
}

const char *metric_first_label(const Metric *metric, const char *const *names)
{
    for (; *names; names++)
        for (size_t i = 0; i < metric->label_count; i++)
            if (text_equal(metric->labels[i][0], *names))
                return metric->labels[i][1];
    return "";
}

bool metric_value(const Metric *metric, int places, int64_t maximum, int64_t *value)
{
    return decimal_parse_rounded(metric->value, places, maximum, value);
}
