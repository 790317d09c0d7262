#include "model/resource.h"

/* A MiB is 0.0009765625 GiB, which has ten places. */
const ResourceForm resource_forms[RESOURCE_KINDS] = {
    [RESOURCE_CPU] = {"cpus", "cpus", "cores", CPU_STEPS_PER_CORE, 3},
    [RESOURCE_RAM] = {"ram_gib", "ram-gib", "GiB of RAM", RAM_STEPS_PER_GIB, 10},
    [RESOURCE_STORAGE] = {"storage_gib", "storage-gib", "GiB of storage", STORAGE_STEPS_PER_GIB, 3},
};

int64_t resource_amount_max(int kind)
{
    const ResourceForm *form = &resource_forms[kind];
    return RESOURCE_STEPS_MAX / form->steps_per_unit * power_of_ten(form->places);
}

int64_t resource_steps_of(int kind, int64_t amount)
{
    const ResourceForm *form = &resource_forms[kind];
    return (int64_t)divide_rounded((Wide)amount * form->steps_per_unit, power_of_ten(form->places));
}
