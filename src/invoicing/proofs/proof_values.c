#include "invoicing/proofs/proof_values.h"

#include "base/currency.h"
#include "model/name.h"
#include "record/record.h"

typedef enum {
    MEMBER_TEXT,
    MEMBER_METER,
    MEMBER_LINE_KEY, /* a Line's kind and meter */
    MEMBER_INTEGER,
    MEMBER_WIDE,
} MemberType;

typedef struct {
    const char *name; /* NULL ends a list of members */
    MemberType type;
    size_t offset;
    int64_t least, most;
} Member;

/* A correction's tax can be as large as its subtotal. */
#define TOTAL_MAX (4 * MONEY_MAX)

enum {
    TEXT_BYTES_MAX = 32768,
    WIDE_DIGITS_MAX = 33, /* so that sums of quantities fit */
};

// clang-format off
#define TEXT(Struct, member) {#member, MEMBER_TEXT, offsetof(Struct, member)}
#define METER(Struct) {"meter", MEMBER_METER, offsetof(Struct, meter)}
#define INTEGER(name, Struct, member, least, most) {name, MEMBER_INTEGER, offsetof(Struct, member), least, most}
#define INSTANT(name, Struct, member) INTEGER(name, Struct, member, 0, 2 * INSTANT_MAX_MS)
#define MONEY(Struct, member) INTEGER(#member, Struct, member, -TOTAL_MAX, TOTAL_MAX)

static const Member document_members[] = {
    TEXT(Document, number), TEXT(Document, kind), TEXT(Document, tenant),
    TEXT(Document, tenant_name), TEXT(Document, period), TEXT(Document, timezone),
    INSTANT("from_ms", Document, range.from_ms), INSTANT("to_ms", Document, range.to_ms),
    INSTANT("issued_ms", Document, made_ms), TEXT(Document, currency),
    INTEGER("tax_millionths", Document, tax_terms.millionths, 0, 1000000),
    INTEGER("includes_tax", Document, tax_terms.is_included, 0, 1),
    INSTANT("due_ms", Document, due_ms), TEXT(Document, details),
    MONEY(Document, subtotal), MONEY(Document, tax), MONEY(Document, total),
    TEXT(Document, corrects), TEXT(Document, causes), TEXT(Document, evidence), {0}};

static const Member line_members[] = {
    {"meter", MEMBER_LINE_KEY, 0}, TEXT(Line, sku), {"quantity", MEMBER_WIDE, offsetof(Line, quantity)},
    INTEGER("price_nanos", Line, price_nanos, PRICE_MISSING, PRICE_MAX_NANOS),
    MONEY(Line, amount), {0}};

static const Member price_members[] = {
    METER(Price), TEXT(Price, sku), TEXT(Price, tenant), INSTANT("from_ms", Price, from_ms),
    INTEGER("nanos", Price, nanos, 0, PRICE_MAX_NANOS), TEXT(Price, plan),
    INTEGER("class", Price, price_class, 0, CLASS_RESERVED), INTEGER("above", Price, above, 0, TIER_MAX),
    INTEGER("volume", Price, is_volume, 0, 1),
    INTEGER("minimum_seconds", Price, minimum_seconds, 0, ROUNDING_MAX_SECONDS),
    INTEGER("increment_seconds", Price, increment_seconds, 0, ROUNDING_MAX_SECONDS), {0}};

static const Member price_end_members[] = {INTEGER("until_ms", Price, until_ms, 1, 2 * INSTANT_MAX_MS), {0}};

static const Member contract_members[] = {
    TEXT(Contract, plan), INTEGER("discount_millionths", Contract, discount_millionths, 0, 1000000),
    INTEGER("commitment", Contract, commitment, 0, MONEY_MAX), {0}};

static const Member refund_members[] = {
    TEXT(Refund, session), INSTANT("from_ms", Refund, span.from_ms), INSTANT("to_ms", Refund, span.to_ms),
    INTEGER("millicards", Refund, milligpus, 0, LEASE_MILLIGPUS_MAX), {0}};

static const Member alias_members[] = {TEXT(Alias, model), TEXT(Alias, sku), {0}};

static const Member adjustment_members[] = {TEXT(Adjustment, reason), MONEY(Adjustment, amount), {0}};

static const Member use_members[] = {
    TEXT(Use, session), METER(Use), TEXT(Use, model), INSTANT("from_ms", Use, span.from_ms),
    INSTANT("to_ms", Use, span.to_ms), INTEGER("amount", Use, amount, 0, QUANTITY_STEPS_MAX),
    INSTANT("leased_from_ms", Use, leased_from_ms), {0}};
// clang-format on

json_t *proof_integer_to_json(Wide value)
{
    return json_string(decimal_format(value, 1, 0).text);
}

bool proof_integer_from_json(const json_t *json, int64_t least, int64_t most, int64_t *value)
{
    return json_is_string(json) &&
           g_ascii_string_to_signed(json_string_value(json), 10, least, most, value, NULL);
}

static json_t *member_json(const Member *member, const void *slot)
{
    switch (member->type) {
    case MEMBER_TEXT:
        return json_string(*(const char *const *)slot);
    case MEMBER_METER:
        return json_string((*(const Meter *const *)slot)->key);
    case MEMBER_LINE_KEY:
        return json_string(line_key(slot));
    case MEMBER_INTEGER:
        return proof_integer_to_json(*(const int64_t *)slot);
    case MEMBER_WIDE:
        return proof_integer_to_json(*(const Wide *)slot);
    }
    g_assert_not_reached();
}

