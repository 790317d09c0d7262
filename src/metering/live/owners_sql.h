/* Who pays for whom: the current revisions of mappings and assignments. */
#pragma once

#include "platform/db/store.h"
#include "record/record.h"

/* An array of MappingRecord: an owner's in order of start, or with NULL everyone's in order of
 * owner, start and cluster. */
GArray *store_list_mappings(Store *store, const char *owner);

/* An array of text: the other names that were ever mapped to this one. */
GArray *store_list_owners_of(Store *store, const char *tenant);

/* An array of text: the first tenant of each split that this one was ever in. */
GArray *store_list_first_tenants(Store *store, const char *tenant);

/* This and store_put_assignment() keep the higher revision. */
void store_put_mapping(Store *store, const MappingRecord *mapping);

bool store_get_assignment(Store *store, const char *session, AssignmentRecord *assignment);
void store_put_assignment(Store *store, const AssignmentRecord *assignment);

/* These two drop whatever revision is stored. */
void store_drop_mapping(Store *store, const MappingRecord *mapping);
void store_drop_assignment(Store *store, const char *session);
