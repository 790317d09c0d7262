#include "platform/kernel/call.h"

#include "format/written_number.h"
#include "model/labels.h"
#include "model/messages.h"
#include "platform/db/transaction.h"
#include "platform/kernel/audit_flow.h"
#include "platform/kernel/chains_sql.h"
#include "platform/kernel/stale_edit_flow.h"

#include <inttypes.h>

static void argument_clear(gpointer argument)
{
    g_free(((Argument *)argument)->text);
}

Call *call_new(const Operation *operation)
{
    Call *call = g_new(Call, 1);
    *call = (Call){.operation = operation,
                   .arguments = g_array_new(false, false, sizeof(Argument)),
                   .extras = json_object(),
                   .cautions = json_object(),
                   .messages = g_ptr_array_new_with_free_func(g_free)};
    g_array_set_clear_func(call->arguments, argument_clear);
    g_autoptr(GArray) parameters = operation_parameters(operation);
    for (guint i = 0; i < parameters->len; i++) {
        Argument argument = {.parameter = g_array_index(parameters, Parameter, i)};
        g_array_append_val(call->arguments, argument);
    }
    return call;
}

Call *call_copy(const Call *call)
{
    g_assert(!call->writer);
    Call *copy = g_memdup2(call, sizeof *call);
    g_array_ref(copy->arguments);
    copy->extras = json_object();
    copy->cautions = json_object();
    copy->messages = g_ptr_array_new_with_free_func(g_free);
    if (!call->caller) /* A bar would be drawn over the question that follows a dry run. */
        copy->progress = (Progress){0};
    copy->fetched.free = NULL;
    return copy;
}

void call_free(Call *call)
{
    if (call->fetched.free)
        call->fetched.free(call->fetched.data);
    g_clear_pointer(&call->writer, table_writer_free);
    g_clear_pointer(&call->page, page_free);
    g_clear_pointer(&call->columns, g_array_unref);
    g_clear_pointer(&call->strings, g_string_chunk_free);
    g_array_unref(call->arguments);
    g_ptr_array_unref(call->messages);
    json_decref(call->extras);
    json_decref(call->cautions);
    g_free(call);
}

static bool is_named(const Argument *argument, const char *name)
{
    return text_equal(argument->parameter.name, name) ||
           g_strcmp0(argument->parameter.former_name, name) == 0;
}

static Argument *find_argument(const Call *call, const char *name)
{
    for (guint i = 0; i < call->arguments->len; i++) {
        Argument *argument = &g_array_index(call->arguments, Argument, i);
        if (is_named(argument, name))
            return argument;
    }
    return NULL;
}

ShortText call_label(const Call *call, const char *name)
{
    const Argument *argument = find_argument(call, name);
    bool is_flag = !call->caller && !(argument && argument->parameter.positional);
    ShortText label;
    g_snprintf(label.text, sizeof label.text, "%s%s", is_flag ? "--" : "", name);
    return label;
}

bool call_blame(const Call *call, const char *name)
{
    Argument *argument = find_argument(call, name);
    if (argument)
        argument->is_wrong = true;
    return false;
}

const char *call_wrong_parameter(const Call *call)
{
    for (guint i = 0; i < call->arguments->len; i++)
        if (g_array_index(call->arguments, Argument, i).is_wrong)
            return g_array_index(call->arguments, Argument, i).parameter.name;
    return NULL;
}

bool call_set(Call *call, const char *name, const char *text, GError **error)
{
    Argument *argument = find_argument(call, name);
    if (argument && !(argument->parameter.is_local && call->caller))
        return argument_set(argument, call_label(call, name).text, text, error) ||
               call_blame(call, name);
    if (!call->caller)
        return fail(error, ERROR_USAGE, "This command has no flag `--%s`.", name);
    return fail(error, ERROR_USAGE,
                "this route has no parameter \"%s\"; /openapi.json lists its parameters",
                text_excerpt(name).text);
}

