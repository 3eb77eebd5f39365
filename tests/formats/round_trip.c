/* Seeded properties: what is written reads back the same, or is refused by name. */
#include "tests/formats/cases.h"
#include "tests/fuzz/targets.h"

#include <math.h>
#include <stdio.h>

enum {
    TRIALS = 24,
    MOST_ORDER = 4,
    MOST_SIZE = 3,
    MOST_CELLS = 81
};

static const char *const tensor_formats[] = {"frostt", "toolbox", "splatt",        "blco",  "genten",      "planc",
                                             "npy",    "npz",     "matrix-market", "table", "coordinates", "matlab"};

typedef struct trial {
    polyad_tensor tensor;
    int64_t indices[MOST_ORDER][MOST_CELLS];
    double wide[MOST_CELLS];
    float narrow[MOST_CELLS];
} trial;

/* Every digit matters, at any size. */
static double random_value(bool may_be_missing, int most_exponent)
{
    int64_t kind = random_below(8);
    if (kind < 2)
        return kind && may_be_missing ? NAN : 0;
    return kind == 2 ? (double)random_below(5)
                     : ldexp(random_real() - 0.5, (int)random_below(2 * most_exponent) - most_exponent);
}

static void draw_tensor(int number, trial *t)
{
    polyad_tensor *tensor = &t->tensor;
    polyad_tensor_init(tensor);
    tensor->storage = (polyad_storage)(number % 4);
    tensor->order = random_below(2) ? 2 : 2 + (int)random_below(MOST_ORDER - 1);
    tensor->value_type = random_below(3) ? POLYAD_F64 : POLYAD_F32;
    tensor->values = tensor->value_type == POLYAD_F32 ? (void *)t->narrow : t->wide;
    tensor->index_base = (int)random_below(2);
    for (int n = 0; n < tensor->order; n++) {
        tensor->shape[n] = 1 + random_below(MOST_SIZE);
        tensor->indices[n] = t->indices[n];
    }
    bool is_dense = tensor->storage >= POLYAD_DENSE_C, has_holes = tensor->storage != POLYAD_SPARSE && random_below(2);
    int64_t place[POLYAD_MAX_ORDER] = {0};
    do {
        if (!is_dense && random_below(3) == 0)
            continue;
        for (int n = 0; n < tensor->order; n++)
            t->indices[n][tensor->entries] = place[n] + tensor->index_base;
        t->wide[tensor->entries] = random_value(has_holes, tensor->value_type == POLYAD_F32 ? 100 : 1000);
        t->narrow[tensor->entries] = (float)(tensor->value_type == POLYAD_F32 ? t->wide[tensor->entries] : 0);
        tensor->entries++;
    } while (next_place(tensor, place));
}

static void assert_same_tensor(const polyad_tensor *written, const polyad_tensor *read)
{
    ck_assert_int_eq(read->order, written->order);
    ck_assert_mem_eq(read->shape, written->shape, (size_t)written->order * sizeof(int64_t));
    int64_t place[POLYAD_MAX_ORDER] = {0}, wrong = 0;
    do {
        double expected = value_at(written, place), found = value_at(read, place);
        wrong += found != expected && !(isnan(found) && isnan(expected));
    } while (next_place(written, place));
    ck_assert_int_eq(wrong, 0);
}

START_TEST(a_tensor_comes_back_exactly)
{
    const char *format = tensor_formats[_i];
    bool packs = strcmp(format, "npz") != 0 && strcmp(format, "matlab") != 0;
    int came_back = 0;
    seed_random((uint64_t)_i);
    for (int number = 0; number < TRIALS; number++) {
        trial t;
        draw_tensor(number, &t);
        const char *path = packs && number % 3 == 0 ? "t.bin.gz" : "t.bin", *chosen;
        polyad_read_options reading = default_options();
        reading.absent_is_missing =
            t.tensor.storage == POLYAD_OBSERVED || (t.tensor.storage != POLYAD_SPARSE && number % 8 < 4);
        polyad_write_options writing = {.format = format, .absent_is_missing = reading.absent_is_missing};
        if (polyad_tensor_write(context, path, &t.tensor, &writing, &chosen) != POLYAD_OK) {
            const char *message = polyad_error_message();
            ck_assert_msg(strstr(message, "would be") || strstr(message, "holds a matrix"), "%s", message);
            continue;
        }
        /* Whole numbers in a table, and the holes of a dense tensor as coordinates, need their options. */
        reading.format = strcmp(format, "table") == 0 ? format : NULL;
        reading.header = reading.format ? POLYAD_HEADER_ABSENT : POLYAD_HEADER_AUTO;
        reading.absent_is_missing |= strcmp(format, "coordinates") == 0 && t.tensor.storage != POLYAD_SPARSE;
        polyad_tensor_file file;
        assert_ok(polyad_tensor_read(context, path, &reading, &file));
        ck_assert_str_eq(file.format, chosen);
        assert_same_tensor(&t.tensor, &file.tensor);
        polyad_tensor_file_free(&file);
        came_back++;
    }
    ck_assert_int_ge(came_back, TRIALS / 3);
}

