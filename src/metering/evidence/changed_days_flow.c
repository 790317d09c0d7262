#include "metering/evidence/changed_days_flow.h"

#include "base/interval_set.h"
#include "platform/kernel/change_flow.h"
#include "platform/kernel/changes_sql.h"
#include "platform/kernel/closed_months_sql.h"

/* A correction names this many sources of one transaction, and calls the rest "others". */
enum {
    SOURCES_MAX = 8
};

struct ChangedDays {
    Store *store;
    const char *cause;
    int64_t closed_until_ms;
    GArray *days;
    GHashTable *causes; /* arrays of Cause, by tenant */
    GStringChunk *strings;
};

ChangedDays *changed_days_new(Store *store, const char *cause)
{
    ChangedDays *changed = g_new(ChangedDays, 1);
    *changed = (ChangedDays){
        store,
        cause,
        store_closed_until_ms(store),
        interval_set_new(),
        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_array_unref),
        g_string_chunk_new(256)};
    return changed;
}

void changed_days_free(ChangedDays *changed)
{
    g_array_unref(changed->days);
    g_hash_table_unref(changed->causes);
    g_string_chunk_free(changed->strings);
    g_free(changed);
}

static Cause *cause_for(ChangedDays *changed, const char *tenant, const char *source)
{
    char *kept = g_string_chunk_insert_const(changed->strings, tenant);
    if (!g_hash_table_contains(changed->causes, kept))
        g_hash_table_insert(changed->causes, kept, g_array_new(false, false, sizeof(Cause)));
    GArray *causes = g_hash_table_lookup(changed->causes, kept);
    guint i = 0;
    while (i < MIN(causes->len, SOURCES_MAX) &&
           !text_equal(g_array_index(causes, Cause, i).source, source))
        i++;
    if (i == causes->len) {
        source = i < SOURCES_MAX ? g_string_chunk_insert(changed->strings, source) : "";
        g_array_append_vals(causes, &(Cause){kept, changed->cause, source, NO_TIME}, 1);
    }
    return &g_array_index(causes, Cause, i);
}

void changed_days_add(ChangedDays *changed, const char *tenant, const Record *record)
{
    Range span = record_covers(record);
    interval_set_add(changed->days, range_days_around(span));
    if (span.from_ms >= changed->closed_until_ms)
        return;
    bool has_source = record->type == RECORD_REQUEST || record->type == RECORD_QUANTITY;
    g_autofree char *source = has_source ? g_strconcat("events of ", event_source(record), NULL)
                                         : g_strconcat("session ", record->session, NULL);
    Cause *cause = cause_for(changed, tenant, source);
    cause->span = range_hull(cause->span, span);
}

void changed_days_commit(ChangedDays *changed)
{
    interval_set_normalize(changed->days);
    for (guint i = 0; i < changed->days->len; i++)
        store_mark_changed(changed->store, g_array_index(changed->days, Range, i));
    GHashTableIter next;
    g_hash_table_iter_init(&next, changed->causes);
    for (GArray *causes; g_hash_table_iter_next(&next, NULL, (gpointer *)&causes);)
        for (guint i = 0; i < causes->len; i++)
            store_add_cause(changed->store, &g_array_index(causes, Cause, i));
}

void changed_days_add_terms(Context *context, const Cause *cause)
{
    Store *store = context->store;
    change_reach(context, cause->span);
    if (change_must_wait(context))
        return;
    store_mark_changed(store, range_overlap(cause->span, (Range){0, store_closed_until_ms(store)}));
    Cause stated = *cause;
    stated.change_id = context->change ? context->change->id : cause->change_id;
    store_add_cause(store, &stated);
}

void changed_days_add_change(Context *context, const Change *change, const char *outcome)
{
    const char *cause = text_equal(change->kind, CHANGE_PRICES)      ? CAUSE_PRICE
                        : text_equal(change->kind, CHANGE_CONTRACTS) ? CAUSE_CONTRACT
                        : text_equal(change->kind, CHANGE_ALIASES)   ? CAUSE_ALIAS
                                                                     : CAUSE_BILLING_START;
    g_autofree char *source =
        g_strdup_printf("change %s %s", decimal_format(change->id, 1, 0).text, outcome);
    g_autoptr(GArray) tenants = store_list_tenants_of_terms(context->store, change->id);
    for (guint i = 0; i < tenants->len; i++)
        changed_days_add_terms(context, &(Cause){g_array_index(tenants, const char *, i), cause,
                                                 source, change->span, change->id});
}
