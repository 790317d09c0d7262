/* Kubernetes pods, found without the API server, from things that only root writes:
 *
 *   /sys/fs/cgroup                      a pod is running while its cgroup exists
 *   /var/log/pods/NAMESPACE_NAME_UID    gives its name and its namespace, which is the owner
 *   the kubelet's device checkpoint     gives the devices that it has from device plugins
 *   the kubelet's pod resources socket  gives those that it has from resource claims
 *
 * A pod with one of four replicas of a time-sliced GPU is allocated 250 thousandths of it. A
 * process is matched to its pod by its cgroup. Only pod_labels.h asks the API server. */
#include "agent/host.h"
#include "agent/owner/kubelet/device_plugins.h"
#include "agent/owner/kubelet/pod_resources.h"
#include "agent/owner/kubelet/resource_claims.h"
#include "agent/owner/pod_labels.h"
#include "agent/owner/scheduler.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#define CHECKPOINT "device-plugins/kubelet_internal_checkpoint"
#define SOCKET "pod-resources/kubelet.sock"
#define CLAIMS "dra_manager_state"
#define NVIDIA_CLAIMS "plugins/gpu.nvidia.com/checkpoint.json"
#define LOGS "var/log/pods"
#define CGROUPS "sys/fs/cgroup"

typedef struct {
    const Options *options;
    Cgroup own_cgroup;
    /* The live pods by UID, each with its log folder's NAMESPACE_NAME, or NULL. */
    GHashTable *pods;
    bool sees_pods;
    GHashTable *replicas; /* for device_plugins_read() */
    GHashTable *claims;   /* for resource_claims_read() */
    PodLabels *labels;
} Kubernetes;

static GHashTable *pods_new(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
}

static void *open_kubernetes(const Options *options)
{
    g_autofree char *cgroup = host_read(options, "proc/self/cgroup");
    Kubernetes *kubernetes = g_new(Kubernetes, 1);
    *kubernetes =
        (Kubernetes){options,
                     cgroup_parse(cgroup ? cgroup : ""),
                     pods_new(),
                     .replicas = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                     .claims = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free),
                     .labels = pod_labels_new(options)};
    return kubernetes;
}

static void close_kubernetes(void *scheduler)
{
    g_hash_table_unref(((Kubernetes *)scheduler)->pods);
    g_hash_table_unref(((Kubernetes *)scheduler)->replicas);
    g_hash_table_unref(((Kubernetes *)scheduler)->claims);
    pod_labels_free(((Kubernetes *)scheduler)->labels);
    g_free(scheduler);
}

/* `pids` stands for all the hierarchies of cgroups version 1. */
static bool leads_to_pods(const char *name)
{
    static const char *const names[] = {"pids", "burstable", "besteffort", NULL};
    return g_str_has_prefix(name, "kube") || g_strv_contains(names, name);
}

static void find_live_pods(Kubernetes *kubernetes, GHashTable *pods)
{
    g_autoptr(GPtrArray) folders = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_add(folders, g_strdup(CGROUPS));
    for (guint next = 0; next < folders->len; next++) {
        g_autoptr(GPtrArray) names = host_list(kubernetes->options, folders->pdata[next]);
        for (guint i = 0; i < names->len; i++) {
            ShortText uid;
            kubernetes->sees_pods |= strstr(names->pdata[i], "kubepods") != NULL;
            if (cgroup_is_pod(names->pdata[i], &uid))
                g_hash_table_insert(pods, g_strdup(uid.text),
                                    g_strdup(g_hash_table_lookup(kubernetes->pods, uid.text)));
            else if (leads_to_pods(names->pdata[i]))
                g_ptr_array_add(folders,
                                g_build_filename(folders->pdata[next], names->pdata[i], NULL));
        }
    }
}

static void refresh_pods(Kubernetes *kubernetes)
{
    GHashTable *pods = pods_new();
    kubernetes->sees_pods = false;
    find_live_pods(kubernetes, pods);
    g_hash_table_unref(kubernetes->pods);
    kubernetes->pods = pods;
    pod_labels_start_reading(kubernetes->labels, pods);
    g_autoptr(GPtrArray) logs =
        g_hash_table_size(pods) ? host_list(kubernetes->options, LOGS) : NULL;
    for (guint i = 0; logs && i < logs->len; i++) {
        const char *name = logs->pdata[i], *last_break = strrchr(name, '_');
        if (last_break && last_break != strchr(name, '_') &&
            g_hash_table_contains(pods, last_break + 1))
            g_hash_table_insert(pods, g_strdup(last_break + 1),
                                g_strndup(name, (size_t)(last_break - name)));
    }
}