static json_t *object_of(const void *value, const Member *members)
{
    json_t *object = json_object();
    for (const Member *member = members; member->name; member++)
        json_object_set_new(object, member->name,
                            member_json(member, (const char *)value + member->offset));
    return object;
}

static bool read_member(const json_t *json, const Member *member, void *slot)
{
    const char *text = json_string_value(json);
    if (!text || !long_name_check(text, TEXT_BYTES_MAX, NULL))
        return false;
    switch (member->type) {
    case MEMBER_TEXT:
        *(const char **)slot = text;
        return true;
    case MEMBER_METER:
        *(const Meter **)slot = meter_of_key(text);
        return *(const Meter **)slot != NULL;
    case MEMBER_LINE_KEY:
        return line_read_key(slot, text);
    case MEMBER_INTEGER:
        return proof_integer_from_json(json, member->least, member->most, slot);
    case MEMBER_WIDE:
        *(Wide *)slot = strlen(text) <= WIDE_DIGITS_MAX ? wide_parse(text) : 0;
        return text_equal(decimal_format(*(Wide *)slot, 1, 0).text, text);
    }
    g_assert_not_reached();
}

static bool read_object(const json_t *object, const Member *members, void *value)
{
    for (const Member *member = members; member->name; member++)
        if (!read_member(json_object_get(object, member->name), member,
                         (char *)value + member->offset))
            return false;
    return true;
}

json_t *proof_document_to_json(const Document *document, const GArray *lines)
{
    json_t *object = object_of(document, document_members), *list = json_array();
    for (guint i = 0; i < lines->len; i++)
        json_array_append_new(list, object_of(&g_array_index(lines, Line, i), line_members));
    json_object_set_new(object, "lines", list);
    return object;
}

bool proof_document_from_json(const json_t *json, Document *document, GArray *lines)
{
    const json_t *list = json_object_get(json, "lines");
    for (size_t i = 0; i < json_array_size(list); i++) {
        Line line = {0};
        if (!read_object(json_array_get(list, i), line_members, &line))
            return false;
        g_array_append_val(lines, line);
    }
    return read_object(json, document_members, document);
}

json_t *proof_price_to_json(const Price *price)
{
    json_t *object = object_of(price, price_members);
    if (price->until_ms)
        json_object_update_new(object, object_of(price, price_end_members));
    if (*price_labels(price))
        json_object_set_new(object, "labels", json_string(price->labels));
    return object;
}

bool proof_labels_from_json(const json_t *object, const char **labels)
{
    const json_t *json = json_object_get(object, "labels");
    *labels = json ? json_string_value(json) : "";
    return *labels && labels_are_valid(*labels);
}

bool proof_price_from_json(const json_t *json, int64_t version, Price *price)
{
    return read_object(json, price_members, price) &&
           proof_labels_from_json(json, &price->labels) &&
           (version >= PROOF_VERSION_WITH_LABELS || !*price->labels) &&
           (!json_object_get(json, price_end_members->name) ||
            (version >= PROOF_VERSION_WITH_ENDS && read_object(json, price_end_members, price)));
}

json_t *proof_contract_to_json(const Contract *contract)
{
    return object_of(contract, contract_members);
}

bool proof_contract_from_json(const json_t *json, Contract *contract)
{
    return read_object(json, contract_members, contract);
}

json_t *proof_refund_to_json(const Refund *refund)
{
    return object_of(refund, refund_members);
}

bool proof_refund_from_json(const json_t *json, Refund *refund)
{
    return read_object(json, refund_members, refund);
}

json_t *proof_alias_to_json(const Alias *alias)
{
    return object_of(alias, alias_members);
}

bool proof_alias_from_json(const json_t *json, Alias *alias)
{
    return read_object(json, alias_members, alias);
}

json_t *proof_adjustment_to_json(const Adjustment *adjustment)
{
    return object_of(adjustment, adjustment_members);
}

bool proof_adjustment_from_json(const json_t *json, Adjustment *adjustment)
{
    return read_object(json, adjustment_members, adjustment);
}

json_t *proof_part_to_json(const SplitPart *part)
{
    g_autofree char *percents = split_percents_up_to(part);
    return json_string(percents);
}

bool proof_part_from_json(const json_t *json, const SplitPart **part)
{
    const char *text = json_string_value(json);
    *part = text && long_name_check(text, LONG_NAME_BYTES_MAX, NULL) ? split_part_of_percents(text)
                                                                     : NULL;
    return !json || *part;
}

json_t *proof_use_to_json(const Use *use)
{
    json_t *object = object_of(use, use_members);
    if (!text_is_empty(use->labels))
        json_object_set_new(object, "labels", json_string(use->labels));
    if (!text_is_empty(use->api_key))
        json_object_set_new(object, "api_key", json_string(use->api_key));
    if (use->part)
        json_object_set_new(object, "shares", proof_part_to_json(use->part));
    return object;
}

bool proof_use_from_json(const json_t *json, Use *use)
{
    use->api_key = json_string_value(json_object_get(json, "api_key"));
    return read_object(json, use_members, use) && proof_labels_from_json(json, &use->labels) &&
           (!use->api_key || name_check(use->api_key, NULL)) &&
           proof_part_from_json(json_object_get(json, "shares"), &use->part) &&
           !use->meter->hourly && (use->meter->is_timed || !use->part) &&
           (use->meter != &meter_gpu_time || use->amount <= LEASE_MILLIGPUS_MAX) &&
           (use->meter->is_timed || use->span.to_ms == use->span.from_ms + 1);
}
