#include "server/api/progress.h"

#include "server/api/shared.h"

#include <jansson.h>

struct Watch {
    Api *api;
    const char *actor, *name;
    const char *phase;
    int percent;
};

Watch *watch_start(const Request *request, const Caller *caller)
{
    const char *name = request_header(request, PROGRESS_HEADER);
    if (!name)
        return NULL;
    Watch *watch = g_new(Watch, 1);
    *watch = (Watch){request->server_data, caller->actor, name};
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&watch->api->lock);
    watch->api->watches = g_slist_prepend(watch->api->watches, watch);
    return watch;
}

void watch_end(Watch *watch)
{
    g_mutex_lock(&watch->api->lock);
    watch->api->watches = g_slist_remove(watch->api->watches, watch);
    g_mutex_unlock(&watch->api->lock);
    g_free(watch);
}

static void take_report(void *watcher, const char *phase, size_t done, size_t total)
{
    Watch *watch = watcher;
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&watch->api->lock);
    watch->phase = phase;
    watch->percent = (int)(done * 100 / total);
}

Progress watch_progress(Watch *watch)
{
    return (Progress){watch ? take_report : NULL, watch};
}

Reply progress_answer(Context *context G_GNUC_UNUSED, const Request *request, const Caller *caller)
{
    Api *api = request->server_data;
    const char *name = request_header(request, PROGRESS_HEADER);
    json_auto_t *body = json_pack("{sn sn}", "phase", "percent");
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&api->lock);
    for (const GSList *next = api->watches; next && name; next = next->next) {
        const Watch *watch = next->data;
        if (watch->phase && text_equal(watch->name, name) &&
            text_equal(watch->actor, caller->actor))
            json_object_update_new(
                body, json_pack("{ss si}", "phase", watch->phase, "percent", watch->percent));
    }
    return (Reply){200, "application/json", .text = json_dumps(body, 0)};
}