static GpuSession session_of(const Kubernetes *kubernetes, const char *uid, const char *how,
                             Reading *reading)
{
    const char *name = g_hash_table_lookup(kubernetes->pods, uid),
               *pod = name ? strchr(name, '_') + 1 : NULL;
    if (!name)
        return (GpuSession){
            .id = reading_keep(reading, "pod/%s", uid),
            .why = reading_keep(reading, "pod %s, which has no folder in /" LOGS, uid)};
    const char *owner = reading_keep(reading, "%.*s", (int)(pod - 1 - name), name);
    return (GpuSession){owner, reading_keep(reading, "pod/%s/%.150s/%.8s", owner, pod, uid),
                        .why = reading_keep(reading, "pod %s/%.100s, from %s", owner, pod, how),
                        .labels = pod_labels_get(kubernetes->labels, owner, pod, uid, reading)};
}

static char *kubelet_path(const Kubernetes *kubernetes, const char *name)
{
    g_autofree char *folder = host_path(kubernetes->options, kubernetes->options->kubelet_folder);
    return g_build_filename(folder, name, NULL);
}

static void read_checkpoint(Kubernetes *kubernetes, Reading *reading, GArray *devices)
{
    g_autofree char *path = kubelet_path(kubernetes, CHECKPOINT);
    if (access(path, F_OK) != 0 && errno == ENOENT) {
        /* The kubelet keeps the file here even if it has another root folder. */
        g_free(path);
        path = host_path(kubernetes->options, "var/lib/kubelet/" CHECKPOINT);
    }
    if (access(path, F_OK) != 0 && (errno == ENOENT || !kubernetes->sees_pods))
        return;
    json_error_t fault;
    json_auto_t *file = json_load_file(path, JSON_DECODE_INT_AS_REAL, &fault);
    const json_t *data = json_object_get(file, "Data");
    if (!data)
        reading_add_trouble(reading, "cannot read the kubelet's checkpoint: %s",
                            file ? "it has no Data" : fault.text);
    if (json_array_size(json_object_get(data, "PodDeviceEntries")) > 0 && !kubernetes->sees_pods)
        reading_add_trouble(reading,
                            "the kubelet has allocated devices, but /" CGROUPS
                            " shows no pods; check that the host's cgroups are under --host-root");
    device_plugins_read(data, kubernetes->pods, kubernetes->replicas, reading, devices);
}

/* Only root may use the socket. Another user's agent needs it only if the node has claims. */
static bool should_list_resources(const Kubernetes *kubernetes, const char *socket)
{
    if (faccessat(AT_FDCWD, socket, W_OK, AT_EACCESS) == 0)
        return true;
    g_autofree char *claims =
        host_read(kubernetes->options, "%s/" CLAIMS, kubernetes->options->kubelet_folder);
    return claims && strstr(claims, "ClaimUID");
}

/* The list is empty if the kubelet gives none. */
static GBytes *list_resources(const Kubernetes *kubernetes, Reading *reading)
{
    g_autofree char *socket = kubelet_path(kubernetes, SOCKET);
    if (g_hash_table_size(kubernetes->pods) == 0 || !should_list_resources(kubernetes, socket))
        return g_bytes_new(NULL, 0);
    g_autoptr(GError) error = NULL;
    GBytes *list = pod_resources_list(kubernetes->options, socket, &error);
    if (list)
        return list;
    reading_add_trouble(reading,
                        "cannot list the pods' resource claims from %s: %s; check that the "
                        "kubelet runs, and that the agent may write to that socket",
                        socket, error->message);
    return g_bytes_new(NULL, 0);
}

/* A pod has its devices while it waits for its volumes, and gets its log folder only afterwards. */
static void name_starting_pods(Kubernetes *kubernetes, Blob list, const GArray *devices)
{
    for (guint i = 0; i < devices->len; i++) {
        const PodDevice *device = &g_array_index(devices, PodDevice, i);
        if (!g_hash_table_lookup(kubernetes->pods, device->pod_uid))
            g_hash_table_insert(kubernetes->pods, g_strdup(device->pod_uid),
                                pod_resources_find_holder(list, device->kind, device->id));
    }
}

static void read_resources(Kubernetes *kubernetes, Reading *reading, GArray *devices)
{
    g_autoptr(GBytes) bytes = list_resources(kubernetes, reading);
    Blob list = {g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes)};
    name_starting_pods(kubernetes, list, devices);
    g_autofree char *path = kubelet_path(kubernetes, NVIDIA_CLAIMS);
    json_auto_t *nvidia = list.size ? json_load_file(path, JSON_DECODE_INT_AS_REAL, NULL) : NULL;
    resource_claims_read(list, nvidia, kubernetes->pods, kubernetes->claims, reading, devices);
}

