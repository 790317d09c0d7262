#include "invoicing/documents/share.h"

int share_id_compare(const ShareId *left, const ShareId *right)
{
    int order = compare_int64(left->kind, right->kind);
    order = order ? order : strcmp(left->name, right->name);
    if (order || left->kind == SHARE_SESSION)
        return order;
    order = strcmp(left->labels, right->labels);
    order = order ? order : strcmp(left->event_source, right->event_source);
    return order ? order : strcmp(left->event_id, right->event_id);
}

guint share_id_hash(gconstpointer key)
{
    const ShareId *id = key;
    return (g_str_hash(id->name) * 31 + g_str_hash(id->event_id)) * 31 +
           (id->kind == SHARE_SESSION ? 0 : g_str_hash(id->labels));
}

gboolean share_id_equal(gconstpointer left, gconstpointer right)
{
    return share_id_compare(left, right) == 0;
}

ShareId share_id_keep(ShareId id, GStringChunk *strings)
{
    return (ShareId){id.kind, g_string_chunk_insert(strings, id.name),
                     g_string_chunk_insert_const(strings, id.event_source),
                     g_string_chunk_insert(strings, id.event_id),
                     g_string_chunk_insert_const(strings, id.labels)};
}