static polyad_labels *draw_labels(int64_t count)
{
    static const char *const texts[] = {"a",   "007",   "7",  "=1+1", "'=x", "say \"hi\"", "x,y",
                                        "x;y", " pad ", "-3", "NA",   "#1",  "1,5",        "\xc3\xa9"};
    polyad_labels *labels;
    assert_ok(polyad_labels_create(&labels));
    for (int32_t row; polyad_labels_count(labels) < count;) {
        const char *text = texts[random_below(LENGTH(texts))];
        assert_ok(polyad_labels_add(labels, text, strlen(text), &row));
    }
    return labels;
}

static void assert_same_model(const polyad_cp_model *model, const polyad_tensor_labels *labels,
                              const polyad_tensor_file *file)
{
    const polyad_cp_model *read = file->model;
    ck_assert(read->order == model->order && read->rank == model->rank);
    ck_assert_mem_eq(read->weights, model->weights, (size_t)model->rank * sizeof(double));
    for (int n = 0; n < model->order; n++) {
        ck_assert_int_eq(read->shape[n], model->shape[n]);
        ck_assert_mem_eq(read->factors[n], model->factors[n], (size_t)(model->shape[n] * model->rank) * sizeof(double));
        ck_assert_int_eq(file->labelled_modes >> n & 1, labels->modes[n] != NULL);
        for (int64_t row = 0; labels->modes[n] && row < model->shape[n]; row++)
            ck_assert_str_eq(polyad_labels_text(file->labels->modes[n], row),
                             polyad_labels_text(labels->modes[n], row));
    }
}

START_TEST(a_model_comes_back_exactly)
{
    static const char *const endings[] = {"npz", "csv", "ktensor.gz", "mode1.mat"};
    bool keeps_all = _i < 2;
    seed_random((uint64_t)_i);
    for (int number = 0; number < TRIALS; number++) {
        trial t;
        draw_tensor(number, &t);
        polyad_cp_model model;
        polyad_tensor_labels labels = {0};
        assert_ok(polyad_cp_model_allocate(&model, t.tensor.order, t.tensor.shape, 1 + random_below(3), POLYAD_F64));
        for (int64_t r = 0; r < model.rank; r++)
            model.weights[r] = random_real();
        for (int n = 0; n < model.order; n++) {
            labels.modes[n] = keeps_all && random_below(2) ? draw_labels(model.shape[n]) : NULL;
            for (int64_t i = 0; i < model.shape[n] * model.rank; i++)
                ((double *)model.factors[n])[i] = random_value(false, 1000);
        }
        char path[32];
        snprintf(path, sizeof path, "%d.%s", number, endings[_i]);
        polyad_write_options options = {.labels = keeps_all ? &labels : NULL, .zero_based = keeps_all && number % 2};
        assert_ok(polyad_cp_model_export(path, &model, &options, NULL));
        polyad_tensor_file file;
        assert_ok(polyad_model_file_read(path, &file));
        assert_same_model(&model, &labels, &file);
        ck_assert_int_eq(file.tensor.index_base, !options.zero_based);
        polyad_tensor_file_free(&file);
        polyad_cp_model_free(&model);
        for (int n = 0; n < POLYAD_MAX_ORDER; n++)
            polyad_labels_destroy(labels.modes[n]);
    }
}

static const fuzz_target *target;
static int inputs;

/* The target itself checks what the readers give. */
static void try_with_a_changed_byte(const uint8_t *input, size_t count)
{
    uint8_t changed[4096];
    memcpy(changed, input, count);
    changed[random_below((int64_t)count)] = (uint8_t)random_below(256);
    fuzz_run(target, context, input, count);
    fuzz_run(target, context, changed, count);
    inputs++;
}

START_TEST(the_fuzzing_targets_take_their_seeds)
{
    seed_random(0);
    for (target = fuzz_targets; target->name; target++) {
        inputs = 0;
        target->sow(context, try_with_a_changed_byte);
        ck_assert_int_gt(inputs, 0);
    }
}

void add_round_trip_tests(Suite *suite)
{
    TCase *tests = add_reading_case(suite, "round trip");
    tcase_add_loop_test(tests, a_tensor_comes_back_exactly, 0, LENGTH(tensor_formats) - !has_matio);
    tcase_add_loop_test(tests, a_model_comes_back_exactly, 0, 4);
    tcase_add_test(tests, the_fuzzing_targets_take_their_seeds);
}