/* dcgm-exporter does not give the UUID of a MIG slice, but it names the slice's pod. */
static bool is_placed_by_exporter(const Reading *reading, const char *pod_name)
{
    for (guint i = 0; pod_name && i < reading->gpus->len; i++) {
        const Gpu *gpu = reading->gpus->pdata[i];
        for (guint k = 0; !text_equal(gpu->device, gpu->whole) && k < gpu->exporter_labels->len;
             k++) {
            const ExporterLabels *labels = &g_array_index(gpu->exporter_labels, ExporterLabels, k);
            g_autofree char *labelled = g_strjoin("_", labels->pod_namespace, labels->pod, NULL);
            if (text_equal(labelled, pod_name))
                return true;
        }
    }
    return false;
}

static void report_unplaced(const Kubernetes *kubernetes, const PodDevice *device, Reading *reading)
{
    const char *session = session_of(kubernetes, device->pod_uid, device->how, reading).id;
    if (device->gpu)
        reading_add_trouble(reading,
                            "cannot work out the share of %s that %s has, because %s, so only its "
                            "processes are billed",
                            device->gpu->device, session, device->lacks);
    else if (pod_device_is_accelerator(device) &&
             !is_placed_by_exporter(reading,
                                    g_hash_table_lookup(kubernetes->pods, device->pod_uid)))
        reading_add_trouble(
            reading,
            "the device %s matches no GPU that the agent can read, so it is free "
            "while %s leaves it idle; give the agent a source for %s, or bill it with a lease",
            text_excerpt(device->id).text, session, text_excerpt(device->kind).text);
}

/* The sum of the pod's shares of this device's GPU. */
static int64_t milligpus_of(const GArray *devices, const PodDevice *device)
{
    int64_t nanogpus = 0;
    for (guint i = 0; i < devices->len; i++) {
        const PodDevice *other = &g_array_index(devices, PodDevice, i);
        if (other->gpu == device->gpu && text_equal(other->pod_uid, device->pod_uid))
            nanogpus += other->nanogpus;
    }
    return CLAMP(nanogpus / NANOGPUS_PER_MILLIGPU, 1, WHOLE_GPU);
}

static void add_allocations(void *scheduler, Reading *reading)
{
    Kubernetes *kubernetes = scheduler;
    refresh_pods(kubernetes);
    g_autoptr(GArray) devices = g_array_new(false, false, sizeof(PodDevice));
    read_checkpoint(kubernetes, reading, devices);
    read_resources(kubernetes, reading, devices);
    pod_devices_drop_repeats(devices);
    for (guint i = 0; i < devices->len; i++) {
        const PodDevice *device = &g_array_index(devices, PodDevice, i);
        if (!device->gpu || device->lacks)
            report_unplaced(kubernetes, device, reading);
        else
            gpu_holder(reading, device->gpu,
                       session_of(kubernetes, device->pod_uid, device->how, reading))
                ->scheduled_milligpus = milligpus_of(devices, device);
    }
}

static bool claim_process(void *scheduler, const ProcessFacts *process,
                          const Gpu *gpu G_GNUC_UNUSED, Reading *reading, GpuSession *session)
{
    const Kubernetes *kubernetes = scheduler;
    const Cgroup *cgroup = &process->cgroup, *own = &kubernetes->own_cgroup;
    /* Pods in a container count only if that container is the agent's own node. */
    bool is_in_own_container =
        cgroup->kind == own->kind && text_equal(cgroup->id.text, own->id.text);
    const char *uid = cgroup->kind == CGROUP_POD ? cgroup->id.text
                      : is_in_own_container      ? cgroup->inner_pod.text
                                                 : "";
    if (*uid)
        *session = session_of(kubernetes, uid, "its cgroup", reading);
    return *uid;
}

static bool claim_labels(void *scheduler, const ExporterLabels *labels, Reading *reading,
                         GpuSession *session)
{
    const Kubernetes *kubernetes = scheduler;
    if (!*labels->pod)
        return false;
    g_autofree char *wanted = g_strjoin("_", labels->pod_namespace, labels->pod, NULL);
    bool knows_names = false;
    GHashTableIter pods;
    g_hash_table_iter_init(&pods, kubernetes->pods);
    for (gpointer uid, name; g_hash_table_iter_next(&pods, &uid, &name);) {
        knows_names |= name != NULL;
        if (g_strcmp0(name, wanted) == 0) {
            *session = session_of(kubernetes, uid, "the exporter", reading);
            return true;
        }
    }
    *session =
        (GpuSession){labels->pod_namespace,
                     reading_keep(reading, "pod/%s/%.150s", labels->pod_namespace, labels->pod),
                     .why = reading_keep(reading, "pod %s/%.100s, from the exporter",
                                         labels->pod_namespace, labels->pod)};
    return !knows_names; /* An exporter can keep naming a pod that has ended. */
}

const SchedulerKind kubernetes_scheduler = {open_kubernetes, close_kubernetes, add_allocations,
                                            claim_process, claim_labels};
