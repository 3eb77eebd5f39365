/* polyad devices, polyad tune, and the options that choose a device and a schedule. */
#include "tests/cli/cases.h"
#include "tests/cli/run.h"

#include <stdio.h>
#include <string.h>

#define FIT "polyad cp \"$POLYAD_SOURCE/examples/planted.tns\" --rank 2 --iters 5 --tol 0 --no-accelerate --json "

static const char *text_of(const json_t *object, const char *key)
{
    const char *text = json_string_value(json_object_get(object, key));
    ck_assert_ptr_nonnull(text);
    return text;
}

static bool is_usable(const char *kind)
{
    run(0, "polyad devices --json");
    const json_t *devices = json_object_get(last.json, "devices");
    for (size_t i = 0; i < json_array_size(devices); i++) {
        const json_t *device = json_array_get(devices, i);
        if (strcmp(text_of(device, "kind"), kind) == 0 && !*text_of(device, "problem"))
            return true;
    }
    return false;
}

START_TEST(every_kind_is_listed_and_an_absent_one_says_why)
{
    run(0, "mkdir empty; CUDA_VISIBLE_DEVICES= OCL_ICD_VENDORS=$PWD/empty polyad devices --threads 1");
    assert_contains(last.out, ", 1 thread\ncuda          none: ");
    assert_contains(last.out, "\nopencl        none: ");
    run(1, "CUDA_VISIBLE_DEVICES= polyad cp absent.tns --rank 2 --device cuda");
    assert_contains(last.err, "there is no cuda device: ");
    run(1, "OCL_ICD_VENDORS=$PWD/empty polyad cp absent.tns --rank 2 --device opencl");
    assert_contains(last.err, "there is no opencl device: ");
    run(0, "CUDA_VISIBLE_DEVICES= OCL_ICD_VENDORS=$PWD/empty " FIT "--device all");
    assert_member("device", "\"cpu\"");
}
END_TEST

START_TEST(the_check_passes_on_every_usable_device)
{
    run(0, "polyad devices --check --json --threads 1");
    const json_t *devices = json_object_get(last.json, "devices");
    ck_assert_int_ge(json_array_size(devices), 3);
    for (size_t i = 0; i < json_array_size(devices); i++) {
        const json_t *checks = json_object_get(json_array_get(devices, i), "checks");
        ck_assert_int_eq(json_array_size(checks) > 0, !*text_of(json_array_get(devices, i), "problem"));
        for (size_t j = 0; j < json_array_size(checks); j++)
            ck_assert(json_is_true(json_object_get(json_array_get(checks, j), "passed")));
    }
}
END_TEST

START_TEST(the_options_choose_the_device_schedule_and_inverse)
{
    static const char *const kinds[] = {"cpu", "cuda", "opencl"};
    if (!is_usable(kinds[_i])) {
        printf("SKIPPED: the command on %s: there is no such device\n", kinds[_i]);
        return;
    }
    run(0, FIT "--device cpu");
    double fit = number("fit");
    run(0, FIT "--device %s --schedule baseline --inverse lu --threads 1 %s", kinds[_i], _i ? "--gpu-memory 50" : "");
    ck_assert_str_eq(text_of(last.json, "device"), kinds[_i]);
    assert_member("schedule", "\"baseline\"");
    assert_member("inverse", "\"lu\"");
    ck_assert_double_eq_tol(number("fit"), fit, 1e-8);
    if (_i == 0) {
        run(2, FIT "--gpus 1");
        assert_contains(last.err, "needs the device cuda, opencl or all");
        return;
    }
    run(0, FIT "--device %s --gpus 1 --threads 1", kinds[_i]);
    ck_assert_double_eq_tol(number("fit"), fit, 1e-8);
    run(1, FIT "--device %s --gpus 16", kinds[_i]);
    assert_contains(last.err, "device 16; the last is");
}
END_TEST

START_TEST(tuning_is_kept_and_used)
{
    run(0, "polyad tune --device cpu --threads 1 --json");
    json_t *cache = json_load_file("cache/polyad/tuning.json", 0, NULL);
    ck_assert(json_equal(json_object_get(cache, "cp"), json_object_get(last.json, "cp")));
    json_t *tuning = json_array_get(json_object_get(cache, "cp"), 0);
    ck_assert_str_eq(text_of(tuning, "device"), "cpu");
    json_object_set_new(tuning, "reuse_below", json_real(1e9));
    json_object_set_new(tuning, "split_above", json_real(1e9));
    json_object_set_new(tuning, "lu_up_to_rank", json_integer(2));
    ck_assert(json_equal(json_object_get(cache, "als"), json_object_get(last.json, "als")));
    json_object_set_new(json_array_get(json_object_get(cache, "als"), 0), "cg_from_rank", json_integer(1));
    ck_assert_int_eq(json_dump_file(cache, "cache/polyad/tuning.json", 0), 0);
    json_decref(cache);
    run(0, FIT);
    assert_member("schedule", "\"reuse\"");
    assert_member("inverse", "\"lu\"");
    run(0, "echo a,x,1 | polyad als - --rank 8 --json");
    assert_member("variant", "\"cg\"");

    write_text("cache/polyad/tuning.json", "{\"cp\": [{\"device\": 3}, ");
    run(0, FIT);
    assert_member("schedule", "\"split\"");
    assert_member("inverse", "\"cholesky\"");
}
END_TEST

void add_devices_tests(Suite *suite)
{
    TCase *tests = add_case(suite, "devices");
    tcase_add_test(tests, every_kind_is_listed_and_an_absent_one_says_why);
    tcase_add_test(tests, the_check_passes_on_every_usable_device);
    tcase_add_loop_test(tests, the_options_choose_the_device_schedule_and_inverse, 0, 3);
    tcase_add_test(tests, tuning_is_kept_and_used);
}
