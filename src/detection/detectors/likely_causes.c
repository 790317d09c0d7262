#include "detection/detectors/likely_causes.h"

#include "detection/detectors/detectors.h"

enum {
    NAMES_MAX = 5
};

/* Lists the largest names, and counts the rest: "a, b, c, d, e (+2)". */
static char *shares_list(const Shares *shares)
{
    g_autoptr(GList) all = shares_largest_first(shares);
    GString *text = g_string_new(NULL);
    int count = 0;
    for (const GList *item = all; item && count < NAMES_MAX; item = item->next)
        g_string_append_printf(text, "%s%s", count++ ? ", " : "", ((Share *)item->data)->name);
    if (g_hash_table_size(shares->by_name) > NAMES_MAX)
        g_string_append_printf(text, " (+%u)", g_hash_table_size(shares->by_name) - NAMES_MAX);
    return g_string_free(text, false);
}

UseBreakdown use_breakdown_new(void)
{
    return (UseBreakdown){shares_new(), shares_new(), shares_new(), shares_new(), shares_new()};
}

void use_breakdown_clear(UseBreakdown *use)
{
    Shares *all[] = {&use->sessions, &use->nodes, &use->gpu_models, &use->keys, &use->models};
    for (size_t i = 0; i < G_N_ELEMENTS(all); i++)
        shares_clear(all[i]);
}

const Shares *use_breakdown_models(const UseBreakdown *use)
{
    return use->models.total ? &use->models : &use->gpu_models;
}

bool likely_causes_may_be_leak(const Finding *finding)
{
    return detector_of(finding)->may_be_leaked_key && text_equal(finding->cause, LIKELY_REAL_WORK);
}

/* Nothing is new to a tenant that has no earlier use. */
static bool is_new(const char *name, const Shares *earlier)
{
    return name && earlier->total > 0 && !g_hash_table_contains(earlier->by_name, name);
}

/* NULL if nothing points to a leaked key. */
static const char *leak_clue(const UseBreakdown *use, const UseBreakdown *earlier)
{
    const char *key = shares_dominant(&use->keys);
    if (is_new(key, &earlier->keys))
        return "new_key";
    if (is_new(shares_dominant(use_breakdown_models(use)), &earlier->models))
        return "new_sku";
    return key && g_hash_table_size(earlier->keys.by_name) > 1 ? "one_key" : NULL;
}

char *likely_causes_explain(Finding *finding, const UseBreakdown *use, const UseBreakdown *earlier)
{
    const char *clue = likely_causes_may_be_leak(finding) ? leak_clue(use, earlier) : NULL;
    if (clue)
        finding->cause = LIKELY_LEAKED_KEY;
    else
        clue = text_equal(finding->cause, LIKELY_UNKNOWN) ? "" : finding->cause;
    g_autofree char *sessions = shares_list(&use->sessions), *nodes = shares_list(&use->nodes),
                    *keys = shares_list(&use->keys), *skus = shares_list(use_breakdown_models(use));
    return words_arguments("sessions", sessions, "nodes", nodes, "keys", keys, "skus", skus, "clue",
                           clue);
}

char *likely_causes_replace(Finding *finding, const char *cause)
{
    json_auto_t *details = json_loads(finding->details, 0, NULL);
    finding->cause = cause;
    return words_arguments("sessions", words_argument(details, "sessions"), "nodes",
                           words_argument(details, "nodes"), "keys",
                           words_argument(details, "keys"), "skus", words_argument(details, "skus"),
                           "clue", cause);
}

bool likely_causes_may_be_doubled(const Signal *signal)
{
    const Finding *finding = &signal->finding;
    return (finding->severity == SEVERITY_HIGH || finding->response == RESPONSE_ASK) &&
           !signal->rule && (!signal->joins || signal->is_renewed);
}

Wide likely_causes_tokens(const Signal *signal)
{
    return signal->finding.measure == MEASURE_TOKENS ? signal->value : signal->tokens;
}

void likely_causes_lower_if_doubled(Signal *signal, DoublingEvidence evidence)
{
    Finding *finding = &signal->finding;
    Wide tokens = likely_causes_tokens(signal);
    bool is_tokens = tokens > 0;
    Wide unseen_time = evidence.unseen_milligpus * (signal->window.to_ms - signal->window.from_ms);
    bool is_doubled =
        is_tokens ? 3 * evidence.event_tokens < 2 * tokens : 4 * unseen_time > evidence.gpu_time;
    if (!likely_causes_may_be_doubled(signal) || !is_doubled)
        return;
    finding->cause = LIKELY_DOUBLE_COUNTING;
    finding->spared = "";
    finding->severity = SEVERITY_MEDIUM;
    /* A recount repairs a wrong sum of tokens, but only a person can correct a lease. */
    finding->response = is_tokens ? RESPONSE_CORRECT : RESPONSE_BLOCK;
}
