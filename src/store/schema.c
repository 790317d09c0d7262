#include "store/schema.h"

/* docs/store.md says what each table is for. A released step is never edited: add another. */
static const char *const steps[] = {
    "CREATE TABLE settings (name {text} PRIMARY KEY, value {text}) {keyed_table};"
    "CREATE TABLE marks (name {text} PRIMARY KEY, value {integer}) {keyed_table};"
    "CREATE TABLE tasks (name {text} PRIMARY KEY, due_ms {integer}) {keyed_table};"

    "CREATE TABLE tenants (id {text} PRIMARY KEY, name {text}, email {text}, phone {text},"
    " timezone {text}, timezone_revision {integer}, tax_millionths {integer},"
    " daily_card_hours {integer}) {keyed_table};"
    "CREATE TABLE prices (position {integer} PRIMARY KEY, meter {text}, sku {text}, tenant {text},"
    " from_ms {integer}, nanos {integer}) {keyed_table};"
    "CREATE INDEX prices_by_tenant ON prices (tenant, meter, from_ms);"

    "CREATE TABLE signing_keys (node {text}, key_id {integer}, public_key {blob},"
    " added_ms {integer}, PRIMARY KEY (node, key_id)) {keyed_table};"
    "CREATE TABLE access_tokens (digest {blob} PRIMARY KEY, id {text} UNIQUE, role {text},"
    " tenant {text}, created_ms {integer}) {keyed_table};"

    "CREATE TABLE evidence (key_id {integer}, run {integer}, sequence {integer},"
    " arrived_ms {integer}, batch {blob}, PRIMARY KEY (key_id, run, sequence)) {table};"
    "CREATE TABLE evidence_parts (tenant {text}, kind {integer}, to_ms {integer},"
    " from_ms {integer}, key_id {integer}, run {integer}, sequence {integer},"
    " PRIMARY KEY (tenant, kind, to_ms, key_id, run, sequence)) {keyed_table};"
    "CREATE TABLE intake_counts (outcome {text}, node {text}, count {integer}, last_ms {integer},"
    " audited_ms {integer}, PRIMARY KEY (node, outcome)) {keyed_table};"
    "CREATE TABLE request_keys (source {text}, id {text}, content {integer}, time_ms {integer},"
    " PRIMARY KEY (source, id)) {keyed_table};"

    "CREATE TABLE leases (id {text} PRIMARY KEY, tenant {text}, sku {text}, millicards {integer},"
    " from_ms {integer}, to_ms {integer}, revision {integer}) {keyed_table};"
    "CREATE INDEX leases_by_tenant ON leases (tenant, to_ms, from_ms);"
    "CREATE TABLE usage_windows (width_ms {integer}, tenant {text}, start_ms {integer},"
    " meter {text}, sku {text}, quantity {integer},"
    " PRIMARY KEY (width_ms, tenant, start_ms, meter, sku)) {keyed_table};"
    "CREATE TABLE usage_sessions (tenant {text}, day_ms {integer}, session {text}, meter {text},"
    " sku {text}, from_ms {integer}, to_ms {integer}, quantity {integer},"
    " PRIMARY KEY (tenant, day_ms, session, meter, sku)) {keyed_table};"

    "CREATE TABLE documents (tenant {text}, period {text}, revision {integer}, kind {text},"
    " number {text}, from_ms {integer}, to_ms {integer}, timezone {text}, tenant_name {text},"
    " currency {text}, tax_millionths {integer}, subtotal {integer}, tax {integer},"
    " total {integer}, made_ms {integer}, block_code {text}, block_arguments {text},"
    " PRIMARY KEY (tenant, period, revision)) {keyed_table};"
    "CREATE UNIQUE INDEX documents_by_number ON documents (number) WHERE number <> '';"
    "CREATE INDEX documents_by_period ON documents (period, tenant, revision);"
    "CREATE TABLE document_lines (tenant {text}, period {text}, revision {integer},"
    " position {integer}, meter {text}, sku {text}, price_nanos {integer}, quantity {text},"
    " amount {integer}, PRIMARY KEY (tenant, period, revision, position)) {keyed_table};"

    "CREATE TABLE ledger (position {integer} PRIMARY KEY, time_ms {integer}, document {text},"
    " tenant {text}, account {text}, currency {text}, amount {integer}, hash {blob}) {keyed_table};"
    "CREATE TABLE audit (position {integer} PRIMARY KEY, time_ms {integer}, actor {text},"
    " code {text}, arguments {text}, hash {blob}) {keyed_table};"
    "CREATE TABLE chain_heads (name {text} PRIMARY KEY, length {integer}, hash {blob},"
    " key_id {integer}, signature {blob}) {keyed_table};",
};

const Schema current_schema = {steps, G_N_ELEMENTS(steps)};

char *schema_step_sql(const Schema *schema, int64_t step, const Dialect *dialect)
{
    GString *sql = g_string_new(schema->steps[step]);
    g_string_replace(sql, "{integer}", dialect->integer, 0);
    g_string_replace(sql, "{text}", dialect->text, 0);
    g_string_replace(sql, "{blob}", dialect->blob, 0);
    g_string_replace(sql, "{table}", dialect->table, 0);
    g_string_replace(sql, "{keyed_table}", dialect->keyed_table, 0);
    return g_string_free(sql, false);
}
