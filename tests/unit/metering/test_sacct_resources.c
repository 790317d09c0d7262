#include "metering/ingest/sacct_resources.h"
#include "support.h"

#define MIB (RAM_STEPS_PER_GIB / 1024)
#define BAD RESOURCE_UNREADABLE

TEST(cores_and_memory_are_read_in_slurms_units)
{
    static const struct {
        SacctAmounts amounts;
        int64_t cpu_steps, ram_steps;
    } cases[] = {
        {{"billing=6,cpu=6,mem=10000M,node=1", "", ""}, 6000, 10000 * MIB},
        {{"cpu=20480,gres/gpu=2048,mem=0,node=256", "1", "4Gn"}, 20480000, 0},
        {{"cpu=1,gres/gpumem=80G,vmem=1G,mem=62.50G", "", ""}, 1000, 64000 * MIB},
        {{"cpu=1,mem=2T", "", ""}, 1000, 2097152 * MIB},
        {{"cpu=1,mem=2048K", "", ""}, 1000, 2 * MIB},
        {{"cpu=1,mem=512", "", ""}, 1000, 512 * MIB},
        {{"gres/gpu=1", "4", "8G"}, 4000, 8192 * MIB},
        {{"cpu=4,node=2", "", "1000Mc"}, 4000, 4000 * MIB},
        {{"cpu=4,node=2", "", "3Gn"}, 4000, 6144 * MIB},
        {{"cpu=4", "", "3Gn"}, 4000, UNKNOWN},
        {{"cpu=4", "", "0?"}, 4000, UNKNOWN},
        {{"", "4", "8G"}, UNKNOWN, UNKNOWN},
        {{"cpu=4,mem=1+", "", ""}, UNKNOWN, UNKNOWN},
        {{"cpu=many,mem=1GB", "", ""}, BAD, BAD},
        {{"cpu=-1,mem=9000000000000P", "", ""}, BAD, BAD},
        {{"cpu=1,", "", "c"}, 1000, BAD},
    };
    FOR_EACH(each, cases) {
        int64_t resources[RESOURCE_KINDS];
        sacct_resources_read(each->amounts, resources);
        assert_int_equal(resources[RESOURCE_CPU], each->cpu_steps);
        assert_int_equal(resources[RESOURCE_RAM], each->ram_steps);
        assert_int_equal(resources[RESOURCE_STORAGE], UNKNOWN);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(cores_and_memory_are_read_in_slurms_units)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
