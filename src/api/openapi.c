#include "api/openapi.h"

#include "api/problem.h"
#include "api/routes.h"
#include "record/outcome.h"

static json_t *parameter_schema(const Parameter *parameter)
{
    json_t *schema = json_pack("{ss}", "type",
                               parameter->type == PARAMETER_SWITCH  ? "boolean"
                               : parameter->type == PARAMETER_COUNT ? "integer"
                                                                    : "string");
    if (parameter->choices) {
        json_t *choices = json_array();
        for (const char *const *choice = parameter->choices; *choice; choice++)
            json_array_append_new(choices, json_string(*choice));
        json_object_set_new(schema, "enum", choices);
    }
    return schema;
}

static json_t *result_schema(const Column *columns)
{
    json_t *cells = json_object();
    for (const Column *column = columns; column->name; column++)
        json_object_set_new(cells, column->name,
                            json_pack("{s[ss] ss*}", "type",
                                      column->type == COLUMN_COUNT ? "integer" : "string", "null",
                                      "format", column->type == COLUMN_TIME ? "date-time" : NULL));
    return json_pack("{ss s[s] s{s{ss s{ss so}} s{ss} s{ss s{ss}} s{ss}}}", "type", "object",
                     "required", "data", "properties", "data", "type", "array", "items", "type",
                     "object", "properties", cells, "next", "type", "string", "messages", "type",
                     "array", "items", "type", "string", "needs_person", "type", "boolean");
}

static json_t *body_of(const char *description, const char *media_type, json_t *schema)
{
    return json_pack("{ss s{s{so*}}}", "description", description, "content", media_type, "schema",
                     schema);
}

/* Returns the route's entry, for the caller to add to. */
static json_t *add_route(json_t *paths, const char *method, const char *route, const char *summary,
                         json_t *result_json_schema)
{
    if (!json_object_get(paths, route))
        json_object_set_new(paths, route, json_object());
    json_t *entry = json_pack("{ss s{so so}}", "summary", summary, "responses", "200",
                              body_of("Done", "application/json", result_json_schema), "default",
                              body_of("Refused, or failed", PROBLEM_MEDIA_TYPE, NULL));
    g_autofree char *key = g_ascii_strdown(method, -1);
    json_object_set_new(json_object_get(paths, route), key, entry);
    return entry;
}

static void add_operation(json_t *paths, const Operation *operation)
{
    json_t *entry = add_route(paths, operation->method, operation->route, operation->summary,
                              operation->columns ? result_schema(operation->columns) : NULL);
    json_t *responses = json_object_get(entry, "responses");
    if (operation->media_type) {
        json_object_set_new(responses, "200", body_of("Done", operation->media_type, NULL));
    } else if (!operation->columns) {
        json_object_del(responses, "200");
        json_object_set_new(responses, "204", json_pack("{ss}", "description", "Stored"));
    }
    if (operation == &tenants_access_operation)
        json_object_set_new(responses, "403",
                            body_of("It may not run, or is not known", PROBLEM_MEDIA_TYPE, NULL));
    g_autofree char *id = g_strdelimit(g_strdup(operation->command), " -", '_');
    json_t *roles = json_array(), *listed = json_array();
    json_object_update_new(entry, json_pack("{ss s[{so}] so}", "operationId", id, "security",
                                            "token", roles, "parameters", listed));
    for (Role role = 0; role < ROLE_COUNT; role++)
        if (operation->roles & 1U << role)
            json_array_append_new(roles, json_string(role_names[role]));

    g_autoptr(GArray) parameters = operation_parameters(operation);
    for (guint i = 0; i < parameters->len; i++) {
        const Parameter *parameter = &g_array_index(parameters, Parameter, i);
        g_autofree char *in_braces = g_strconcat("{", parameter->name, "}", NULL);
        bool in_path = strstr(operation->route, in_braces) != NULL;
        if (parameter->type == PARAMETER_FILE)
            json_object_set_new(entry, "requestBody",
                                body_of(parameter->help,
                                        parameter->media_type ? parameter->media_type : "text/csv",
                                        NULL));
        else if (!parameter->is_local)
            json_array_append_new(listed, json_pack("{ss ss sb ss so}", "name", parameter->name,
                                                    "in", in_path ? "path" : "query", "required",
                                                    in_path || parameter->required, "description",
                                                    parameter->help, "schema",
                                                    parameter_schema(parameter)));
    }
}

char *openapi_document(void)
{
    json_t *paths = json_object();
    for (const Operation *const *operation = operations; *operation; operation++)
        if ((*operation)->route)
            add_operation(paths, *operation);
    json_object_update_new(
        add_route(paths, "POST", BATCH_ROUTE, "Store an agent's batch", NULL),
        json_pack("{s[] so}", "security", "requestBody",
                  body_of("A batch, which the node's key has signed", BATCH_MEDIA_TYPE, NULL)));
    json_object_set_new(add_route(paths, "GET", HEALTH_ROUTE, "Answer once ready", NULL),
                        "security", json_array());
    add_route(paths, "GET", OPENAPI_ROUTE, "Describe every route", NULL);
    json_auto_t *document =
        json_pack("{ss s{ss ss} s[{s[]}] so s{s{s{ss ss}}}}", "openapi", "3.1.0", "info", "title",
                  "gpumeter", "version", VERSION, "security", "token", "paths", paths, "components",
                  "securitySchemes", "token", "type", "http", "scheme", "bearer");
    return json_dumps(document, JSON_INDENT(2));
}
