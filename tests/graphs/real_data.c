/* The reference answers for the real tensors and matrices, from the README of the shared data. */
#include "tests/graphs/cases.h"

enum kind {
    EXACT,   /* ten sweeps from the fixed start */
    MATCH,   /* the best of ten starts */
    AT_LEAST /* likewise */
};

#define ALL UINT32_MAX

static const struct answer {
    const char *file;
    int64_t rank;
    enum kind kind;
    double fit; /* for NMF, one less the relative error */
    uint32_t nonnegative_modes;
} answers[] = {
    {"sparse/flights.tns", 5, EXACT, 0.1919506878, 0},
    {"sparse/kinship.tns", 8, EXACT, 0.1629007566, 0},
    {"sparse/umls.tns", 8, EXACT, 0.2830348826, 0},
    {"sparse/wn18rr.tns.gz", 8, EXACT, 0.0106220248, 0},
    {"sparse/kinship.tns", 1, MATCH, 0.03101236, 0},
    {"sparse/kinship.tns", 8, AT_LEAST, 0.1778, 0},
    {"sparse/umls.tns", 1, MATCH, 0.10170067, 0},
    {"sparse/umls.tns", 2, MATCH, 0.14681556, 0},
    {"sparse/umls.tns", 8, AT_LEAST, 0.2963, 0},
    {"sparse/flights.tns", 1, MATCH, 0.05970947, 0},
    {"sparse/flights.tns", 2, MATCH, 0.10143742, 0},
    {"sparse/flights.tns", 5, MATCH, 0.19366138, 0},
    {"sparse/wn18rr.tns.gz", 1, AT_LEAST, 0.00216, 0},
    {"sparse/wn18rr.tns.gz", 8, AT_LEAST, 0.0126, 0},
    {"formats/splatt/small.tns", 1, MATCH, 0.29525701, 0},
    {"formats/splatt/small4.tns", 1, MATCH, 0.30110655, 0},
    {"formats/splatt/small4_zeroidx.tns", 1, MATCH, 0.30110655, 0},
    {"dense/amino.npy", 3, EXACT, 0.9676437260, 0},
    {"dense/hangzhou.npy", 5, EXACT, 0.8119143163, 0},
    {"dense/nyc-taxi.npy", 5, EXACT, 0.4945877885, 0},
    {"dense/amino.npy", 1, MATCH, 0.40325883, 0},
    {"dense/amino.npy", 2, MATCH, 0.63631742, 0},
    {"dense/amino.npy", 3, MATCH, 0.97495148, 0},
    {"dense/hangzhou.npy", 1, MATCH, 0.54348989, 0},
    {"dense/hangzhou.npy", 2, MATCH, 0.69944252, 0},
    {"dense/hangzhou.npy", 3, MATCH, 0.78495844, 0},
    {"dense/nyc-taxi.npy", 1, MATCH, 0.29247229, 0},
    {"dense/nyc-taxi.npy", 2, MATCH, 0.36168587, 0},
    {"dense/nyc-taxi.npy", 5, MATCH, 0.49931638, 0},
    {"dense/birmingham.npy", 1, MATCH, 0.76348877, 0},
    {"dense/birmingham.npy", 2, MATCH, 0.88449551, 0},
    {"dense/birmingham.npy", 3, MATCH, 0.91225907, 0},
    {"dense/hangzhou.npy", 5, AT_LEAST, 0.8373, 0},
    {"dense/birmingham.npy", 5, AT_LEAST, 0.9322, 0},
    {"dense/amino.npy", 3, MATCH, 0.97485888, ALL},
    {"dense/hangzhou.npy", 3, MATCH, 0.77963543, ALL},
    {"dense/hangzhou.npy", 5, MATCH, 0.83021263, ALL},
    {"dense/nyc-taxi.npy", 5, MATCH, 0.49696597, ALL},
    {"sparse/flights.tns", 5, MATCH, 0.19215314, ALL},
    {"sparse/kinship.tns", 8, AT_LEAST, 0.1006, ALL},
    {"sparse/umls.tns", 8, AT_LEAST, 0.2875, ALL},
    {"nmf/cells.mtx", 1, MATCH, 1 - 0.64233425, ALL},
    {"nmf/cells.mtx", 2, MATCH, 1 - 0.55270340, ALL},
    {"nmf/cells.mtx", 3, MATCH, 1 - 0.49698792, ALL},
    {"nmf/cells.mtx", 5, MATCH, 1 - 0.39517466, ALL},
    {"nmf/news-articles.mtx", 1, MATCH, 1 - 0.94909069, ALL},
    {"nmf/news-articles.mtx", 5, MATCH, 1 - 0.91681152, ALL},
    {"nmf/news-articles.mtx", 2, AT_LEAST, 1 - 0.93936, ALL},
    {"nmf/news-articles.mtx", 10, AT_LEAST, 1 - 0.8939, ALL},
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
    polyad_context *context = test_context(answer->kind == EXACT ? 2 : 1);
    polyad_tensor_file file;
    assert_ok(polyad_tensor_read(context, path, NULL, &file));
    polyad_cp_model model = new_model(&file.tensor, answer->rank, POLYAD_F64);
    polyad_cp_options options;
    polyad_cp_options_init(&options);
    options.nonnegative_modes = answer->nonnegative_modes;
    if (answer->kind == MATCH) {
        options.tolerance = 1e-11;
        options.max_iterations = 1500;
    } else if (answer->kind == EXACT) {
        set_fixed_start(&model);
        options = exact_options(&model, 10);
    }
    /* Once a start has reached the answer, the rest of the ten are spared. */
    double enough = answer->kind == EXACT ? 0 : answer->fit - (answer->kind == MATCH ? 1e-6 : 0);
    polyad_cp_report report = {.fit = -1};
    for (options.seed = 1; options.seed <= 10 && report.fit < enough; options.seed++)
        assert_ok(polyad_cp(context, &file.tensor, &options, &model, &report));
    if (answer->kind == AT_LEAST)
        ck_assert_double_ge(report.fit, answer->fit);
    else
        ck_assert_double_eq_tol(report.fit, answer->fit, answer->kind == EXACT ? 1e-8 : 1e-6);
    assert_normalised(&model);
    const double amino_weights[] = {33488, 23483, 21192};
    for (int r = 0; answer->fit == 0.97495148 && r < 3; r++)
        ck_assert_double_eq_tol(model.weights[r] / amino_weights[r], 1, 1e-3);
    polyad_cp_model_free(&model);
    polyad_tensor_file_free(&file);
}
END_TEST

void add_real_data_tests(Suite *suite)
{
    tcase_add_loop_test(add_case(suite, "real data"), reference_fit_is_met, 0, LENGTH(answers));
}
