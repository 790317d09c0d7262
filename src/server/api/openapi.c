#include "server/api/openapi.h"

#include "format/cell.h"
#include "platform/kernel/operation.h"
#include "record/outcome.h"
#include "server/admin/registry.h"
#include "server/api/assets.h"
#include "server/api/cloud_events.h"
#include "server/api/identity.h"
#include "server/api/problem.h"

#define PROBLEM_MEMBERS                                                                            \
    "type:string title:string status:integer detail:string parameter:string "                      \
    "code:string arguments:object faults:array"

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
    return parameter->may_repeat ? json_pack("{ss so}", "type", "array", "items", schema) : schema;
}

/* Takes "name:type name:type". Any member may be null. */
static json_t *object_schema(const char *members)
{
    json_t *properties = json_object();
    g_auto(GStrv) words = g_strsplit_set(members, " :", -1);
    for (char **word = words; *word; word += 2)
        json_object_set_new(properties, word[0], json_pack("{s[ss]}", "type", word[1], "null"));
    return json_pack("{ss so}", "type", "object", "properties", properties);
}

static json_t *result_schema(const Column *columns, const char *extras)
{
    json_t *cells = json_object();
    for (const Column *column = columns; column->name; column++)
        json_object_set_new(cells, column->name,
                            json_pack("{s[ss] ss*}", "type",
                                      column->type == COLUMN_COUNT ? "integer" : "string", "null",
                                      "format", column->type == COLUMN_TIME ? "date-time" : NULL));
    json_t *schema = object_schema(extras ? extras : "");
    json_object_set_new(schema, "required", json_pack("[s]", "data"));
    json_object_update_new(json_object_get(schema, "properties"),
                           json_pack("{s{ss s{ss so}} s{ss} s{ss s{ss}} s{ss}}", "data", "type",
                                     "array", "items", "type", "object", "properties", cells,
                                     "next", "type", "string", "messages", "type", "array", "items",
                                     "type", "string", "needs_person", "type", "boolean"));
    json_object_set_new(json_object_get(schema, "properties"), "matching",
                        json_pack("{ss}", "type", "integer"));
    json_object_set_new(json_object_get(schema, "properties"), "message_codes",
                        json_pack("{ss so}", "type", "array", "items",
                                  object_schema("code:string arguments:object faults:array")));
    return schema;
}

static json_t *body_of(const char *description, const char *media_type, json_t *schema)
{
    return json_pack("{ss s{s{so*}}}", "description", description, "content", media_type, "schema",
                     schema);
}

static json_t *problem_body(const char *description)
{
    return body_of(description, PROBLEM_MEDIA_TYPE,
                   json_pack("{ss}", "$ref", "#/components/schemas/Problem"));
}

/* With no roles, the route is open to all. A login stands in for a credential of its role. */
static json_t *security_of(unsigned roles)
{
    json_t *security = json_array();
    for (int is_login = 0; is_login < 2; is_login++) {
        json_auto_t *names = json_array();
        for (Role role = 0; role < ROLE_COUNT; role++)
            if (roles & (is_login ? FOR_READERS_AND_THE_TENANT : roles) & 1U << role)
                json_array_append_new(names, json_string(role_names[role]));
        if (json_array_size(names) > 0)
            json_array_append_new(security, json_pack("{sO}", is_login ? "login" : "token", names));
    }
    return security;
}

/* Returns the route's entry, for the caller to add to. */
static json_t *add_route(json_t *paths, const Service *route, json_t *schema)
{
    if (!json_object_get(paths, route->route))
        json_object_set_new(paths, route->route, json_object());
    json_t *entry =
        json_pack("{ss so s{so so}}", "summary", route->summary, "security",
                  security_of(route->roles), "responses", route->media_type ? "200" : "204",
                  route->media_type ? body_of("Done", route->media_type, schema)
                                    : json_pack("{ss}", "description", "Done"),
                  "default", problem_body("Refused, or failed"));
    g_autofree char *key = g_ascii_strdown(route->method, -1);
    json_object_set_new(json_object_get(paths, route->route), key, entry);
    return entry;
}

static void add_parameter(json_t *listed, const Parameter *parameter, bool in_path)
{
    json_t *entry =
        json_pack("{ss ss sb ss so}", "name", parameter->name, "in", in_path ? "path" : "query",
                  "required", in_path || parameter->required, "description", parameter->help,
                  "schema", parameter_schema(parameter));
    json_array_append_new(listed, entry);
    if (!parameter->former_name)
        return;
    json_t *former = json_deep_copy(entry);
    json_object_update_new(former, json_pack("{ss sb sb}", "name", parameter->former_name,
                                             "required", false, "deprecated", true));
    json_array_append_new(listed, former);
}

static json_t *kept_events_body(void)
{
    json_t *schema = object_schema(KEPT_EVENTS_MEMBERS);
    json_object_set_new(
        json_object_get(schema, "properties"), "data",
        json_pack("{ss so}", "type", "array", "items", object_schema(INVALID_EVENT_MEMBERS)));
    return body_of("With keep-valid: the valid events are stored, and these are not",
                   "application/json", schema);
}

