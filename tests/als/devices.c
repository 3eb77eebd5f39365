/* Every variant on a GPU, real or mocked, against the textbook and the CPU. */
#include "tests/als/cases.h"
#include "tests/backends/cases.h"

enum {
    /* So that a GPU goes node by node, captures and replays. */
    ITERATIONS = 4
};

START_TEST(every_exact_variant_follows_the_textbook)
{
    polyad_context *context = context_for(tested);
    polyad_ratings ratings = new_ratings(200, 9, 700);
    for (polyad_als_variant variant = POLYAD_ALS_BASELINE; variant < POLYAD_ALS_CG; variant++) {
        polyad_als_options options =
            als_options_for(sample_losses[(variant + _i) % 3], variant == POLYAD_ALS_VECTOR ? ITERATIONS : 1);
        options.variant = variant;
        options.group_size = variant == POLYAD_ALS_VECTOR ? 0 : 8 << (variant + _i) % 2;
        polyad_als_report report =
            assert_textbook_als(context, &ratings, options, 5 + 8 * _i, _i ? POLYAD_F32 : POLYAD_F64);
        ck_assert(report.placement.device == tested && report.variant == variant);
    }
    free_ratings(&ratings);
}
END_TEST

START_TEST(conjugate_gradients_follow_the_cpu)
{
    polyad_ratings ratings = new_ratings(12, 9, 70);
    polyad_als_model models[2];
    for (int on_gpu = 0; on_gpu < 2; on_gpu++) {
        polyad_als_options options = als_options_for(sample_losses[2 * _i], ITERATIONS);
        options.variant = POLYAD_ALS_CG;
        models[on_gpu] = new_als_model(&ratings, 9, POLYAD_F64);
        assert_ok(
            polyad_als(context_for(on_gpu ? tested : POLYAD_DEVICE_CPU), &ratings, &options, &models[on_gpu], NULL));
    }
    assert_same_scores(&models[1], &models[0], 1e-9);
    polyad_als_model_free(&models[0]);
    polyad_als_model_free(&models[1]);
    free_ratings(&ratings);
}
END_TEST

START_TEST(a_small_gpu_takes_blocks_and_can_share_them_with_the_cpu)
{
    polyad_ratings ratings = new_ratings(150, 9, 600);
    polyad_context_options small = {.device = _i ? POLYAD_DEVICE_ALL : tested, .gpu_memory_bytes = 1 << 20};
    assert_textbook_als(context_with(small), &ratings, als_options_for(sample_losses[2], 2), 8, POLYAD_F64);
    free_ratings(&ratings);
}
END_TEST

void add_als_tests_on(Suite *suite, polyad_device kind)
{
    TCase *tests = add_device_case(suite, kind, "als");
    tcase_add_loop_test(tests, every_exact_variant_follows_the_textbook, 0, 2);
    tcase_add_loop_test(tests, conjugate_gradients_follow_the_cpu, 0, 2);
    tcase_add_loop_test(tests, a_small_gpu_takes_blocks_and_can_share_them_with_the_cpu, 0, 2);
}
