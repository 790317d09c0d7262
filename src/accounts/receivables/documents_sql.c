#include "accounts/receivables/documents_sql.h"

#include "platform/db/dry_run.h"
#include "platform/db/sql.h"

static const StoredField document_shape[] = {
    COLUMN(Document, details),
    COLUMN(Document, tenant),
    COLUMN(Document, period),
    COLUMN(Document, revision),
    COLUMN(Document, kind),
    COLUMN(Document, number),
    COLUMN_AS("from_ms", Document, range.from_ms),
    COLUMN_AS("to_ms", Document, range.to_ms),
    COLUMN(Document, timezone),
    COLUMN(Document, tenant_name),
    COLUMN(Document, currency),
    COLUMN_AS("tax_millionths", Document, tax_terms.millionths),
    COLUMN_AS("includes_tax", Document, tax_terms.is_included),
    COLUMN(Document, subtotal),
    COLUMN(Document, tax),
    COLUMN(Document, total),
    COLUMN(Document, made_ms),
    COLUMN(Document, due_ms),
    COLUMN_AS("block_code", Document, hold_code),
    COLUMN_AS("block_arguments", Document, hold_arguments),
    COLUMN_AS("round", Document, epoch),
    COLUMN(Document, corrects),
    COLUMN(Document, causes),
    COLUMN(Document, evidence),
    {0},
};

/* All but the details, which are long. */
#define LISTED_SHAPE (document_shape + 1)

typedef struct {
    const char *key;
    Line line;
} LineRow;

static const StoredField line_shape[] = {
    COLUMN_AS("meter", LineRow, key),
    COLUMN_AS("sku", LineRow, line.sku),
    COLUMN_AS("price_nanos", LineRow, line.price_nanos),
    COLUMN_AS("quantity", LineRow, line.quantity),
    COLUMN_AS("amount", LineRow, line.amount),
    COLUMN_AS("price_class", LineRow, line.price_class),
    COLUMN_AS("above", LineRow, line.above),
    COLUMN_AS("labels", LineRow, line.labels),
    {0},
};

QUERY(insert_document, document_shape, "INSERT INTO documents ({columns}) VALUES ({values})");
QUERY(insert_line, line_shape,
      "INSERT INTO document_lines ({columns}, tenant, period, revision, position)"
      " VALUES ({values}, $9, $10, $11, $12)");
QUERY(delete_lines_on_hold, NULL,
      "DELETE FROM document_lines WHERE tenant = $1 AND period = $2 AND revision IN"
      " (SELECT revision FROM documents WHERE tenant = $1 AND period = $2 AND number = '')");
QUERY(delete_on_hold, NULL,
      "DELETE FROM documents WHERE tenant = $1 AND period = $2 AND number = ''");
QUERY(select_document, document_shape,
      "SELECT {columns} FROM documents WHERE number = $1 AND number <> ''");
QUERY(select_lines, line_shape,
      "SELECT {columns} FROM document_lines"
      " WHERE tenant = $1 AND period = $2 AND revision = $3 ORDER BY position");
QUERY(select_documents_of, document_shape,
      "SELECT {columns} FROM documents WHERE tenant = $1 ORDER BY period, revision");
QUERY(select_documents_in, document_shape,
      "SELECT {columns} FROM documents WHERE tenant = $1 AND period = $2 ORDER BY revision");
QUERY(select_documents, document_shape,
      "SELECT {columns} FROM documents ORDER BY period, tenant, revision");
QUERY(select_listed_in, LISTED_SHAPE,
      "SELECT {columns} FROM documents WHERE period = $1 ORDER BY tenant, revision");
QUERY(select_next_period, text_shape,
      "SELECT period FROM documents WHERE period > $1 ORDER BY period LIMIT 1");
QUERY(select_previous_period, text_shape,
      "SELECT period FROM documents WHERE period < $1 ORDER BY period DESC LIMIT 1");
QUERY(select_issued, document_shape,
      "SELECT {columns} FROM documents WHERE round = $1 AND made_ms = $2 AND number <> ''"
      " ORDER BY period, tenant, revision");
QUERY(select_periods_on_hold, text_shape,
      "SELECT DISTINCT period FROM documents WHERE block_code = '" HOLD_FINDING "'");