/* A problem that also has the members of the operation's own reply. */
static json_t *denied_access_body(const Operation *operation)
{
    g_autofree char *members =
        g_strjoin(" ", PROBLEM_MEMBERS, operation->extras, "needs_person:boolean", NULL);
    return body_of("The tenant may not run, or is not known", PROBLEM_MEDIA_TYPE,
                   object_schema(members));
}

static json_t *row_members(json_t *members)
{
    return json_object_get(json_object_get(json_object_get(members, "data"), "items"),
                           "properties");
}

/* A route that has a dry run answers with either its own members or those of the dry run. They are
 * described as one object, so that a generated client keeps its type. */
static void allow_dry_run(json_t *response)
{
    json_t *content = json_object_get(response, "content");
    json_t *json = json_object_get(content, "application/json");
    if (!json)
        return;
    json_auto_t *dry_run = result_schema(dry_run_columns, DRY_RUN_EXTRAS);
    json_t *own = json_object_get(json_object_get(json, "schema"), "properties"),
           *added = json_object_get(dry_run, "properties");
    json_object_update_missing(row_members(own), row_members(added));
    json_object_update_missing(own, added);
    json_object_update_new(content, json_pack("{s{} s{}}", "text/csv", "text/plain"));
}

static void add_operation(json_t *paths, const Operation *operation)
{
    bool has_rows = operation->columns && !operation->media_type;
    json_t *schema = has_rows ? result_schema(operation->columns, operation->extras) : NULL;
    if (has_rows && operation_has_state(operation))
        json_object_set_new(
            json_object_get(schema, "properties"), "state",
            json_pack("{ss s[ss]}", "type", "string", "enum", STATE_DONE, STATE_NEEDS_ATTENTION));
    json_t *entry = add_route(paths,
                              &(Service){operation->method, operation->route, operation->summary,
                                         operation->roles,
                                         has_rows ? "application/json" : operation->media_type},
                              schema);
    json_t *responses = json_object_get(entry, "responses");
    if (has_rows)
        json_object_update_new(json_object_get(json_object_get(responses, "200"), "content"),
                               json_pack("{s{} s{}}", "text/csv", "text/plain"));
    if (operation == &tenants_access_operation)
        json_object_set_new(responses, "403", denied_access_body(operation));
    if (operation == &import_events_operation)
        json_object_set_new(responses, "200", kept_events_body());
    if (operation_has_dry_run(operation))
        allow_dry_run(json_object_get(responses, "200"));
    /* Generated clients name their methods by this id, so it keeps the released name. */
    const char *name = operation->former_command ? operation->former_command : operation->command;
    g_autofree char *id = g_strdelimit(g_strdup(name), " -", '_');
    json_t *listed = json_array();
    json_object_update_new(entry, json_pack("{ss so}", "operationId", id, "parameters", listed));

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
            add_parameter(listed, parameter, in_path);
    }
}

char *openapi_document(const Service *services)
{
    json_t *paths = json_object();
    for (const Operation *const *operation = operations; *operation; operation++)
        if ((*operation)->route)
            add_operation(paths, *operation);
    for (const Service *service = services; service->method; service++) {
        json_t *entry =
            add_route(paths, service, service->members ? object_schema(service->members) : NULL);
        if (service->body_members)
            json_object_set_new(entry, "requestBody",
                                body_of("The parameters", "application/json",
                                        object_schema(service->body_members)));
    }
    for (const Asset *asset = assets; asset->path; asset++)
        add_route(paths, &(Service){"GET", asset->path, asset->summary, 0, asset->media_type},
                  NULL);
    json_object_set_new(
        add_route(paths,
                  &(Service){"POST", BATCH_ROUTE, "Store an agent's batch", 0, "application/json"},
                  object_schema("outcome:string")),
        "requestBody",
        body_of("A batch, signed with the node's signing key", BATCH_MEDIA_TYPE, NULL));
    add_route(
        paths,
        &(Service){"GET", HEALTH_ROUTE, "Check that the server is running", 0, "application/json"},
        object_schema("status:string"));
    add_route(paths,
              &(Service){"GET", READINESS_ROUTE, "Check that the server can write to its store", 0,
                         "application/json"},
              object_schema("status:string"));
    json_t *schemes =
        json_pack("{s{ss ss} s{ss ss ss ss}}", "token", "type", "http", "scheme", "bearer", "login",
                  "type", "apiKey", "in", "cookie", "name", LOGIN_COOKIE, "description",
                  "Any method but GET also needs the header " CSRF_HEADER);
    json_auto_t *document =
        json_pack("{ss s{ss ss} s[{s[]}] so s{so s{so}}}", "openapi", "3.1.0", "info", "title",
                  "gpumeter", "version", VERSION, "security", "token", "paths", paths, "components",
                  "securitySchemes", schemes, "schemas", "Problem", object_schema(PROBLEM_MEMBERS));
    return json_dumps(document, JSON_INDENT(2));
}