/* The help of a required parameter is a noun phrase, so that it can follow "give". */
static bool report_missing(const Call *call, const Parameter *parameter, GError **error)
{
    if (parameter->positional && !call->caller)
        return fail(error, ERROR_USAGE, "The %s is missing: give %s.", parameter->name,
                    parameter->help);
    return fail(error, ERROR_USAGE, "Missing `%s`: give %s.",
                call_label(call, parameter->name).text, parameter->help);
}

bool call_is_complete(Call *call, GError **error)
{
    for (guint i = 0; i < call->arguments->len; i++) {
        Argument *argument = &g_array_index(call->arguments, Argument, i);
        const Parameter *parameter = &argument->parameter;
        if (!argument->text && parameter->required)
            return report_missing(call, parameter, error) || call_blame(call, parameter->name);
        argument->is_default = !argument->text && parameter->default_text;
        if (argument->is_default &&
            !call_set(call, parameter->name, parameter->default_text, error))
            return false;
    }
    return true;
}

/* Lists call this for every row, so it compares only the names of the arguments that were given. */
const Argument *call_argument(const Call *call, const char *name)
{
    for (guint i = 0; i < call->arguments->len; i++) {
        const Argument *argument = &g_array_index(call->arguments, Argument, i);
        if (argument->text && is_named(argument, name))
            return argument;
    }
    return NULL;
}

const char *call_text(const Call *call, const char *name)
{
    const Argument *argument = call_argument(call, name);
    return argument ? argument->text : NULL;
}

const char *call_text_or_empty(const Call *call, const char *name)
{
    const char *text = call_text(call, name);
    return text ? text : "";
}

char *call_labels(const Call *call, GError **error)
{
    g_autoptr(GString) labels = g_string_new(NULL);
    g_auto(GStrv) typed = g_strsplit(call_text_or_empty(call, "label"), "\n", -1);
    g_autoptr(GError) cause = NULL;
    for (char **text = typed; *text; text++)
        if (!labels_parse(labels, *text, &cause)) {
            IGNORE_RESULT(fail(error, ERROR_USAGE, "%s: \"%s\" %s", call_label(call, "label").text,
                               text_excerpt(*text).text, cause->message));
            return NULL;
        }
    if (!call_project(call))
        return g_strdup(labels->str);
    g_autofree char *asked = labels_get(labels->str, LABEL_PROJECT);
    if (labels_have_name(labels->str, LABEL_PROJECT) && !text_equal(asked, call_project(call))) {
        IGNORE_RESULT(fail(error, ERROR_DENIED,
                           "this credential is for another project; leave out the label project "
                           "to read its own data"));
        return NULL;
    }
    return labels_put(labels, LABEL_PROJECT, call_project(call), error) ? g_strdup(labels->str)
                                                                        : NULL;
}

bool call_is_on(const Call *call, const char *name)
{
    const Argument *argument = call_argument(call, name);
    return argument && argument->is_on;
}

bool call_instant(const Call *call, const char *name, const Zone *zone, int64_t *instant_ms,
                  GError **error)
{
    const Argument *argument = call_argument(call, name);
    g_autoptr(GError) cause = NULL;
    if (argument && !written_time_resolve(argument->time, zone, instant_ms, &cause))
        return fail(error, ERROR_USAGE, "%s: \"%s\" %s", call_label(call, name).text,
                    text_excerpt(argument->text).text, cause->message) ||
               call_blame(call, name);
    return true;
}

bool call_range(const Call *call, const Zone *zone, Range *range, GError **error)
{
    *range = ALL_TIME;
    return call_instant(call, "from", zone, &range->from_ms, error) &&
           call_instant(call, "to", zone, &range->to_ms, error);
}

bool call_money(const Call *call, const char *name, const Currency *currency, int64_t *amount,
                GError **error)
{
    const char *text = call_text(call, name);
    g_autoptr(GError) cause = NULL;
    return !text || written_money_parse(currency, text, amount, &cause) ||
           fail(error, ERROR_USAGE, "%s: \"%s\" %s", call_label(call, name).text,
                text_excerpt(text).text, cause->message) ||
           call_blame(call, name);
}

