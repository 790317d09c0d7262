#include "server/api/declarations.h"

#include "platform/kernel/operation.h"
#include "server/admin/registry.h"

static const char *const parameter_types[] = {
    [PARAMETER_TEXT] = "text",       [PARAMETER_NAME] = "text",
    [PARAMETER_LONG_NAME] = "text",  [PARAMETER_TENANT] = "text",
    [PARAMETER_SWITCH] = "switch",   [PARAMETER_COUNT] = "count",
    [PARAMETER_GPUS] = "decimal",    [PARAMETER_MONEY] = "money",
    [PARAMETER_SECRET] = "secret",   [PARAMETER_CHOICE] = "choice",
    [PARAMETER_TIME] = "time",       [PARAMETER_MONTH] = "month",
    [PARAMETER_ZONE] = "zone",       [PARAMETER_LANGUAGE] = "language",
    [PARAMETER_PUBLIC_KEY] = "text", [PARAMETER_FILE] = "file",
};

static const char *type_of(const Parameter *parameter)
{
    const char *type = parameter_types[parameter->type];
    return type ? type : "text";
}

static json_t *describe_choices(const char *const *choices)
{
    json_t *described = choices ? json_array() : NULL;
    for (; choices && *choices; choices++)
        json_array_append_new(described, json_string(*choices));
    return described;
}

static json_t *describe_columns(const Operation *operation)
{
    static const char *const types[] = {
        [COLUMN_TEXT] = "text",         [COLUMN_COUNT] = "count", [COLUMN_DECIMAL] = "decimal",
        [COLUMN_TIME] = "time",         [COLUMN_MONEY] = "money", [COLUMN_PRICE] = "money",
        [COLUMN_QUANTITY] = "quantity", [COLUMN_UNIT] = "text"};
    if (!operation->columns || operation->store_use != STORE_READ)
        return NULL;
    json_t *described = json_array();
    for (const Column *column = operation->columns; column->name; column++)
        json_array_append_new(described, json_pack("{ss ss so*}", "name", column->name, "type",
                                                   types[column->type], "choices",
                                                   describe_choices(column->choices)));
    return described;
}

static json_t *describe_parameter(const Parameter *parameter, Wording wording)
{
    g_autofree char *help = parameter->help ? message_translate(parameter->help, wording) : NULL;
    json_t *choices = describe_choices(parameter->choices);
    return json_pack("{ss ss ss* sb sb so* ss*}", "name", parameter->name, "type",
                     type_of(parameter), "help", help, "required", parameter->required,
                     "positional", parameter->positional, "choices", choices, "default",
                     parameter->default_text);
}

static json_t *describe_row(const Operation *operation, Wording wording)
{
    if (!operation_takes_file(operation) || !operation->parameters[0].row)
        return NULL;
    json_t *row = json_array();
    for (const Parameter *column = operation->parameters[0].row; column->name; column++)
        json_array_append_new(row, describe_parameter(column, wording));
    return row;
}

static json_t *describe_operation(const Operation *operation, const Caller *caller, Wording wording)
{
    g_autofree char *summary = message_translate(operation->summary, wording);
    json_t *described = json_array();
    g_autoptr(GArray) parameters = operation_parameters(operation);
    for (guint i = 0; i < parameters->len; i++)
        if (!g_array_index(parameters, Parameter, i).is_local)
            json_array_append_new(
                described, describe_parameter(&g_array_index(parameters, Parameter, i), wording));
    bool is_allowed =
        operation->roles & 1U << caller->role && (!caller->project || operation->honours_project);
    return json_pack("{ss ss ss ss sb sb so so* so*}", "command", operation->command, "summary",
                     summary, "method", operation->method, "route", operation->route, "allowed",
                     is_allowed, "has_no_page", operation->has_no_page, "parameters", described,
                     "row", describe_row(operation, wording), "columns",
                     describe_columns(operation));
}

Reply declarations_answer(Context *context G_GNUC_UNUSED, const Request *request,
                          const Caller *caller)
{
    Wording wording = language_wording(request_language(request));
    json_t *described = json_array();
    for (const Operation *const *operation = operations; *operation; operation++)
        if ((*operation)->route)
            json_array_append_new(described, describe_operation(*operation, caller, wording));
    json_auto_t *body = json_pack("{so}", "data", described);
    return (Reply){200, "application/json", .text = json_dumps(body, JSON_COMPACT)};
}
