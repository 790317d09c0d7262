/* The list of a node's GPUs. */
#include "record/inventory.h"
#include "support.h"

TEST(a_gpu_is_listed_once_under_the_model_of_the_whole)
{
    static const InventoryGpu gpus[] = {{"GPU-10", "NVIDIA H200 MIG 1g.18gb"},
                                        {"GPU-1", "a,b=c"},
                                        {"GPU-10", "NVIDIA H200 MIG 3g.71gb"},
                                        {"GPU-1", "other"},
                                        {"1", ""}};
    g_autoptr(GString) inventory = g_string_new(NULL);
    FOR_EACH(gpu, gpus)
        inventory_add(inventory, *gpu);
    assert_string_equal(inventory->str, "GPU-10=NVIDIA%20H200,GPU-1=a%2Cb%3Dc,1=");
}

TEST(what_cannot_be_decoded_is_skipped)
{
    g_autoptr(GStringChunk) strings = g_string_chunk_new(64);
    g_autoptr(GArray) gpus = inventory_parse(",a,=b,c=%,%00=d,e=%0A,%ff=f, GPU-1=a%2Cb", strings);
    assert_int_equal(gpus->len, 1);
    assert_string_equal(g_array_index(gpus, InventoryGpu, 0).device, "GPU-1");
    assert_string_equal(g_array_index(gpus, InventoryGpu, 0).model, "a,b");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_gpu_is_listed_once_under_the_model_of_the_whole),
        cmocka_unit_test(what_cannot_be_decoded_is_skipped),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