char *call_read_secret(const Call *call, GError **error)
{
    const char *path = call_text(call, "secret-file");
    char *secret = NULL;
    if (!path)
        return g_strdup(call_text_or_empty(call, "secret"));
    return g_file_get_contents(path, &secret, NULL, error) ? g_strchomp(secret) : NULL;
}

bool call_selects(const Call *call, const char *name, const char *value)
{
    const Argument *filter = call_argument(call, name);
    if (filter && filter->parameter.type == PARAMETER_MONTH)
        return text_equal(month_format(filter->month).text, value);
    return !filter || text_equal(filter->text, value);
}

bool call_finds(const Call *call, const char *text)
{
    const char *wanted = call_text(call, "search");
    if (!wanted)
        return true;
    g_autofree char *part = g_utf8_casefold(wanted, -1), *whole = g_utf8_casefold(text, -1);
    return strstr(whole, g_strstrip(part)) != NULL;
}

const Language *call_language(const Call *call)
{
    const Argument *language = call_argument(call, "language");
    return language ? language->language : call->language;
}

const Phrase *call_words(const Call *call)
{
    return call_language(call) ? call_language(call)->catalogue : english;
}

char *call_translate(const Call *call, const char *english_text)
{
    return message_translate(english_text, language_wording(call_language(call)));
}

static Shown shown_as(const Call *call)
{
    return call->format == FORMAT_TABLE && call->shown != SHOWN_AS_CSV ? call->shown
                                                                       : SHOWN_AS_TABLE;
}

static void write_row(const Cell *cells, void *data)
{
    Call *call = data;
    if (shown_as(call) == SHOWN_AS_TABLE)
        table_writer_row(call->writer, cells);
    else if (shown_as(call) == SHOWN_BARE)
        table_writer_remark(call->writer, "%s", cells[0].text);
}

static bool offer_translated(Call *call, const Cell *cells)
{
    g_autoptr(GArray) row = g_array_new(false, false, sizeof(Cell));
    g_autoptr(GPtrArray) translations = g_ptr_array_new_with_free_func(g_free);
    for (const Column *column = call->translated_columns; column->name; column++) {
        Cell cell = *cells++;
        if (column->is_message && !text_is_empty(cell.text)) {
            cell.text = call_translate(call, cell.text);
            g_ptr_array_add(translations, (char *)cell.text);
        }
        g_array_append_val(row, cell);
    }
    return page_offer(call->page, &g_array_index(row, Cell, 0));
}

static bool has_messages(const Column *columns)
{
    while (columns->name && !columns->is_message)
        columns++;
    return columns->name != NULL;
}

bool call_row(Call *call, const Cell *cells)
{
    if (page_is_sorted(call->page) && shown_as(call) == SHOWN_AS_TABLE)
        table_writer_defer_remarks(call->writer);
    return call->translated_columns ? offer_translated(call, cells) : page_offer(call->page, cells);
}

bool call_passes_over(Call *call, const Cell *cells)
{
    return page_passes_over(call->page, cells);
}

bool call_needs_rows(const Call *call)
{
    return !page_next_cursor(call->page);
}

bool call_matches(const Call *call, const Cell *cells)
{
    return page_matches(call->page, cells);
}

const char *call_first_text(const Call *call)
{
    const char *text = page_resumes_at(call->page, 0).text;
    return text ? text : "";
}

int64_t call_first_number(const Call *call)
{
    Cell first = page_resumes_at(call->page, 0);
    return first.has_number || !call_is_on(call, "newest-first") ? (int64_t)first.number
                                                                 : INT64_MAX;
}

void call_say(Call *call, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_ptr_array_add(call->messages, g_strdup_vprintf(format, arguments));
    va_end(arguments);
}

InputFile call_described_file(const Call *call)
{
    const Argument *zone = call_argument(call, "timezone");
    const Argument *order = call_argument(call, "date-order");
    InputFile file = call->file;
    file.zone = zone ? zone->zone : call->context->settings.zone;
    file.date_order = order ? (DateOrder)(order->choice + 1) : DATE_ORDER_UNSTATED;
    file.encoding = call_text(call, "encoding");
    file.columns = call_text(call, "columns");
    return file;
}

