#include "metering/live/owners_sql.h"

#include "platform/db/sql.h"

static const StoredField mapping_shape[] = {
    COLUMN(MappingRecord, owner),
    COLUMN_AS("from_ms", MappingRecord, span.from_ms),
    COLUMN(MappingRecord, cluster),
    COLUMN(MappingRecord, tenant),
    COLUMN(MappingRecord, revision),
    COLUMN(MappingRecord, split),
    {0},
};

static const StoredField assignment_shape[] = {
    COLUMN(AssignmentRecord, session),
    COLUMN_AS("tenant", AssignmentRecord, owner),
    COLUMN(AssignmentRecord, revision),
    {0},
};

#define IF_HIGHER " DO UPDATE SET ({columns}) = ({values}) WHERE old.revision < excluded.revision"

QUERY(select_owners, text_shape,
      "SELECT owner FROM mappings WHERE tenant = $1 AND owner <> $1"
      " UNION SELECT owner FROM split_payers WHERE tenant = $1 AND owner <> $1");
QUERY(select_any_split, integer_shape, "SELECT 1 FROM split_payers LIMIT 1");
QUERY(select_first_tenants, text_shape,
      "SELECT DISTINCT first_tenant FROM split_payers WHERE tenant = $1");
QUERY(insert_split_payer, NULL,
      "INSERT INTO split_payers (tenant, owner, first_tenant) VALUES ($1, $2, $3)"
      " ON CONFLICT (tenant, owner, first_tenant) DO NOTHING");
QUERY(select_mappings, mapping_shape,
      "SELECT {columns} FROM mappings ORDER BY owner, from_ms, cluster");
QUERY(select_mappings_of, mapping_shape,
      "SELECT {columns} FROM mappings WHERE owner = $1 ORDER BY from_ms, cluster");
QUERY(upsert_mapping, mapping_shape,
      "INSERT INTO mappings AS old ({columns}) VALUES ({values})"
      " ON CONFLICT (owner, from_ms, cluster)" IF_HIGHER);
QUERY(select_any_assignment, integer_shape, "SELECT 1 FROM assignments LIMIT 1");
QUERY(select_assignment, assignment_shape, "SELECT {columns} FROM assignments WHERE session = $1");
QUERY(upsert_assignment, assignment_shape,
      "INSERT INTO assignments AS old ({columns}) VALUES ({values})"
      " ON CONFLICT (session)" IF_HIGHER);
QUERY(delete_mapping, NULL,
      "DELETE FROM mappings WHERE owner = $1 AND from_ms = $2 AND cluster = $3");
QUERY(delete_assignment, NULL, "DELETE FROM assignments WHERE session = $1");

GArray *store_list_mappings(Store *store, const char *owner)
{
    return owner ? sql_list(store, &select_mappings_of, WITH(TEXT(owner)), sizeof(MappingRecord))
                 : sql_list(store, &select_mappings, WITH_NOTHING, sizeof(MappingRecord));
}

GArray *store_list_owners_of(Store *store, const char *tenant)
{
    return sql_list(store, &select_owners, WITH(TEXT(tenant)), sizeof(const char *));
}

void store_put_mapping(Store *store, const MappingRecord *mapping)
{
    sql_put(store, &upsert_mapping, mapping);
    for (const SplitPart *part = split_parts(mapping->split); part && part->tenant; part++) {
        sql_run(store, &insert_split_payer,
                WITH(TEXT(part->tenant), TEXT(mapping->owner), TEXT(mapping->tenant)));
        sql_mark_present(store, &select_any_split);
    }
}

GArray *store_list_first_tenants(Store *store, const char *tenant)
{
    return sql_has_any(store, &select_any_split)
               ? sql_list(store, &select_first_tenants, WITH(TEXT(tenant)), sizeof(const char *))
               : g_array_new(false, false, sizeof(const char *));
}

bool store_get_assignment(Store *store, const char *session, AssignmentRecord *assignment)
{
    return sql_has_any(store, &select_any_assignment) &&
           sql_get(store, &select_assignment, WITH(TEXT(session)), assignment);
}

void store_put_assignment(Store *store, const AssignmentRecord *assignment)
{
    sql_put(store, &upsert_assignment, assignment);
    sql_mark_present(store, &select_any_assignment);
}

void store_drop_mapping(Store *store, const MappingRecord *mapping)
{
    sql_run(store, &delete_mapping,
            WITH(TEXT(mapping->owner), INTEGER(mapping->span.from_ms), TEXT(mapping->cluster)));
}

void store_drop_assignment(Store *store, const char *session)
{
    sql_run(store, &delete_assignment, WITH(TEXT(session)));
}
