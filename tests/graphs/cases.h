/* The cases of CP, and the tensors, models and plain algorithms that they share. */
#ifndef TESTS_GRAPHS_CASES_H
#define TESTS_GRAPHS_CASES_H

#include "tests/support.h"

void add_constraint_tests(Suite *suite);
void add_dense_tests(Suite *suite);
void add_edge_tests(Suite *suite);
void add_iterate_tests(Suite *suite);
void add_layout_tests(Suite *suite);
void add_real_data_tests(Suite *suite);
void add_sample_start_tests(Suite *suite);
void add_subgraph_tests(Suite *suite);
void add_summary_tests(Suite *suite);

/* Skewed, unsorted and with duplicates, in i64 and f64. With `counts` the values are small whole numbers. */
polyad_tensor random_tensor(int order, const int64_t *shape, int64_t entries, bool counts);

/* Lists every cell of a random model, times `scale`, with noise of this relative size. */
polyad_tensor all_cells(const polyad_tensor *like, int64_t rank, double scale, double noise);
polyad_tensor dense_copy(const polyad_tensor *listed, polyad_storage storage, polyad_type type);

/* Over the entries of such a list that are not NaN. Nothing cancels in it. */
double direct_fit(polyad_context *context, const polyad_tensor *tensor, const polyad_cp_model *model);

void free_tensor(polyad_tensor *tensor);

polyad_cp_model new_model(const polyad_tensor *tensor, int64_t rank, polyad_type type);
polyad_cp_model random_model(const polyad_tensor *tensor, int64_t rank);

/* Options for exactly so many textbook iterations. */
polyad_cp_options exact_options(const polyad_cp_model *start, int64_t iterations);

static inline int64_t index_at(const polyad_tensor *tensor, int mode, int64_t entry)
{
    return ((const int64_t *)tensor->indices[mode])[entry];
}

/* These take what random_tensor makes, and use only plain loops and LAPACK. */
void textbook_sweep(const polyad_tensor *tensor, polyad_cp_model *model, uint32_t held_modes);
double textbook_fit(const polyad_tensor *tensor, const polyad_cp_model *model);
double textbook_squared_norm(const polyad_tensor *tensor, int64_t *distinct);

/* |a - b| / |a|, over all cells. Rounding limits it to about 1e-9. */
double model_distance(const polyad_cp_model *a, const polyad_cp_model *b);

/* Asserts descending weights that are not negative, and unit columns. */
void assert_normalised(const polyad_cp_model *model);

#endif