void call_prepare_context(const Call *call)
{
    call->context->actor = call->actor;
    call->context->reason = call_text(call, "reason");
    call->context->now_ms = call->now_ms;
}

/* Only an operation that reads is a list. Another may have its own parameters of these names. */
static bool start_page(Call *call, const Column *columns, GError **error)
{
    if (call->operation->store_use != STORE_READ) {
        call->page = page_new(columns, (PageChoice){0}, write_row, call, error);
        return call->page != NULL;
    }
    if (call_is_on(call, "bom") && call->format != FORMAT_CSV)
        return fail(error, ERROR_USAGE, "%s applies only to CSV; set %s to csv",
                    call_label(call, "bom").text, call_label(call, "format").text);
    if (call_is_on(call, "bom"))
        table_writer_add_byte_order_mark(call->writer);
    const Argument *limit = call_argument(call, "limit");
    g_auto(GStrv) conditions = g_strsplit(call_text_or_empty(call, "where"), "\n", -1);
    PageChoice choice = {.sort = call_text(call, "sort"),
                         .conditions = (const char *const *)conditions,
                         .cursor = call_text(call, "after"),
                         .limit = limit ? limit->count : 0,
                         .descends = call_is_on(call, "newest-first"),
                         .counts = call_is_on(call, "count"),
                         .request = call};
    call->page = page_new(columns, choice, write_row, call, error);
    return call->page != NULL;
}

bool call_start_rows(Call *call, const Column *columns, Shown shown, GError **error)
{
    const Argument *format = call_argument(call, "format");
    if (format)
        call->format = (Format)format->choice;
    else if (shown == SHOWN_AS_CSV)
        call->format = FORMAT_CSV;
    call->translated_columns = call_language(call) && has_messages(columns) ? columns : NULL;
    call->shown = shown;
    call->writer = table_writer_new(call->out, call->format, columns, call);
    return start_page(call, columns, error);
}

static void add_messages(Call *call)
{
    json_t *texts = json_array(), *coded = json_array();
    for (guint i = 0; i < call->messages->len; i++) {
        json_t *message =
            message_describe(call->messages->pdata[i], language_wording(call->language));
        json_array_append(texts, json_object_get(message, "text"));
        json_object_del(message, "text");
        json_array_append_new(coded, message);
    }
    json_object_set_new(call->extras, "messages", texts);
    json_object_set_new(call->extras, "message_codes", coded);
}

/* Such a label is most likely misspelt. One page of several says nothing of the others. */
static void say_empty_label_columns(Call *call)
{
    LabelColumns labels = call->label_columns;
    if (labels.count == 0 || page_next_cursor(call->page) || call_argument(call, "after"))
        return;
    const Column *first = &g_array_index(call->columns, Column, call->columns->len - labels.count);
    for (guint i = 0; i < labels.count; i++)
        if (!(labels.filled & 1U << i))
            call_say(call, "No row has the label \"%s\". `labels list` shows the labels in use.",
                     first[i].name);
}

void call_end_rows(Call *call)
{
    page_end(call->page);
    say_empty_label_columns(call);
    if (call->messages->len > 0 && call->format == FORMAT_JSON)
        add_messages(call);
    if (operation_has_state(call->operation))
        json_object_set_new(call->extras, "state",
                            json_string(call->needs_person || call->needs_attention
                                            ? STATE_NEEDS_ATTENTION
                                            : STATE_DONE));
    if (call->needs_person)
        json_object_set_new(call->extras, "needs_person", json_true());
    if (call->operation->store_use == STORE_READ && call_is_on(call, "count")) {
        int64_t matching = page_matching_count(call->page);
        json_object_set_new(call->extras, "matching", json_integer(matching));
        call_say(call, "Matching rows: %" PRId64, matching);
    }
    const char *cursor = page_next_cursor(call->page);
    if (cursor) {
        json_object_set_new(call->extras, "next", json_string(cursor));
        call_say(call, "There are more rows. For the next page, add --after %s", cursor);
    }
    if (shown_as(call) == SHOWN_AS_TABLE)
        table_writer_end(call->writer, call->extras);
}

