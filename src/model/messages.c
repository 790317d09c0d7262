#include "model/messages.h"

#include "base/text.h"
#include "model/message_parser.h"

#define FAULT_CODE_PREFIX "fault.at_"

typedef struct {
    GString *text;
    Wording wording;
    bool in_backticks;
} Writer;

static Slice slice_of(const char *text)
{
    return (Slice){text, text + strlen(text)};
}

static bool slices_equal(Slice left, Slice right)
{
    return slice_length(left) == slice_length(right) &&
           memcmp(left.start, right.start, slice_length(left)) == 0;
}

static json_t *slice_json(Slice slice)
{
    return json_stringn(slice.start, slice_length(slice));
}

/* NULL if the message has none of that name. */
static const MessageArgument *find_argument(const ParsedMessage *message, Slice name)
{
    for (int i = 0; i < message->count; i++)
        if (slices_equal(message->arguments[i].placeholder.name, name))
            return &message->arguments[i];
    return NULL;
}

static void write_slice(Writer *writer, Slice slice)
{
    g_string_append_len(writer->text, slice.start, (gssize)slice_length(slice));
}

static void write_flag(Writer *writer, Slice name)
{
    const char *quote = writer->in_backticks ? "" : "`";
    name.start += strspn(name.start, "-");
    g_string_append_printf(writer->text, "%s--%.*s%s", quote, (int)slice_length(name), name.start,
                           quote);
}

static bool is_body(const MessageArgument *argument)
{
    return slices_equal(argument->placeholder.name, slice_of("file")) &&
           slices_equal(argument->value, slice_of("the body"));
}

/* A page has one upload, so "the body: line 2" needs no name. Gives the bytes of that prefix. */
static size_t needless_prefix_bytes(const ParsedMessage *message, const char *template)
{
    static const char *const prefixes[] = {"{file}: ", "{file}："};
    for (size_t i = 0; i < G_N_ELEMENTS(prefixes); i++)
        if (g_str_has_prefix(template, prefixes[i]) && is_body(&message->arguments[0]))
            return strlen(prefixes[i]);
    return 0;
}

static void write_message(Writer *writer, const ParsedMessage *message);

// NOLINTNEXTLINE(misc-no-recursion): the parser bounds how deeply messages nest
static void write_argument(Writer *writer, const MessageArgument *argument)
{
    if (argument->nested)
        write_message(writer, argument->nested);
    else if (argument->placeholder.kind == PLACEHOLDER_PARAMETER)
        write_flag(writer, argument->value);
    else if (is_body(argument))
        g_string_append(writer->text, writer->wording == WORDING_CHINESE ? "文件" : "the file");
    else
        write_slice(writer, argument->value);
}

// NOLINTNEXTLINE(misc-no-recursion): the parser bounds how deeply messages nest
static void write_message(Writer *writer, const ParsedMessage *message)
{
    const MessageEntry *entry = message->entry;
    bool is_translated = writer->wording == WORDING_CHINESE;
    const char *next = is_translated ? entry->chinese : entry->english;
    size_t skipped_bytes = needless_prefix_bytes(message, next);
    next += skipped_bytes;
    for (int position = skipped_bytes > 0; *next;) {
        if (*next == '{') {
            Slice name = placeholder_read(&next).name;
            const MessageArgument *argument =
                is_translated ? find_argument(message, name) : &message->arguments[position++];
            if (argument)
                write_argument(writer, argument);
        } else if (g_str_has_prefix(next, "--") && !writer->in_backticks) {
            Slice flag = {next, next + strspn(next, G_CSET_a_2_z "-")};
            write_flag(writer, flag);
            next = flag.end;
        } else {
            writer->in_backticks ^= *next == '`';
            g_string_append_c(writer->text, *next++);
        }
    }
}

/* Takes the text that was parsed, and NULL if it is not known. */
static void write_line(Writer *writer, const ParsedMessage *message, Slice text)
{
    if (message && writer->wording != WORDING_AS_WRITTEN)
        write_message(writer, message);
    else
        write_slice(writer, text);
}

static bool has_code(const ParsedMessage *message)
{
    return message && !text_equal(message->entry->code, NO_CODE);
}

/* Punctuation around one message, such as a full stop, leaves that message's code in force. */
static const ParsedMessage *unwrap(const ParsedMessage *message)
{
    while (message && !has_code(message) && message->count == 1)
        message = message->arguments[0].nested;
    return message;
}

// NOLINTNEXTLINE(misc-no-recursion): the parser bounds how deeply messages nest
static json_t *code_and_arguments(const ParsedMessage *message)
{
    json_t *arguments = json_object();
    message = unwrap(message);
    for (int i = 0; has_code(message) && i < message->count; i++) {
        const MessageArgument *argument = &message->arguments[i];
        Slice name = argument->placeholder.name, value = argument->value;
        PlaceholderKind kind = argument->placeholder.kind;
        const ParsedMessage *nested = unwrap(argument->nested);
        if (kind == PLACEHOLDER_PLURAL || slices_equal(name, slice_of("more")))
            continue;
        if (kind == PLACEHOLDER_PARAMETER)
            value.start += strspn(value.start, "-");
        json_object_setn_new(arguments, name.start, slice_length(name),
                             has_code(nested) ? code_and_arguments(nested) : slice_json(value));
    }
    return json_pack("{ss so}", "code",
                     has_code(message) ? message->entry->code : UNKNOWN_MESSAGE_CODE, "arguments",
                     arguments);
}

static json_t *describe_fault(const ParsedMessage *fault, Wording wording)
{
    const MessageArgument *line = find_argument(fault, slice_of("line")),
                          *column = find_argument(fault, slice_of("column")),
                          *cause = find_argument(fault, slice_of("cause"));
    g_autoptr(GString) text = g_string_new(NULL);
    write_line(&(Writer){text, wording}, cause->nested, cause->value);
    json_t *described =
        json_pack("{sI so? ss}", "line", (json_int_t)g_ascii_strtoll(line->value.start, NULL, 10),
                  "column", column ? slice_json(column->value) : NULL, "text", text->str);
    json_object_update_new(described, code_and_arguments(cause->nested));
    return described;
}

json_t *message_describe(const char *english_text, Wording wording)
{
    g_autofree char *valid = g_utf8_make_valid(english_text, -1);
    g_auto(GStrv) lines = g_strsplit(valid, "\n", -1);
    g_autoptr(MessageParser) parser = message_parser_new();
    g_autoptr(GString) text = g_string_new(NULL);
    json_auto_t *faults = json_array();
    const ParsedMessage *first = NULL;
    for (char **line = lines; *line; line++) {
        Slice words = slice_of(*line + strspn(*line, " "));
        const ParsedMessage *message = message_parse(parser, words);
        g_string_append_printf(text, "%s%*s", line == lines ? "" : "\n", (int)(words.start - *line),
                               "");
        write_line(&(Writer){text, wording}, message, words);
        if (line == lines)
            first = message;
        if (message && g_str_has_prefix(message->entry->code, FAULT_CODE_PREFIX))
            json_array_append_new(faults, describe_fault(message, wording));
    }
    json_t *described = code_and_arguments(first);
    json_object_set_new(described, "text", json_string(text->str));
    if (json_array_size(faults) > 0)
        json_object_set(described, "faults", faults);
    return described;
}

char *message_translate(const char *english_text, Wording wording)
{
    if (wording == WORDING_AS_WRITTEN)
        return g_strdup(english_text);
    json_auto_t *described = message_describe(english_text, wording);
    return g_strdup(json_string_value(json_object_get(described, "text")));
}