void store_add_document(Store *store, const Document *document, const GArray *lines)
{
    store_touch(store, document->tenant, document->range);
    sql_put(store, &insert_document, document);
    for (guint i = 0; i < lines->len; i++) {
        const Line *line = &g_array_index(lines, Line, i);
        LineRow row = {line_key(line), *line};
        row.line.labels = line->labels ? line->labels : "";
        sql_put_with(store, &insert_line, &row,
                     WITH(TEXT(document->tenant), TEXT(document->period),
                          INTEGER(document->revision), INTEGER(i + 1)));
    }
}

void store_drop_document_on_hold(Store *store, const char *tenant, const char *period)
{
    sql_run(store, &delete_lines_on_hold, WITH(TEXT(tenant), TEXT(period)));
    sql_run(store, &delete_on_hold, WITH(TEXT(tenant), TEXT(period)));
}

bool store_get_document(Store *store, const char *number, Document *document)
{
    return sql_get(store, &select_document, WITH(TEXT(number)), document);
}

GArray *store_list_lines(Store *store, const Document *document)
{
    g_autoptr(GArray) rows =
        sql_list(store, &select_lines,
                 WITH(TEXT(document->tenant), TEXT(document->period), INTEGER(document->revision)),
                 sizeof(LineRow));
    GArray *lines = g_array_sized_new(false, false, sizeof(Line), rows->len);
    for (guint i = 0; i < rows->len; i++) {
        LineRow *row = &g_array_index(rows, LineRow, i);
        if (!line_read_key(&row->line, row->key)) {
            g_autoptr(GError) cause =
                g_error_new(ERROR_DOMAIN, ERROR_SYSTEM,
                            "a stored meter is unreadable: \"%s\", on a document of %s for %s",
                            text_excerpt(row->key).text, document->tenant, document->period);
            store_abort(store, cause);
            break;
        }
        g_array_append_val(lines, row->line);
    }
    return lines;
}

GArray *store_list_documents_of(Store *store, const char *tenant)
{
    return sql_list(store, &select_documents_of, WITH(TEXT(tenant)), sizeof(Document));
}

GArray *store_list_documents_in(Store *store, const char *tenant, const char *period)
{
    return sql_list(store, &select_documents_in, WITH(TEXT(tenant), TEXT(period)),
                    sizeof(Document));
}

GArray *store_list_documents_issued(Store *store, int64_t epoch, int64_t time_ms)
{
    return sql_list(store, &select_issued, WITH(INTEGER(epoch), INTEGER(time_ms)),
                    sizeof(Document));
}

void store_visit_documents(Store *store, DocumentVisitor visit, void *context)
{
    g_auto(ResultSet) results = result_set_open(store, &select_documents, WITH_NOTHING);
    Document document;
    while (result_set_next(&results, &document) && visit(&document, context))
        continue;
}

char *store_next_document_period(Store *store, const char *period, bool backwards)
{
    const char *next = NULL;
    sql_get(store, backwards ? &select_previous_period : &select_next_period, WITH(TEXT(period)),
            &next);
    return g_strdup(next);
}

bool store_visit_tenants_documents(Store *store, const char *period, TenantDocumentsVisitor visit,
                                   void *context)
{
    g_autoptr(GArray) group = g_array_new(false, false, sizeof(Document));
    g_auto(ResultSet) results = result_set_open(store, &select_listed_in, WITH(TEXT(period)));
    for (Document row = {.details = ""}; result_set_next(&results, &row);) {
        if (group->len > 0 && !text_equal(row.tenant, g_array_index(group, Document, 0).tenant)) {
            if (!visit(group, context))
                return false;
            g_array_set_size(group, 0);
            store_forget_text(store);
        }
        result_set_keep_text(&results, &row);
        g_array_append_val(group, row);
    }
    return group->len == 0 || visit(group, context);
}

GArray *store_list_months_on_hold(Store *store)
{
    g_autoptr(GArray) periods =
        sql_list(store, &select_periods_on_hold, WITH_NOTHING, sizeof(const char *));
    GArray *ranges = g_array_new(false, false, sizeof(Range));
    for (guint i = 0; i < periods->len; i++) {
        Month month;
        if (!month_parse(g_array_index(periods, const char *, i), &month, NULL))
            continue;
        Range middle = month_middle(month);
        g_array_append_val(ranges, middle);
    }
    return ranges;
}