/* The entry leaves out free text, since a URL may hold a password. */
static bool audit_command(void *data, GError **error G_GNUC_UNUSED)
{
    const Call *call = data;
    g_autoptr(GString) command = g_string_new(call->operation->command);
    for (guint i = 0; i < call->arguments->len; i++) {
        const Argument *argument = &g_array_index(call->arguments, Argument, i);
        ParameterType type = argument->parameter.type;
        if (argument->text && argument->parameter.positional && type != PARAMETER_TEXT &&
            type != PARAMETER_FILE)
            g_string_append_printf(command, " %s", argument->text);
    }
    audit(call->context, "command.ran", "command", command->str, "tenant",
          call_text_or_empty(call, "tenant"));
    return true;
}

bool call_log_reason(Call *call, GError **error)
{
    call_prepare_context(call);
    return store_write(call->context->store, audit_command, call, error);
}

static bool may_read_audit(const Call *call)
{
    return !call->caller || FOR_READERS & 1U << call->caller->role;
}

static bool handle_read(void *data, GError **error)
{
    Call *call = data;
    if (call->caller && may_read_audit(call))
        call->audit_position = store_get_chain_head(call->context->store, CHAIN_AUDIT).length;
    return call->operation->handle(call, error);
}

/* The follow-up is not checked for staleness, since the change is stored by then. */
static bool handle_change(Call *call, bool (*follow_up)(Call *call, GError **error), GError **error)
{
    Context *context = call->context;
    int64_t entries_before = context->audit_entries;
    g_auto(EditBasis) basis = {call->based_on, call->only_adds, may_read_audit(call)};
    context->editor = call->editor;
    context->basis = call->based_on || call->only_adds ? &basis : NULL;
    bool is_done = call->operation->handle(call, error);
    context->basis = NULL;
    is_done = is_done && follow_up(call, error);
    context->editor = NULL;
    bool is_reason_unlogged = context->reason && context->audit_entries == entries_before;
    return is_done && (!is_reason_unlogged || call_log_reason(call, error) ||
                       fail_within(error, "the command is done, but its reason was not logged: "));
}

static bool handle(Call *call, bool (*follow_up)(Call *call, GError **error), GError **error)
{
    StoreUse use = call->context ? call->operation->store_use : STORE_UNOPENED;
    if (use == STORE_CHANGED)
        return handle_change(call, follow_up, error);
    return (use == STORE_READ ? store_read(call->context->store, handle_read, call, error)
                              : call->operation->handle(call, error)) &&
           follow_up(call, error);
}

bool call_fetch(Call *call, GError **error)
{
    return !call->operation->fetch || call->fetched.data || call->operation->fetch(call, error);
}

static const Column *columns_of(Call *call, GError **error)
{
    const Operation *operation = call->operation;
    if (!operation->add_columns)
        return operation->columns;
    call->columns = g_array_new(true, false, sizeof(Column));
    call->strings = g_string_chunk_new(64);
    for (const Column *column = operation->columns; column->name; column++)
        g_array_append_vals(call->columns, column, 1);
    return operation->add_columns(call, call->columns, error) ? (const Column *)call->columns->data
                                                              : NULL;
}

bool call_run(Call *call, bool (*follow_up)(Call *call, GError **error), GError **error)
{
    const Operation *operation = call->operation;
    if (call->context) {
        call_prepare_context(call);
        call->file = call_described_file(call);
    }
    const Column *columns = columns_of(call, error);
    if (operation->columns && !(columns && call_start_rows(call, columns, operation->shown, error)))
        return false;
    if (!handle(call, follow_up, error))
        return false;
    if (operation->columns)
        call_end_rows(call);
    return true;
}
