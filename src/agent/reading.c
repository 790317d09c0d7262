#include "agent/reading.h"

#include "model/name.h"

/* More than a card's memory has room for. It bounds the records of one reading. */
enum {
    PROCESSES_MAX = 1000
};

static void card_free(gpointer data)
{
    Card *card = data;
    g_ptr_array_unref(card->names);
    g_array_unref(card->processes);
    g_array_unref(card->mentions);
    g_array_unref(card->holders);
    g_free(card);
}

Reading *reading_new(void)
{
    Reading *reading = g_new(Reading, 1);
    *reading = (Reading){.cards = g_ptr_array_new_with_free_func(card_free),
                         .faults = g_array_new(false, false, sizeof(Record)),
                         .counts = g_array_new(false, false, sizeof(Record)),
                         .troubles = g_ptr_array_new_with_free_func(g_free),
                         .strings = g_string_chunk_new(1024)};
    return reading;
}

void reading_free(Reading *reading)
{
    g_ptr_array_unref(reading->cards);
    g_array_unref(reading->faults);
    g_array_unref(reading->counts);
    g_ptr_array_unref(reading->troubles);
    g_string_chunk_free(reading->strings);
    g_free(reading);
}

const char *reading_keep(Reading *reading, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    if (name_check(text, NULL))
        return g_string_chunk_insert(reading->strings, text);
    /* The digest keeps apart what the excerpt would not. */
    g_autofree char *safe = g_strdup_printf("%s~%08x", text_excerpt(text).text, g_str_hash(text));
    return g_string_chunk_insert(reading->strings, safe);
}

static const char *keep(Reading *reading, const char *text)
{
    return text_is_empty(text) ? "" : reading_keep(reading, "%s", text);
}

Card *reading_add_card(Reading *reading, const char *device, const char *model)
{
    g_assert(*device);
    Card *card = g_new(Card, 1);
    *card = (Card){keep(reading, device),
                   *model ? keep(reading, model) : UNTYPED_SKU,
                   .names = g_ptr_array_new(),
                   .minor = UNKNOWN,
                   .memory_mib = UNKNOWN,
                   .busy_millicards = UNKNOWN,
                   .sm_active_millicards = UNKNOWN,
                   .processes = g_array_new(false, false, sizeof(Process)),
                   .mentions = g_array_new(false, false, sizeof(Mention)),
                   .holders = g_array_new(false, false, sizeof(Holder))};
    card->whole = card->device;
    g_ptr_array_add(reading->cards, card);
    return card;
}

Card *reading_find_card(const Reading *reading, const char *name)
{
    for (guint i = 0; i < reading->cards->len; i++) {
        Card *card = reading->cards->pdata[i];
        if (text_equal(card->device, name) ||
            g_ptr_array_find_with_equal_func(card->names, name, g_str_equal, NULL))
            return card;
    }
    return NULL;
}

void reading_add_fault(Reading *reading, const char *device, FaultKind kind, int64_t xid)
{
    Record fault = record_blank(RECORD_FAULT);
    fault.device = keep(reading, device);
    fault.fault = kind;
    fault.xid = xid;
    for (guint i = 0; i < reading->faults->len; i++)
        if (record_equal(&g_array_index(reading->faults, Record, i), &fault))
            return;
    g_array_append_val(reading->faults, fault);
}

void reading_add_trouble(Reading *reading, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *trouble = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    if (g_ptr_array_find_with_equal_func(reading->troubles, trouble, g_str_equal, NULL))
        g_free(trouble);
    else
        g_ptr_array_add(reading->troubles, trouble);
}

void card_add_process(Card *card, Process process)
{
    for (guint i = 0; i < card->processes->len; i++)
        if (g_array_index(card->processes, Process, i).pid == process.pid)
            return;
    if (card->processes->len < PROCESSES_MAX)
        g_array_append_val(card->processes, process);
}

void card_add_mention(Reading *reading, Card *card, Mention mention)
{
    if (text_is_empty(mention.job) &&
        (text_is_empty(mention.pod) || text_is_empty(mention.pod_namespace)))
        return;
    for (guint i = 0; i < card->mentions->len; i++) {
        const Mention *known = &g_array_index(card->mentions, Mention, i);
        if (text_equal(known->pod_namespace, mention.pod_namespace) &&
            text_equal(known->pod, mention.pod) && text_equal(known->job, mention.job))
            return;
    }
    Mention kept = {keep(reading, mention.pod_namespace), keep(reading, mention.pod),
                    keep(reading, mention.job)};
    if (card->mentions->len < PROCESSES_MAX)
        g_array_append_val(card->mentions, kept);
}

Holder *card_holder(Reading *reading, Card *card, Party party)
{
    const char *session = keep(reading, party.session);
    for (guint i = 0; i < card->holders->len; i++) {
        Holder *holder = &g_array_index(card->holders, Holder, i);
        if (text_equal(holder->party.session, session) && !holder_has_ended(holder))
            return holder;
    }
    Holder holder = {{keep(reading, party.owner), session, keep(reading, party.cluster),
                      keep(reading, party.job), keep(reading, party.lease),
                      keep(reading, party.why)}};
    g_array_append_val(card->holders, holder);
    return &g_array_index(card->holders, Holder, card->holders->len - 1);
}

static void fill_in(int64_t *value, int64_t other)
{
    *value = *value == UNKNOWN ? other : *value;
}

static void merge_card(Reading *reading, Card *card, const Card *other)
{
    fill_in(&card->minor, other->minor);
    fill_in(&card->memory_mib, other->memory_mib);
    fill_in(&card->busy_millicards, other->busy_millicards);
    fill_in(&card->sm_active_millicards, other->sm_active_millicards);
    card->lists_processes |= other->lists_processes;
    for (guint i = 0; i < other->names->len; i++)
        g_ptr_array_add(card->names, (char *)keep(reading, other->names->pdata[i]));
    for (guint i = 0; i < other->processes->len; i++)
        card_add_process(card, g_array_index(other->processes, Process, i));
    for (guint i = 0; i < other->mentions->len; i++)
        card_add_mention(reading, card, g_array_index(other->mentions, Mention, i));
}

/* Two sources can cut one card up differently, and no part of it may be billed twice. */
static bool has_part_of(const Reading *reading, guint card_count, const char *whole)
{
    for (guint i = 0; i < card_count; i++)
        if (text_equal(((Card *)reading->cards->pdata[i])->whole, whole))
            return true;
    return false;
}

void reading_merge(Reading *reading, const Reading *other)
{
    reading->lacks_cards |= other->lacks_cards;
    for (guint known_count = reading->cards->len, i = 0; i < other->cards->len; i++) {
        const Card *given = other->cards->pdata[i];
        Card *card = reading_find_card(reading, given->device);
        if (!card && !has_part_of(reading, known_count, given->whole)) {
            card = reading_add_card(reading, given->device, given->model);
            card->whole = keep(reading, given->whole);
        }
        if (card)
            merge_card(reading, card, given);
    }
    for (guint i = 0; i < other->faults->len; i++) {
        const Record *fault = &g_array_index(other->faults, Record, i);
        reading_add_fault(reading, fault->device, (FaultKind)fault->fault, fault->xid);
    }
    for (guint i = 0; i < other->troubles->len; i++)
        reading_add_trouble(reading, "%s", (char *)other->troubles->pdata[i]);
}
