/* How its account's status reads to a tenant, in the inbox, in an email and in the portal's banner.
 *
 * The argument "lines" has the codes of the sentences, separated by spaces. An argument whose name
 * ends in _ms is an instant, which a sentence names without that ending. How to pay and whom to ask
 * are not stored, so an old message never gives a bank account that has since changed. */
#pragma once

#include "model/settings.h"
#include "model/tenant.h"

/* The codes of the titles start with this, apart from those of freezes. */
#define STATUS_NOTICE_PREFIX "notice.account_"

typedef struct {
    const Settings *settings;
    const char *tenant;
    const Phrase *catalogue;
    const Zone *zone;
} StatusReader;

const Language *status_message_language(const Settings *settings, const Tenant *tenant);

/* Such as "2026-03-04 18:10 (Asia/Shanghai)". It drops the seconds, so no deadline reads later. */
ShortText status_message_time(int64_t instant_ms, const Zone *zone);

/* Each returns lines of text, which the caller frees. The first says what happened and what to pay,
 * and the second how to pay and whom to ask. The third is both. */
char *status_message_facts(StatusReader reader, const char *arguments);
char *status_message_help(StatusReader reader, bool asks_payment);
char *status_message_text(StatusReader reader, const char *arguments);
