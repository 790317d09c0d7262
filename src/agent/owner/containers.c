/* Docker and Podman containers, through the API that both have. Only GET requests are made.
 *
 * Each reading lists the running and the paused containers, and inspects those that are new. A
 * container's owner is its label gpumeter.tenant, and gpumeter.session names its lease. A label
 * that the image has too is ignored, because a tenant may have built the image.
 *
 * A labelled container is allocated the GPUs of its --gpus and --device for as long as it runs. One
 * with no label counts only where it has a process, or else a monitoring container that sees every
 * GPU would halve every share. A process is matched to its container by its cgroup. */
#include "agent/client.h"
#include "agent/listed_labels.h"
#include "agent/owner/container_devices.h"
#include "agent/owner/scheduler.h"

#define LEASE_LABEL "gpumeter.session"
#define UNIT_LABEL "PODMAN_SYSTEMD_UNIT"
/* Left to themselves, Docker also lists containers that wait to be restarted, and Podman leaves out
 * paused ones. The filter is {"status":["running","paused"]}. */
#define LIST_QUERY "?all=true&filters=%7B%22status%22%3A%5B%22running%22%2C%22paused%22%5D%7D"

enum {
    REPLY_BYTES_MAX = 8 << 20
};

/* None of this changes while the container exists, so it is inspected once. */
typedef struct {
    char *owner, *lease; /* each may be NULL */
    char *labels;        /* those that --labels lists, even from its image */
    bool is_labelled_by_image;
    char *unit;      /* the systemd service that runs it, or NULL */
    GArray *devices; /* of container_devices_parse() */
} Container;

typedef struct {
    const Options *options;
    Client *client;      /* NULL without --container-socket */
    GHashTable *running; /* by id */
} Engine;

static void container_free(gpointer data)
{
    Container *container = data;
    g_free(container->owner);
    g_free(container->lease);
    g_free(container->labels);
    g_free(container->unit);
    g_array_unref(container->devices);
    g_free(container);
}

static GHashTable *containers_new(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, container_free);
}

static void *open_engine(const Options *options)
{
    Engine *engine = g_new(Engine, 1);
    *engine = (Engine){options, .running = containers_new()};
    if (options->container_socket) {
        engine->client = client_new(REPLY_BYTES_MAX, options->read_timeout_ms);
        curl_easy_setopt(engine->client->transfer, CURLOPT_UNIX_SOCKET_PATH,
                         options->container_socket);
    }
    return engine;
}

static void close_engine(void *scheduler)
{
    Engine *engine = scheduler;
    g_clear_pointer(&engine->client, client_free);
    g_hash_table_unref(engine->running);
    g_free(engine);
}

/* `id` may be NULL, for the list. */
static json_t *ask(const Engine *engine, const char *noun, const char *id, GError **error)
{
    g_autofree char *escaped = id ? g_uri_escape_string(id, ":", false) : NULL;
    g_autofree char *url = g_strconcat("http://localhost/", noun, id ? "/" : "", id ? escaped : "",
                                       "/json", id ? "" : LIST_QUERY, NULL);
    if (!client_get(engine->client, url, error))
        return NULL;
    json_t *reply =
        json_loads(engine->client->body->str, JSON_DECODE_INT_AS_REAL | JSON_ALLOW_NUL, NULL);
    if (!reply)
        g_set_error(error, ERROR_DOMAIN, ERROR_INPUT, "the reply is not JSON");
    return reply;
}

static const json_t *all_labels_of(const json_t *inspected)
{
    return json_object_get(json_object_get(inspected, "Config"), "Labels");
}

static const char *label_of(const json_t *inspected, const char *name)
{
    return json_string_value(json_object_get(all_labels_of(inspected), name));
}

/* Returns a copy of the label, or NULL if it is missing or inherited from the image. */
static char *operators_label(Container *container, const json_t *inspected, const json_t *image,
                             const char *name)
{
    const char *value = label_of(inspected, name);
    bool is_inherited = value && g_strcmp0(value, label_of(image, name)) == 0;
    container->is_labelled_by_image |= is_inherited;
    return is_inherited || text_is_empty(value) ? NULL : g_strdup(value);
}

static Container *inspect(const Engine *engine, const char *id, GError **error)
{
    json_auto_t *inspected = ask(engine, "containers", id, error);
    if (!inspected)
        return NULL;
    const char *label = engine->options->tenant_label;
    const char *image_id = json_string_value(json_object_get(inspected, "Image"));
    bool needs_image = !text_is_empty(image_id) &&
                       (label_of(inspected, label) || label_of(inspected, LEASE_LABEL));
    json_auto_t *image = needs_image ? ask(engine, "images", image_id, error) : NULL;
    if (needs_image && !image)
        return NULL;
    Container *container = g_new(Container, 1);
    *container =
        (Container){.unit = g_strdup(label_of(inspected, UNIT_LABEL)),
                    .devices = container_devices_parse(json_object_get(inspected, "HostConfig"))};
    container->labels =
        listed_labels_pick(engine->options->listed_labels, all_labels_of(inspected), id);
    container->owner = operators_label(container, inspected, image, label);
    container->lease = operators_label(container, inspected, image, LEASE_LABEL);
    return container;
}

