/* Loads what the detectors need of one tenant. All of it lasts for one transaction. */
#pragma once

#include "accounts/receivables/account_flow.h"
#include "detection/detectors/history.h"

typedef struct {
    Account account;
    GArray *rules, *bursts;
} TenantProfile;

TenantProfile tenant_profile_load(Context *context, const char *tenant);
void tenant_profile_clear(TenantProfile *profile);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(TenantProfile, tenant_profile_clear)

/* Returns a started history with no use yet. It borrows the profile. */
History history_of(const Context *context, const TenantProfile *profile, int64_t priced_at_ms);

/* Adds the stored use of a range. */
void history_read(Context *context, History *history, Range range);

/* Adds the events and samples of the whole UTC days in a range, each at its noon. It is quick. */
void history_read_whole_days(Context *context, History *history, Range range);

/* Keeps confirmed abuse out of the baselines, and what may be abuse out of the expectation. Takes
 * an array of Finding. */
void history_leave_out_abuse(Store *store, History *history, const GArray *findings);

/* Returns a finished series of the tokens that belong to no tenant. */
Series history_read_unattributed_tokens(Store *store);
