/* An id comes from the path, and nothing that a tenant makes inside its cgroup changes it. */
#include "agent/owner/cgroup.h"
#include "target.h"

#define CONTAINER "0123456789abcdef0123456789abcdef0123456789abcdef0123456789abcdef"
#define POD "1b2c3d4e-0000-4000-8000-00000000000a"

static void check_children(const char *line, Cgroup own)
{
    static const char *const children[] = {"/slurm/job_1", "/user-0.slice", "/kubepods/pod" POD,
                                           "/docker/" CONTAINER, "/../job_1"};
    FOR_EACH(child, children)
    {
        g_autofree char *deeper = g_strconcat(line, *child, NULL);
        Cgroup found = cgroup_parse(deeper);
        g_assert(found.kind == own.kind && text_equal(found.id.text, own.id.text));
    }
}

static bool take_cgroups(Blob input)
{
    g_autofree char *text = text_of(input);
    Cgroup found = cgroup_parse(text);
    g_assert((found.kind == CGROUP_OTHER) == !*found.id.text);
    g_assert(found.kind == CGROUP_CONTAINER || !*found.inner_pod.text);
    g_assert(found.kind != CGROUP_CONTAINER || strlen(found.id.text) == strlen(CONTAINER));
    if (found.kind && !strchr(text, '\n'))
        check_children(text, found);
    g_strdelimit(text, "_", '-');
    g_assert(strstr(text, found.id.text) && strstr(text, found.inner_pod.text));
    return found.kind != CGROUP_OTHER;
}

static void add_cgroups(GPtrArray *seeds)
{
    add_texts(seeds, "0::/user.slice/user-1000.slice/session-3.scope",
              "0::/system.slice/slurmstepd.scope/job_42/step_0/user/task_0",
              "0::/system.slice/n1_slurmstepd.scope/sEKNKTV3WPV500/step_0",
              "5:devices:/slurm_n1/uid_1000/job_7/step_batch\n1:name=systemd:/system.slice\n",
              "0::/kubepods/burstable/pod" POD "/" CONTAINER,
              "0::/kubepods.slice/kubepods-pod1b2c3d4e_0000_4000_8000_00000000000a.slice",
              "3:cpu:/system.slice/containerd.service/kubepods-pod" POD ".slice:cri-containerd:a",
              "0::/../../system.slice/docker-" CONTAINER ".scope/kubelet/pod" POD,
              "0::/machine.slice/libpod-" CONTAINER ".scope/container");
}

const Target cgroup_target = {"cgroup", take_cgroups, add_cgroups};
