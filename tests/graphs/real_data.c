/* The reference answers for the real sparse tensors, from the README of the shared data. */
#include "tests/graphs/cases.h"

enum kind {
    EXACT,   /* ten sweeps from the fixed start */
    MATCH,   /* the best of ten starts */
    AT_LEAST /* likewise */
};

static const struct answer {
    const char *file;
    int64_t rank;
    enum kind kind;
    double fit;
} answers[] = {
    {"sparse/flights.tns", 5, EXACT, 0.1919506878},
    {"sparse/kinship.tns", 8, EXACT, 0.1629007566},
    {"sparse/umls.tns", 8, EXACT, 0.2830348826},
    {"sparse/wn18rr.tns.gz", 8, EXACT, 0.0106220248},
    {"sparse/kinship.tns", 1, MATCH, 0.03101236},
    {"sparse/kinship.tns", 8, AT_LEAST, 0.1778},
    {"sparse/umls.tns", 1, MATCH, 0.10170067},
    {"sparse/umls.tns", 2, MATCH, 0.14681556},
    {"sparse/umls.tns", 8, AT_LEAST, 0.2963},
    {"sparse/flights.tns", 1, MATCH, 0.05970947},
    {"sparse/flights.tns", 2, MATCH, 0.10143742},
    {"sparse/flights.tns", 5, MATCH, 0.19366138},
    {"sparse/wn18rr.tns.gz", 1, AT_LEAST, 0.00216},
    {"sparse/wn18rr.tns.gz", 8, AT_LEAST, 0.0126},
    {"formats/splatt/small.tns", 1, MATCH, 0.29525701},
    {"formats/splatt/small4.tns", 1, MATCH, 0.30110655},
    {"formats/splatt/small4_zeroidx.tns", 1, MATCH, 0.30110655},
};

static void set_fixed_start(polyad_cp_model *model)
{
    for (int64_t r = 1; r <= model->rank; r++) {
        model->weights[r - 1] = 1;
        for (int64_t n = 1; n <= model->order; n++)
            for (int64_t i = 1; i <= model->shape[n - 1]; i++)
                ((double *)model->factors[n - 1])[(i - 1) * model->rank + r - 1] =
                    (double)(1 + (i * i * r + 7 * i * r * r + 13 * n * i + r) % 97) / 97;
    }
}

START_TEST(reference_fit_is_met)
{
    const struct answer *answer = &answers[_i];
    const char *path = shared_data(answer->file);
    if (!path)
        return;
    polyad_context *context = test_context(2);
    polyad_tensor_file file;
    assert_ok(polyad_tensor_read(context, path, NULL, &file));
    polyad_cp_model model = new_model(&file.tensor, answer->rank, POLYAD_F64);
    polyad_cp_options options;
    polyad_cp_options_init(&options);
    options.starts = 10;
    if (answer->kind == MATCH) {
        options.tolerance = 1e-11;
        options.max_iterations = 1500;
    } else if (answer->kind == EXACT) {
        set_fixed_start(&model);
        options = exact_options(&model, 10);
    }
    polyad_cp_report report;
    assert_ok(polyad_cp(context, &file.tensor, &options, &model, &report));
    if (answer->kind == AT_LEAST)
        ck_assert_double_ge(report.fit, answer->fit);
    else
        ck_assert_double_eq_tol(report.fit, answer->fit, answer->kind == EXACT ? 1e-8 : 1e-6);
    assert_normalised(&model);
    polyad_cp_model_free(&model);
    polyad_tensor_file_free(&file);
}
END_TEST

void add_real_data_tests(Suite *suite)
{
    tcase_add_loop_test(add_case(suite, "real data"), reference_fit_is_met, 0, LENGTH(answers));
}