static void add_engine_trouble(const Engine *engine, const GError *error, Reading *reading)
{
    reading_add_trouble(reading, "cannot query the container engine at %s: %s",
                        engine->options->container_socket, error->message);
}

static bool refresh(Engine *engine, Reading *reading)
{
    g_autoptr(GError) error = NULL;
    json_auto_t *list = ask(engine, "containers", NULL, &error);
    if (!list) {
        add_engine_trouble(engine, error, reading);
        return false;
    }
    g_autoptr(GHashTable) known = engine->running;
    engine->running = containers_new();
    for (size_t i = 0; i < json_array_size(list); i++) {
        const char *id = json_string_value(json_object_get(json_array_get(list, i), "Id"));
        gpointer key = NULL, container = NULL;
        if (id && !g_hash_table_steal_extended(known, id, &key, &container) && !error)
            container = inspect(engine, id, &error);
        if (container)
            g_hash_table_insert(engine->running, key ? key : g_strdup(id), container);
        if (container && ((Container *)container)->is_labelled_by_image)
            reading_add_trouble(reading,
                                "container %.12s has a label that its image has too, which is not "
                                "believed; set the label only on the container",
                                id);
        if (error && error->code != ERROR_NOT_FOUND) /* Not found means that it has just ended. */
            add_engine_trouble(engine, error, reading);
        if (error && error->code != ERROR_SYSTEM) /* A failing engine is not asked again. */
            g_clear_error(&error);
    }
    return true;
}

static GpuSession session_of(const Engine *engine, const char *id, Reading *reading)
{
    const Container *container = g_hash_table_lookup(engine->running, id);
    const char *how = !engine->client ? "whose labels need --container-socket"
                      : !container    ? "which the engine does not list"
                      : container->owner || container->lease ? "by its label"
                      : container->is_labelled_by_image
                          ? "whose label comes from its image and is not believed"
                          : "which has no label";
    return (GpuSession){container ? container->owner : NULL,
                        reading_keep(reading, "container/%.12s", id),
                        .lease = container ? container->lease : NULL,
                        .why = reading_keep(reading, "container %.12s, %s", id, how),
                        .labels = container ? container->labels : NULL};
}

static void allocate_gpus(const Engine *engine, const char *id, const Container *container,
                          Reading *reading)
{
    for (guint i = 0; i < reading->gpus->len; i++)
        if (container_devices_include(container->devices, reading->gpus->pdata[i]))
            gpu_holder(reading, reading->gpus->pdata[i], session_of(engine, id, reading))
                ->scheduled_milligpus = WHOLE_GPU;
    const char *unplaced = container_devices_find_unplaced(container->devices, reading);
    if (unplaced)
        reading_add_trouble(reading,
                            "container %.12s has %s, which matches no GPU that the agent can read, "
                            "so idle time on it is not billed; name the GPU by its UUID, or bill "
                            "the container with a lease",
                            id, text_excerpt(unplaced).text);
}

/* While the engine cannot be reached, the containers that it last listed keep their owners, but
 * count only where they have a process. */
static void add_allocations(void *scheduler, Reading *reading)
{
    Engine *engine = scheduler;
    if (!engine->client || !refresh(engine, reading))
        return;
    GHashTableIter running;
    g_hash_table_iter_init(&running, engine->running);
    for (gpointer id, value; g_hash_table_iter_next(&running, &id, &value);) {
        const Container *container = value;
        if (container->owner || container->lease || container->is_labelled_by_image)
            allocate_gpus(engine, id, container, reading);
    }
}

/* A user who is given a service's cgroup can name its children after anyone's container. So the
 * engine must say that this service runs the container, unless the process is root's. */
static bool is_in_container(const Engine *engine, const ProcessFacts *process)
{
    const Cgroup *cgroup = &process->cgroup;
    if (cgroup->kind != CGROUP_CONTAINER)
        return false;
    const Container *container = g_hash_table_lookup(engine->running, cgroup->id.text);
    return !*cgroup->service.text || process->uid == 0 ||
           (container && g_strcmp0(container->unit, cgroup->service.text) == 0);
}

static bool claim_process(void *scheduler, const ProcessFacts *process,
                          const Gpu *gpu G_GNUC_UNUSED, Reading *reading, GpuSession *session)
{
    if (!is_in_container(scheduler, process))
        return false;
    *session = session_of(scheduler, process->cgroup.id.text, reading);
    return true;
}

const SchedulerKind container_scheduler = {open_engine, close_engine, add_allocations,
                                           claim_process};
