#include "platform/kernel/audit_subjects.h"

#include "base/text.h"
#include "model/finding.h"
#include "model/wallet_transaction.h"
#include "model/words.h"

enum {
    CHANGED = SUBJECT_CHANGED,
    RELIED_ON = SUBJECT_RELIED_ON,
    EDITED = CHANGED | RELIED_ON,
    REPLACED = SUBJECT_REPLACED,
    CREATED = SUBJECT_CREATED,
};

typedef struct {
    const char *code;
    unsigned uses;
    const char *subject; /* a noun, then the names of the arguments that identify one */
    const char
        *only_if; /* an argument's name, then the values for which the row applies; or NULL */
} SubjectRow;

#define PRICE "price meter sku tenant plan class"

static const SubjectRow rows[] = {
    {"finding.closed", EDITED, "finding id", "after confirmed dismissed planned"},
    {"finding.reopened", EDITED, "finding id"},
    {"finding.raised", CHANGED, "finding id"}, /* for closing all that match a filter */
    {"finding.escalated", CHANGED, "finding id"},
    {"question.answered", EDITED, "finding id"},
    {"tenant.frozen", CHANGED, "freeze tenant"},
    {"tenant.unfrozen", EDITED, "freeze tenant"},
    {"api_key.frozen", CHANGED, "key api_key tenant"},
    {"api_key.frozen", CHANGED, "freeze tenant", "cause leak"},
    {"api_key.unfrozen", EDITED, "key api_key tenant"},
    {"budget.set", EDITED, "budget tenant label window"},
    {"budget.removed", EDITED, "budget tenant label window"},
    {"gap.resolved", EDITED, "gap id"},
    {"burst.added", EDITED, "burst tenant from"},
    {"burst.removed", EDITED, "burst tenant from"},
    {"rule.changed", EDITED, "rule tenant rule"},
    {"rule.removed", EDITED, "rule tenant rule"},
    /* A tenant's daily limit is both a rule and a field. */
    {"rule.changed", EDITED, "field tenant rule", "rule " RULE_DAILY_LIMIT},
    {"rule.removed", EDITED, "field tenant rule", "rule " RULE_DAILY_LIMIT},
    {"tenant.changed", EDITED, "field tenant field"},
    {"setting.changed", EDITED, "setting setting"},

    {"price.added", EDITED, PRICE},
    {"price.added_until", EDITED, PRICE},
    {"price.ended", EDITED, PRICE},
    {"contract.added", EDITED, "contract tenant"},
    {"cost.added", EDITED, "cost sku"},
    {"alias.changed", EDITED, "alias model"},
    /* An undo does not name the rows that it takes back, so it outdates their whole table. */
    {"terms.undone", CHANGED, "prices", "table prices"},
    {"terms.undone", CHANGED, "contracts", "table contracts"},
    {"terms.undone", CHANGED, "aliases", "table aliases"},
    {"terms.undone", CHANGED, "billing_starts", "table billing_starts"},
    {"setting.changed", RELIED_ON, "billing_starts", "setting billing_start"},
    {"tenant.changed", RELIED_ON, "billing_starts", "field billing_start"},
    {"price.added", RELIED_ON, "prices"},
    {"price.added_until", RELIED_ON, "prices"},
    {"price.ended", RELIED_ON, "prices"},
    {"contract.added", RELIED_ON, "contracts"},
    {"alias.changed", RELIED_ON, "aliases"},
    {"change.approved", EDITED, "change id"},
    {"change.undone", EDITED, "change id"},

    {"owner.mapped", EDITED, "owner owner cluster"},
    {"session.assigned", EDITED, "payer session"},
    {"session.classified", EDITED, "class session"},
    {"hook.added", EDITED, "hook hook"},
    {"hook.removed", EDITED, "hook hook"},
    {"node.added", CHANGED, "node node"},
    {"node.retired", EDITED, "node node"},

    {"money.moved", EDITED, "wallet tenant",
     "kind " TRANSACTION_TOP_UP " " TRANSACTION_GRANT " " TRANSACTION_REFUND},
    {"money.moved", EDITED, "document document", "kind " TRANSACTION_PAYMENT},
    {"money.moved", CHANGED, "document document", "kind " TRANSACTION_DRAW},
    {"document.voided", EDITED, "document number"},
    {"document.voided", EDITED, "month tenant period"},
    {"document.issued", CHANGED, "month tenant period"},
    {"document.approved", EDITED, "month tenant period"},
    {"adjustment.added", EDITED, "month tenant period"},

    {"tenant.created", CREATED, "tenant tenant"},
    {"tenant.changed", REPLACED, "tenant tenant"},
    {"rule.changed", REPLACED, "rule rule", "replaces yes"},
    {"burst.added", REPLACED, "burst from", "replaces yes"},
    {"alias.changed", REPLACED, "alias model", "before"},
    {"owner.mapped", REPLACED, "owner owner", "before"},
    {"hook.added", REPLACED, "hook hook", "before"},
};

bool audit_code_has_subjects(const char *code)
{
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++)
        if (text_equal(rows[i].code, code))
            return true;
    return false;
}

static bool applies(const SubjectRow *row, const json_t *arguments)
{
    if (!row->only_if)
        return true;
    g_auto(GStrv) words = g_strsplit(row->only_if, " ", -1);
    const char *value = words_argument(arguments, words[0]);
    return words[1] ? g_strv_contains((const char *const *)words + 1, value) : *value != '\0';
}

/* No name has a line break in it. */
static char *spell_subject(const SubjectRow *row, const json_t *arguments)
{
    g_auto(GStrv) words = g_strsplit(row->subject, " ", -1);
    GString *subject = g_string_new(words[0]);
    for (char **name = words + 1; *name; name++)
        g_string_append_printf(subject, "\n%s", words_argument(arguments, *name));
    return g_string_free(subject, false);
}

GPtrArray *audit_subjects(const char *code, const json_t *arguments, SubjectUse use)
{
    GPtrArray *subjects = g_ptr_array_new_with_free_func(g_free);
    for (const SubjectRow *row = rows; row < rows + G_N_ELEMENTS(rows); row++)
        if (row->uses & use && text_equal(row->code, code) && applies(row, arguments))
            g_ptr_array_add(subjects, spell_subject(row, arguments));
    return subjects;
}

char *audit_subject_name(const char *subject)
{
    g_auto(GStrv) parts = g_strsplit(subject, "\n", -1);
    return g_strdup(parts[1] ? parts[1] : parts[0]);
}
