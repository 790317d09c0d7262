#include "flow/session_terms.h"

#include "base/cover.h"
#include "flow/changes.h"
#include "flow/journal.h"
#include "model/document.h"
#include "store/holds.h"
#include "store/leases.h"
#include "store/prices.h"

/* From this many on, one reading of all classes is quicker than asking for each. */
enum {
    SINGLE_LOOKUPS_MAX = 50000
};

struct SessionTerms {
    Store *store;
    int64_t last_round;
    GHashTable *refunds;
    GString *last_session; /* a session's uses come together */
    PriceClass last_class;
    int lookups;
    GHashTable *classes; /* by session, or NULL */
    GStringChunk *sessions;
};

SessionTerms *session_terms_new(Store *store, Range range, int64_t last_round)
{
    SessionTerms *terms = g_new(SessionTerms, 1);
    *terms = (SessionTerms){store, last_round, refunds_new(), g_string_new(NULL)};
    g_autoptr(GArray) refunds = store_list_refunds(store, range, last_round);
    for (guint i = 0; i < refunds->len; i++)
        refunds_add(terms->refunds, &g_array_index(refunds, Refund, i));
    return terms;
}

void session_terms_free(SessionTerms *terms)
{
    g_hash_table_unref(terms->refunds);
    g_string_free(terms->last_session, true);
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
        store_visit_classes(terms->store, terms->last_round, keep_class, terms);
    }
    if (terms->classes)
        return (PriceClass)GPOINTER_TO_INT(g_hash_table_lookup(terms->classes, session));
    if (!text_equal(terms->last_session->str, session)) {
        terms->lookups++;
        g_string_assign(terms->last_session, session);
        store_get_class(terms->store, session, terms->last_round, &terms->last_class);
    }
    return terms->last_class;
}

SessionSource session_terms_source(SessionTerms *terms)
{
    return (SessionSource){find_class, terms, terms->refunds};
}

static void note_cause(Store *store, const char *tenant, const char *session, Range span)
{
    g_autofree char *source = g_strconcat("session ", session, NULL);
    changes_note_terms(store, &(Cause){tenant, CAUSE_CLASS, source, span});
}

bool session_put_class(Context *context, const char *session, PriceClass price_class)
{
    Store *store = context->store;
    PriceClass before;
    store_get_class(store, session, ROUND_LATEST, &before);
    if (before == price_class)
        return false;
    store_put_class(store, session, price_class);
    audit(context, "session.classified", "session", session, "before", class_name(before), "after",
          class_name(price_class));
    g_autoptr(GArray) charges = store_list_charges(store, session);
    for (guint i = 0; i < charges->len; i++)
        note_cause(store, g_array_index(charges, Record, i).owner, session,
                   g_array_index(charges, Record, i).span);
    g_autoptr(GArray) holds = store_list_holds_by(store, HOLDS_BY_SESSION, session);
    for (guint i = 0; i < holds->len; i++)
        note_cause(store, g_array_index(holds, Hold, i).verdict.tenant, session,
                   g_array_index(holds, Hold, i).seen.span);
    return true;
}

typedef struct {
    Context *context;
    const char *session;
    PriceClass price_class;
} Classing;

static bool store_class(void *data, GError **error)
{
    const Classing *classing = data;
    Store *store = classing->context->store;
    store_lock(store, "leases");
    g_autoptr(GArray) holds = store_list_holds_by(store, HOLDS_BY_SESSION, classing->session);
    const char *lease = holds->len > 0 ? g_array_index(holds, Hold, 0).verdict.lease : "";
    if (*lease && !text_equal(lease, classing->session))
        return fail(error, ERROR_CONFLICT,
                    "\"%s\" belongs to the lease \"%s\"; classify that instead", classing->session,
                    lease);
    Record known;
    if (holds->len == 0 && !store_get_lease(store, classing->session, &known))
        return fail(error, ERROR_NOT_FOUND,
                    "there is no session \"%s\"; `usage --window session` lists them",
                    classing->session);
    session_put_class(classing->context, classing->session, classing->price_class);
    return true;
}

bool session_classify(Context *context, const char *session, PriceClass price_class, GError **error)
{
    return store_write(context->store, store_class, &(Classing){context, session, price_class},
                       error);
}

static bool shares_cards(const Refund *left, const Refund *right)
{
    return text_equal(left->node, right->node) &&
           (!*left->device || !*right->device || text_equal(left->device, right->device));
}

void session_refund(Store *store, Refund refund)
{
    g_autoptr(GArray) earlier = store_list_refunds_of(store, refund.session);
    for (guint i = earlier->len; i-- > 0;)
        if (!shares_cards(&g_array_index(earlier, Refund, i), &refund))
            g_array_remove_index_fast(earlier, i);
    for (Range rest = refund.span; !range_is_empty(rest);) {
        Refund piece = refund;
        piece.span = rest;
        piece.millicards -= refunds_at(earlier, &piece.span);
        if (piece.millicards > 0)
            store_add_refund(store, &piece);
        rest.from_ms = piece.span.to_ms;
    }
}
