#include "model/message_parser.h"

#include <string.h>

enum {
    WORDY_BYTES_MIN = 16, /* a template with fewer bytes of its own has hardly any words */
    DEPTH_MAX = 8,
    STEPS_MAX = 20000, /* for a line. A step tries one end for an argument. */
    PIECE_STEPS = 100, /* what it costs to try all templates on one more piece */
};

/* The result for one piece of the text, which several ways to split the line may ask for. */
typedef struct {
    Slice text;
    ParsedMessage best;
} Piece;

struct MessageParser {
    GHashTable *pieces; /* a set of Piece */
    int depth, steps;
};

static guint hash_piece(gconstpointer piece)
{
    Slice text = ((const Piece *)piece)->text;
    return g_direct_hash(text.start) * 31 + (guint)slice_length(text);
}

static gboolean is_same_piece(gconstpointer left, gconstpointer right)
{
    const Piece *one = left, *other = right;
    return one->text.start == other->text.start && one->text.end == other->text.end;
}

MessageParser *message_parser_new(void)
{
    MessageParser *parser = g_new(MessageParser, 1);
    *parser = (MessageParser){g_hash_table_new_full(hash_piece, is_same_piece, g_free, NULL)};
    return parser;
}

void message_parser_free(MessageParser *parser)
{
    g_hash_table_unref(parser->pieces);
    g_free(parser);
}

Placeholder placeholder_read(const char **template)
{
    const char *name = *template + 1, *end = strchr(name, '}');
    *template = end + 1;
    if (end == name + 1 && *name == PLACEHOLDER_PLURAL)
        return (Placeholder){PLACEHOLDER_PLURAL, {name, end}};
    return g_ascii_ispunct(*name) ? (Placeholder){(PlaceholderKind)*name, {name + 1, end}}
                                  : (Placeholder){PLACEHOLDER_VALUE, {name, end}};
}

/* The longest start of the text that an argument of this kind could be. */
static const char *furthest_end(PlaceholderKind kind, Slice text)
{
    const char *allowed = kind == PLACEHOLDER_NUMBER      ? G_CSET_DIGITS "-.,"
                          : kind == PLACEHOLDER_PARAMETER ? G_CSET_DIGITS G_CSET_a_2_z "-_"
                          : kind == PLACEHOLDER_PLURAL    ? "es"
                                                          : NULL;
    return allowed ? MIN(text.end, text.start + strspn(text.start, allowed)) : text.end;
}

static bool has_letters(Slice text)
{
    while (text.start < text.end && !g_ascii_isalpha(*text.start))
        text.start++;
    return text.start < text.end;
}

static const ParsedMessage *parse_piece(MessageParser *parser, Slice text);

// NOLINTBEGIN(misc-no-recursion): DEPTH_MAX and MESSAGE_ARGUMENTS_MAX bound it

/* Takes a message that fits, parses its nested ones, and keeps it if it is the best so far. */
static void weigh(MessageParser *parser, ParsedMessage fitting, ParsedMessage *best)
{
    fitting.known_bytes = fitting.own_bytes;
    for (int i = 0; i < fitting.count; i++) {
        MessageArgument *argument = &fitting.arguments[i];
        if (argument->placeholder.kind != PLACEHOLDER_MESSAGE || !slice_length(argument->value))
            continue;
        argument->nested = parse_piece(parser, argument->value);
        if (argument->nested)
            fitting.known_bytes += argument->nested->known_bytes;
        else if (fitting.own_bytes < WORDY_BYTES_MIN && has_letters(argument->value))
            return;
    }
    /* A colon before unknown text may as well be inside the value that precedes it. */
    if (fitting.own_bytes == strlen(": ") && fitting.count == 2 && !fitting.arguments[1].nested)
        fitting.known_bytes -= fitting.own_bytes;
    if (fitting.known_bytes > best->known_bytes ||
        (fitting.known_bytes == best->known_bytes && fitting.own_bytes > best->own_bytes))
        *best = fitting;
}

/* Tries each way in which the rest of a template fits the rest of the text. */
static void fit(MessageParser *parser, const char *template, Slice text, ParsedMessage *partial,
                ParsedMessage *best)
{
    size_t own_bytes = partial->own_bytes;
    for (; *template && *template != '{'; template ++, text.start++, own_bytes++)
        if (text.start == text.end || *text.start != *template)
            return;
    if (!*template) {
        partial->own_bytes = own_bytes;
        if (text.start == text.end)
            weigh(parser, *partial, best);
        return;
    }
    int position = partial->count;
    g_assert(position < MESSAGE_ARGUMENTS_MAX);
    Placeholder placeholder = placeholder_read(&template);
    bool may_be_empty =
        placeholder.kind != PLACEHOLDER_NUMBER && placeholder.kind != PLACEHOLDER_PARAMETER;
    size_t follower_bytes = strcspn(template, "{");
    const char *furthest = furthest_end(placeholder.kind, text);
    for (const char *end = *template ? text.start : text.end; end <= furthest; end++) {
        end = memmem(end, (size_t)(text.end - end), template, follower_bytes);
        if (!end || end > furthest || ++parser->steps > STEPS_MAX)
            return;
        if (end == text.start && !may_be_empty)
            continue;
        partial->arguments[position] = (MessageArgument){placeholder, {text.start, end}};
        partial->count = position + 1;
        partial->own_bytes = own_bytes;
        fit(parser, template, (Slice){end, text.end}, partial, best);
    }
}

static ParsedMessage find_best(MessageParser *parser, Slice text)
{
    g_autofree char *whole = g_strndup(text.start, slice_length(text));
    const MessageEntry *fixed = message_catalogue_find(whole);
    if (fixed)
        return (ParsedMessage){fixed, slice_length(text), slice_length(text)};
    ParsedMessage partial = {0}, best = {0};
    for (partial.entry = message_catalogue(); partial.entry->code; partial.entry++) {
        partial.count = 0;
        partial.own_bytes = 0;
        fit(parser, partial.entry->english, text, &partial, &best);
    }
    return best;
}

static const ParsedMessage *parse_piece(MessageParser *parser, Slice text)
{
    Piece *piece = g_hash_table_lookup(parser->pieces, &(Piece){text});
    if (!piece && parser->depth < DEPTH_MAX && parser->steps < STEPS_MAX) {
        piece = g_memdup2(&(Piece){text}, sizeof *piece);
        g_hash_table_add(parser->pieces, piece);
        parser->steps += PIECE_STEPS;
        parser->depth++;
        piece->best = find_best(parser, text);
        parser->depth--;
    }
    return piece && piece->best.entry ? &piece->best : NULL;
}

// NOLINTEND(misc-no-recursion)

const ParsedMessage *message_parse(MessageParser *parser, Slice line)
{
    parser->steps = 0;
    return parse_piece(parser, line);
}
