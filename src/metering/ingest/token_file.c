#include "metering/ingest/token_file.h"

#include "format/written_number.h"
#include "metering/ingest/token_counts.h"
#include "model/name.h"
#include "model/sku.h"
#include "record/record.h"

enum {
    ID,
    TENANT,
    MODEL,
    TIME,
    API_KEY,
    TOTAL,
    COUNTS,
    PARTS = COUNTS + TOKEN_KINDS,
};

static const TableColumn columns[] = {
    [ID] = {"id", true},
    [TENANT] = {"tenant", true},
    [MODEL] = {"model", true},
    [TIME] = {"time", true},
    [API_KEY] = {"api_key", false},
    [TOTAL] = {"total_tokens", false},
    [COUNTS + TOKENS_INPUT] = {"input_tokens", true},
    [COUNTS + TOKENS_OUTPUT] = {"output_tokens", true},
    [COUNTS + TOKENS_CACHE_READ] = {"cache_read_tokens", false},
    [COUNTS + TOKENS_CACHE_WRITE] = {"cache_write_tokens", false},
    [PARTS + PART_REASONING] = {"reasoning_tokens", false},
    [PARTS + PART_AUDIO_INPUT] = {"audio_input_tokens", false},
    [PARTS + PART_AUDIO_OUTPUT] = {"audio_output_tokens", false},
    [PARTS + PART_CACHE_WRITE_1H] = {"cache_write_1h_tokens", false},
    {0},
};

static bool read_detail(const TableRow *row, int column, int64_t *count)
{
    if (!row_has(row, column))
        return true;
    g_autofree char *narrow = text_narrow(row->cells[column]);
    return written_number_parse(narrow, row->decimal_mark, 0, REQUEST_TOKENS_MAX, count, NULL);
}

/* The first release loaded a file whatever these columns held. So a fault in them is reported with
 * the stored request, and does not refuse the row. They never change the four counts. */
static void take_details(const TableRow *row, RequestRecord *request)
{
    int64_t total = 0;
    bool are_readable = read_detail(row, TOTAL, &total);
    for (int part = 0; part < TOKEN_PARTS; part++)
        are_readable &= read_detail(row, PARTS + part, &request->parts[part]);
    token_counts_check_total(request, total);
    if (!are_readable || !request_parts_fit(request))
        token_counts_drop_parts(request);
    if (row->has_unread_usage && request->stated_total == 0)
        request->stated_total = UNKNOWN;
}

/* OpenAI's prompt_tokens includes the cached tokens, and other programs' does not. */
static void check_overlap(TableRow *row, const RequestRecord *request)
{
    int input = COUNTS + TOKENS_INPUT;
    if ((request->tokens[TOKENS_CACHE_READ] > 0 || request->tokens[TOKENS_CACHE_WRITE] > 0) &&
        g_ascii_strncasecmp(row->headings[input], "prompt", strlen("prompt")) == 0)
        row_fault(row, input,
                  "is under the name prompt_tokens, and so may include the cached tokens; take "
                  "them out if it does, and name the column input_tokens");
}

static void take_request(TableRow *row, void *context)
{
    Sheet *sheet = context;
    Record record = record_blank(RECORD_REQUEST);
    RequestRecord *request = &record.request;
    request->source = FILE_SOURCE;
    request->dialect = DIALECT_DISJOINT;
    request->session = sheet_keep(sheet, row_id(row, ID));
    request->owner = sheet_intern(sheet, row_name(row, TENANT));
    request->sku = sheet_intern(sheet, row_name(row, MODEL));
    request->span.from_ms = request->span.to_ms = sheet_past_instant_ms(sheet, row, TIME);
    for (int kind = 0; kind < TOKEN_KINDS; kind++)
        if (columns[COUNTS + kind].required || row_has(row, COUNTS + kind))
            request->tokens[kind] = row_decimal(row, COUNTS + kind, 0, REQUEST_TOKENS_MAX);
    take_details(row, request);
    check_overlap(row, request);
    g_autofree char *key = api_key_id(row_optional_name(row, API_KEY));
    request->api_key = sheet_intern(sheet, key);
    if (!row->sound)
        return;

    int64_t earlier_line;
    const Record *earlier = sheet_find(sheet, request->session, &earlier_line);
    if (earlier && sku_compare(earlier->sku, request->sku) == 0)
        request->sku = earlier->sku;
    request->labels = earlier ? earlier->request.labels : sheet_intern(sheet, row->labels->str);
    if (!earlier)
        sheet_add(sheet, row, request->session, &record);
    else if (record_equal(earlier, &record))
        sheet_add_repeat(sheet, row, request->labels);
    else
        sheet_fault_repeat(row, ID, earlier_line);
}

bool token_file_read(Sheet *sheet, GError **error)
{
    sheet->kind = TABLE_TOKENS;
    sheet->label_names = sheet_usual_labels;
    return sheet_read(sheet, columns, sizeof(Record), take_request, error);
}
