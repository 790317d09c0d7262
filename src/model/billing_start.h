/* The billing start: a tenant's usage before it is shown and feeds baselines, but is never billed.
 *
 * It is kept as text in one of three forms. "none" bills everything. A date such as 2026-03-01
 * means the tenant's own midnight. An RFC 3339 time in UTC is the same instant for every tenant. */
#pragma once

#include "base/written_time.h"
#include "model/tenant.h"

#define BILLING_START "billing_start" /* the name of the setting and of the column */
#define BILLING_START_NONE "none"

/* Takes none, a month, a date or a time, and gives the form that is kept. A time with no offset is
 * read in `zone`, unless it is midnight, which is how spreadsheets save a date. */
MUST_USE bool billing_start_parse(const char *text, DateOrder order, const Zone *zone,
                                  ShortText *start, GError **error);

/* The first instant that is billed, or 0 for none. A date in an invoiced month keeps the zone of
 * that invoice, so a later change of time zone does not move it. */
int64_t billing_start_ms(const char *start, const Calendar *calendar);
