#include "accounts/receivables/session_terms_flow.h"

#include "accounts/pricing/prices_sql.h"
#include "base/interval_set.h"
#include "metering/ingest/session_class_sql.h"
#include "metering/live/leases_sql.h"

/* After this many sessions, reading all classes at once is quicker than a query for each. */
enum {
    SINGLE_LOOKUPS_MAX = 50000
};

struct SessionTerms {
    Store *store;
    int64_t last_epoch;
    GHashTable *refunds;
    GString *last_session; /* a session's uses come together */
    PriceClass last_class;
    int lookups;
    GHashTable *classes; /* by session, or NULL */
    GStringChunk *sessions;
    char *labelled_session, *labels; /* the last that was asked for */
};

SessionTerms *session_terms_new(Store *store, Range range, int64_t last_epoch)
{
    SessionTerms *terms = g_new(SessionTerms, 1);
    *terms = (SessionTerms){store, last_epoch, refunds_new(), g_string_new(NULL)};
    g_autoptr(GArray) refunds = store_list_refunds(store, range, last_epoch);
    for (guint i = 0; i < refunds->len; i++)
        refunds_add(terms->refunds, &g_array_index(refunds, Refund, i));
    return terms;
}

void session_terms_free(SessionTerms *terms)
{
    g_hash_table_unref(terms->refunds);
    g_string_free(terms->last_session, true);
    g_free(terms->labelled_session);
    g_free(terms->labels);
    g_clear_pointer(&terms->classes, g_hash_table_unref);
    g_clear_pointer(&terms->sessions, g_string_chunk_free);
    g_free(terms);
}

static void keep_class(const char *session, PriceClass price_class, void *data)
{
    const SessionTerms *terms = data;
    g_hash_table_insert(terms->classes, g_string_chunk_insert(terms->sessions, session),
                        GINT_TO_POINTER(price_class));
}

static PriceClass find_class(void *data, const char *session)
{
    SessionTerms *terms = data;
    if (terms->lookups == SINGLE_LOOKUPS_MAX && !terms->classes) {
        terms->classes = g_hash_table_new(g_str_hash, g_str_equal);
        terms->sessions = g_string_chunk_new(65536);
        store_visit_classes(terms->store, terms->last_epoch, keep_class, terms);
    }
    if (terms->classes)
        return (PriceClass)GPOINTER_TO_INT(g_hash_table_lookup(terms->classes, session));
    if (!text_equal(terms->last_session->str, session)) {
        terms->lookups++;
        g_string_assign(terms->last_session, session);
        store_get_class(terms->store, session, terms->last_epoch, &terms->last_class);
    }
    return terms->last_class;
}

/* Only the live usage asks, since every use of a recount has its labels. */
static const char *find_labels(void *data, const char *session)
{
    SessionTerms *terms = data;
    if (g_strcmp0(terms->labelled_session, session) != 0) {
        g_free(terms->labelled_session);
        g_free(terms->labels);
        terms->labelled_session = g_strdup(session);
        terms->labels = g_strdup(store_get_lease_labels(terms->store, session));
    }
    return terms->labels;
}

SessionSource session_terms_source(SessionTerms *terms)
{
    return (SessionSource){find_class, terms, terms->refunds, find_labels};
}

static bool shares_gpus(const Refund *left, const Refund *right)
{
    return text_equal(left->node, right->node) &&
           (!*left->device || !*right->device || text_equal(left->device, right->device));
}

void session_terms_add_refund(Store *store, Refund refund)
{
    g_autoptr(GArray) earlier = store_list_refunds_of(store, refund.session);
    for (guint i = earlier->len; i-- > 0;)
        if (!shares_gpus(&g_array_index(earlier, Refund, i), &refund))
            g_array_remove_index_fast(earlier, i);
    for (Range rest = refund.span; !range_is_empty(rest);) {
        Refund piece = refund;
        piece.span = rest;
        piece.milligpus -= refunds_at(earlier, &piece.span);
        if (piece.milligpus > 0)
            store_add_refund(store, &piece);
        rest.from_ms = piece.span.to_ms;
    }
}
