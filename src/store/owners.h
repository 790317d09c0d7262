/* Who pays for whom: the standing revisions of mappings and assignments, each a Record. */
#pragma once

#include "record/record.h"
#include "store/store.h"

/* An owner's in order of start, or with NULL everyone's in order of owner, start and cluster. */
GArray *store_list_mappings(Store *store, const char *owner);
void store_put_mapping(Store *store, const Record *mapping);

bool store_get_assignment(Store *store, const char *session, Record *assignment);
void store_put_assignment(Store *store, const Record *assignment);
