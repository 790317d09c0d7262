/* The samples that are read, written out in the plain way, read back the same. */
#include "format/prometheus.h"
#include "target.h"

static void write_metric(const Metric *metric, void *out)
{
    g_assert(*metric->name && *metric->value && metric->label_count <= METRIC_LABELS_MAX);
    g_string_append_printf(out, "%s{", metric->name);
    for (size_t i = 0; i < metric->label_count; i++) {
        g_autoptr(GString) value = g_string_new(metric->labels[i][1]);
        g_string_replace(value, "\\", "\\\\", 0);
        g_string_replace(value, "\"", "\\\"", 0);
        g_string_replace(value, "\n", "\\n", 0);
        g_string_append_printf(out, "%s=\"%s\",", metric->labels[i][0], value->str);
    }
    g_string_append_printf(out, "} %s\n", metric->value);

    if (metric->label_count > 0)
        g_assert(metric_label(metric, "no such", metric->labels[0][0]) == metric->labels[0][1]);
    int64_t thousandths = 0;
    g_assert(!metric_value(metric, 3, 1000, &thousandths) ||
             (thousandths >= 0 && thousandths <= 1000));
}

static GString *rewrite(Blob input)
{
    g_autofree char *text = text_of(input);
    GString *out = g_string_new(NULL);
    prometheus_read(text, write_metric, out);
    return out;
}

static bool take_metrics(Blob input)
{
    g_autoptr(GString) once = rewrite(input), twice = rewrite(blob_of_text(once->str));
    g_assert_cmpstr(once->str, ==, twice->str);
    return once->len > 0;
}

static void add_metrics(GPtrArray *seeds)
{
    g_autoptr(GString) crowded = g_string_new("up{");
    for (int i = 0; i <= METRIC_LABELS_MAX; i++)
        g_string_append_printf(crowded, "l%d=\"\",", i);
    add_texts(seeds, g_string_append(crowded, "} 1")->str, "up 1\r\n\tdown\tNaN\n",
              "# TYPE UTIL gauge\nUTIL{gpu=\"0\",UUID=\"GPU-1\", pod=\"\"} 0.97 1772323200000\n",
              "vllm:prompt_tokens_total{model_name=\"a\\\\b\\\"c\\nd}\",} 8.1e+06\n");
}

const Target prometheus_target = {"prometheus", take_metrics, add_metrics};
