/* Made-up ratings, and ALS as a textbook has it: a dense table of the ratings, and LAPACK's SVD for each row. */
#ifndef TESTS_ALS_CASES_H
#define TESTS_ALS_CASES_H

#include "tests/support.h"

/* Explicit with biases, the talk's model, implicit, and biases with a plain lambda. */
extern const polyad_als_loss sample_losses[4];

/* Rows' lengths are skewed, pairs repeat, some ratings are 0 or less, and the last user and item have none. */
polyad_ratings new_ratings(int64_t users, int64_t items, int64_t entries);
void free_ratings(polyad_ratings *ratings);

polyad_als_model new_als_model(const polyad_ratings *ratings, int64_t rank, polyad_type type);

/* For exactly so many iterations. */
polyad_als_options als_options_for(polyad_als_loss loss, int64_t iterations);

double als_score(const polyad_als_model *model, int64_t user, int64_t item);
double textbook_objective(const polyad_ratings *ratings, const polyad_als_model *model, double *rmse);

/* Asserts that every score is within `tolerance` of the other model's. */
void assert_same_scores(const polyad_als_model *found, const polyad_als_model *expected, double tolerance);

/* Runs the options from a random start, and asserts the textbook's model, objective and RMSE. */
polyad_als_report assert_textbook_als(polyad_context *context, const polyad_ratings *ratings,
                                      polyad_als_options options, int64_t rank, polyad_type type);

void add_control_tests(Suite *suite);
void add_edge_tests(Suite *suite);

#endif
