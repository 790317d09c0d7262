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
    " from_ms {integer}, nanos {integer}, round {integer}) {keyed_table};"
    "CREATE INDEX prices_by_tenant ON prices (tenant, meter, from_ms);"

    "CREATE TABLE aliases (position {integer} PRIMARY KEY, spelling {text}, model {text},"
    " sku {text}, round {integer}) {keyed_table};"
    "CREATE INDEX aliases_by_spelling ON aliases (spelling, position);"
    "CREATE TABLE meters (name {text} PRIMARY KEY, meter {text}, event_type {text},"
    " value_field {text}, sku_field {text}) {keyed_table};"
    "CREATE TABLE mappings (owner {text}, from_ms {integer}, cluster {text}, tenant {text},"
    " revision {integer}, PRIMARY KEY (owner, from_ms, cluster)) {keyed_table};"
    "CREATE INDEX mappings_by_tenant ON mappings (tenant);"
    "CREATE TABLE assignments (session {text} PRIMARY KEY, tenant {text}, revision {integer})"
    " {keyed_table};"

    "CREATE TABLE signing_keys (key_id {integer} PRIMARY KEY, node {text}, public_key {blob},"
    " added_ms {integer}, state {integer}, ended_ms {integer}) {keyed_table};"
    "CREATE INDEX signing_keys_by_node ON signing_keys (node);"
    "CREATE TABLE access_tokens (digest {blob} PRIMARY KEY, id {text} UNIQUE, role {text},"
    " tenant {text}, node {text}, uses_left {integer}, created_ms {integer}, expires_ms {integer})"
    " {keyed_table};"

    "CREATE TABLE nodes (name {text} PRIMARY KEY, added_ms {integer}, retired_ms {integer},"
    " last_seen_ms {integer}, version {text}, trouble {text}, skew_ms {integer},"
    " resend_from_ms {integer}, resend_to_ms {integer}) {keyed_table};"
    "CREATE TABLE watches (node {text}, key_id {integer}, run {integer}, first_sequence {integer},"
    " last_sequence {integer}, from_ms {integer}, to_ms {integer}, first_arrived_ms {integer},"
    " last_arrived_ms {integer}, boot {integer}, signed_off {integer},"
    " PRIMARY KEY (node, key_id, run, first_sequence)) {keyed_table};"
    "CREATE TABLE faults (node {text}, device {text}, kind {integer}, xid {integer},"
    " from_ms {integer}, to_ms {integer}) {table};"
    "CREATE INDEX faults_by_end ON faults (to_ms);"

    "CREATE TABLE evidence (key_id {integer}, run {integer}, sequence {integer}, kind {integer},"
    " from_ms {integer}, to_ms {integer}, arrived_ms {integer}, round {integer}, batch {blob},"
    " PRIMARY KEY (key_id, run, sequence)) {table};"
    "CREATE INDEX evidence_by_time ON evidence (kind, to_ms, from_ms);"
    "CREATE INDEX evidence_by_round ON evidence (round);"
    "CREATE TABLE evidence_index (subject {text}, kind {integer}, to_ms {integer},"
    " from_ms {integer}, key_id {integer}, run {integer}, sequence {integer}, part {text},"
    " PRIMARY KEY (subject, kind, to_ms, key_id, run, sequence, part)) {keyed_table};"
    "CREATE TABLE intake_counts (outcome {text}, node {text}, count {integer}, last_ms {integer},"
    " audited_ms {integer}, PRIMARY KEY (node, outcome)) {keyed_table};"
    "CREATE TABLE event_keys (source {text}, id {text}, meter {text}, content {integer},"
    " time_ms {integer}, PRIMARY KEY (source, id, meter)) {keyed_table};"
    "CREATE TABLE conflicts (source {text}, id {text}, content {text}, sender {text},"
    " count {integer}, last_ms {integer}, PRIMARY KEY (source, id, content)) {keyed_table};"
    "CREATE TABLE counted_tokens (day_ms {integer}, model {text}, input_tokens {integer},"
    " output_tokens {integer}, PRIMARY KEY (day_ms, model)) {keyed_table};"

    "CREATE TABLE leases (id {text} PRIMARY KEY, owner {text}, sku {text}, millicards {integer},"
    " from_ms {integer}, to_ms {integer}, revision {integer}, cluster {text}, node {text},"
    " cards {text}, job {text}, job_state {integer}, suspended_ms {integer}) {keyed_table};"
    "CREATE INDEX leases_by_job ON leases (job) WHERE job <> '';"
    "CREATE TABLE leased_cards (device {text}, to_ms {integer}, lease {text}, from_ms {integer},"
    " PRIMARY KEY (device, to_ms, lease)) {keyed_table};"
    "CREATE TABLE charges (tenant {text}, to_ms {integer}, lease {text}, from_ms {integer},"
    " sku {text}, millicards {integer}, cards {text}, cluster {text}, job {text},"
    " PRIMARY KEY (tenant, to_ms, lease)) {keyed_table};"
    "CREATE INDEX charges_by_lease ON charges (lease);"

    "CREATE TABLE holds (id {integer} PRIMARY KEY, device {text}, from_ms {integer},"
    " to_ms {integer}, owner {text}, session {text}, sku {text}, millicards {integer},"
    " cluster {text}, job {text}, label {text}, node {text}, key_id {integer}, run {integer},"
    " first_sequence {integer}, last_sequence {integer}, tenant {text}, lease {text},"
    " standing {integer}, whole {text}) {keyed_table};"
    "CREATE INDEX holds_by_device ON holds (device, to_ms);"
    "CREATE INDEX holds_by_whole ON holds (whole, to_ms) WHERE whole <> '';"
    "CREATE INDEX holds_by_tenant ON holds (tenant, to_ms, from_ms);"
    "CREATE INDEX holds_by_session ON holds (session);"
    "CREATE INDEX holds_by_job ON holds (job) WHERE job <> '';"
    "CREATE INDEX holds_by_label ON holds (label) WHERE label <> '';"
    "CREATE INDEX holds_by_lease ON holds (lease, sku) WHERE lease <> '';"
    "CREATE INDEX holds_in_doubt ON holds (to_ms) WHERE standing >= 2;"

    "CREATE TABLE usage_windows (width_ms {integer}, tenant {text}, start_ms {integer},"
    " meter {text}, sku {text}, quantity {integer}, weight {integer},"
    " PRIMARY KEY (width_ms, tenant, start_ms, meter, sku)) {keyed_table};"
    "CREATE TABLE usage_sessions (tenant {text}, day_ms {integer}, session {text}, meter {text},"
    " sku {text}, quantity {integer}, weight {integer},"
    " PRIMARY KEY (tenant, day_ms, session, meter, sku)) {keyed_table};"

    "CREATE TABLE documents (tenant {text}, period {text}, revision {integer}, kind {text},"
    " number {text}, from_ms {integer}, to_ms {integer}, timezone {text}, tenant_name {text},"
    " currency {text}, tax_millionths {integer}, subtotal {integer}, tax {integer},"
    " total {integer}, made_ms {integer}, block_code {text}, block_arguments {text},"
    " round {integer}, corrects {text}, causes {text}, evidence {text},"
    " PRIMARY KEY (tenant, period, revision)) {keyed_table};"
    "CREATE UNIQUE INDEX documents_by_number ON documents (number) WHERE number <> '';"
    "CREATE INDEX documents_by_period ON documents (period, tenant, revision);"
    "CREATE TABLE document_lines (tenant {text}, period {text}, revision {integer},"
    " position {integer}, meter {text}, sku {text}, price_nanos {integer}, quantity {text},"
    " amount {integer}, PRIMARY KEY (tenant, period, revision, position)) {keyed_table};"

    "CREATE TABLE closed_months (period {text} PRIMARY KEY, closed_ms {integer}) {keyed_table};"
    "CREATE TABLE adjustments (id {text} PRIMARY KEY, tenant {text}, period {text},"
    " amount {integer}, reason {text}, added_ms {integer}, round {integer}) {keyed_table};"
    "CREATE INDEX adjustments_by_month ON adjustments (tenant, period);"
    "CREATE TABLE resolved_gaps (id {text} PRIMARY KEY, kind {text}, cause {text}, node {text},"
    " tenant {text}, session {text}, from_ms {integer}, to_ms {integer}, card_time {text},"
    " amount {integer}, action {text}, note {text}, resolved_ms {integer}, resumes_ms {integer})"
    " {keyed_table};"

    "CREATE TABLE changed_days (round {integer}, from_ms {integer}, to_ms {integer},"
    " PRIMARY KEY (round, from_ms, to_ms)) {keyed_table};"
    "CREATE TABLE causes (tenant {text}, round {integer}, kind {text}, source {text},"
    " from_ms {integer}, to_ms {integer},"
    " PRIMARY KEY (tenant, round, kind, source, from_ms, to_ms)) {keyed_table};"
    "CREATE TABLE reports (round {integer} PRIMARY KEY, time_ms {integer}, actor {text},"
    " from_ms {integer}, to_ms {integer}, days {integer}, overdue_batches {integer},"
    " compared {integer}, repaired {integer}, alerts {integer}, flaws {integer}) {keyed_table};"
    "CREATE TABLE comparisons (round {integer}, position {integer}, kind {integer}, tenant {text},"
    " session {text}, sku {text}, meter {text}, from_ms {integer}, to_ms {integer}, live {text},"
    " overdue {text}, recount {text}, PRIMARY KEY (round, position)) {keyed_table};"
    "CREATE TABLE reviews (id {integer} PRIMARY KEY, raised_ms {integer}, code {text},"
    " arguments {text}, closed_ms {integer}, note {text}) {keyed_table};"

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
