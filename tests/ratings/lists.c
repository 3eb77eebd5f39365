/* Lists and their accuracy, against plain loops. */
#include "graphs/tensor.h"
#include "tests/ratings/cases.h"

#include <math.h>
#include <stdlib.h>

enum {
    MOST_USERS = 230,
    MOST_ITEMS = 300,
    MOST_RATED = 2000
};

static polyad_als_model model;
static polyad_rated rated;
static bool is_rated[MOST_USERS][MOST_ITEMS];
static int32_t listed[MOST_USERS * (MOST_ITEMS + 9)];
static double scores[LENGTH(listed)];

/* Small multiples of an eighth, so that every sum is exact and many are equal. Norms differ, so that bounds bite. */
static void draw(void *array, int64_t rows, int64_t columns)
{
    for (int64_t row = 0; row < rows; row++)
        for (int64_t c = 0, spread = 1 << random_below(5); c < columns; c++)
            set_real(array, model.type, row * columns + c, (double)(random_below(2 * spread + 1) - spread) / 8);
}

static void draw_problem(polyad_context *context, polyad_type type, int64_t users, int64_t items, int64_t rank)
{
    assert_ok(polyad_als_model_allocate(&model, users, items, rank, type));
    draw(model.user_factors, users, rank);
    draw(model.item_factors, items, rank);
    draw(model.user_bias, users, 1);
    draw(model.item_bias, items, 1);
    model.mean = 3;
    int64_t user_rows[MOST_RATED], item_rows[MOST_RATED], entries = random_below(MOST_RATED);
    memset(is_rated, 0, sizeof is_rated);
    for (int64_t e = 0; e < entries; e++) {
        user_rows[e] = random_below(users);
        item_rows[e] = random_below(items);
        is_rated[user_rows[e]][item_rows[e]] = true;
    }
    assert_ok(polyad_rated_gather(
        context, &(polyad_ratings){users, items, entries, user_rows, item_rows, .index_type = POLYAD_I64}, &rated));
}

static void free_problem(void)
{
    polyad_als_model_free(&model);
    polyad_rated_free(&rated);
}

static double dot(const void *first, int64_t first_row, const void *second, int64_t second_row)
{
    double sum = 0;
    for (int64_t r = 0; r < model.rank; r++)
        sum += real_at(first, model.type, first_row * model.rank + r) *
               real_at(second, model.type, second_row * model.rank + r);
    return sum;
}

static int count_wrong_places(int64_t user, int64_t length)
{
    double all[MOST_ITEMS] = {0};
    for (int64_t item = 0; item < model.items; item++)
        all[item] = is_rated[user][item] ? -INFINITY
                                         : model.mean + real_at(model.user_bias, model.type, user) +
                                               real_at(model.item_bias, model.type, item) +
                                               dot(model.user_factors, user, model.item_factors, item);
    int wrong = 0;
    for (int64_t place = user * length; place < (user + 1) * length; place++) {
        int best = 0;
        for (int item = 1; item < model.items; item++)
            best = all[item] > all[best] ? item : best;
        wrong += isinf(all[best]) ? listed[place] != -1 : listed[place] != best || scores[place] != all[best];
        all[best] = -INFINITY;
    }
    return wrong;
}

START_TEST(lists_are_those_of_a_plain_search)
{
    static const struct {
        int64_t users, items, rank, length;
    } shapes[] = {{1, 1, 1, 1}, {7, 64, 0, 3}, {MOST_USERS, MOST_ITEMS, 3, 10}, {13, 129, 17, 138}, {40, 200, 1, 1}};
    setenv("POLYAD_ISA", (const char *[]){"baseline", "avx2", "avx512"}[_i], 1);
    polyad_context *context = test_context(1 + (_i == 2));
    seed_random((uint64_t)_i);
    for (int trial = 0; trial < 2 * LENGTH(shapes); trial++) {
        int64_t users = shapes[trial / 2].users, length = shapes[trial / 2].length;
        draw_problem(context, trial % 2 ? POLYAD_F32 : POLYAD_F64, users, shapes[trial / 2].items,
                     shapes[trial / 2].rank);
        polyad_item_lists lists = {.length = length, .items = listed, .scores = scores};
        assert_ok(polyad_als_recommend(context, &model, NULL, users, &rated, &lists));
        int wrong = 0;
        for (int64_t user = 0; user < users; user++)
            wrong += count_wrong_places(user, length);
        ck_assert_msg(!wrong, "%d places are wrong in trial %d", wrong, trial);
        free_problem();
    }
}

static double cosine(int64_t first, int64_t second)
{
    const void *factors = model.item_factors;
    double squares = dot(factors, first, factors, first) * dot(factors, second, factors, second);
    return squares > 0 ? dot(factors, first, factors, second) / sqrt(squares) : 0;
}

START_TEST(similar_items_have_the_largest_cosines)
{
    polyad_context *context = test_context(1);
    seed_random(4);
    draw_problem(context, POLYAD_F64, 1, 150, 4);
    polyad_item_lists lists = {.length = 1, .items = listed, .scores = scores};
    assert_ok(polyad_als_similar(context, &model, NULL, model.items + 1, &lists));
    for (int64_t item = 0; item < model.items; item++) {
        double largest = -1;
        for (int64_t other = 0; other < model.items; other++)
            largest = other == item ? largest : fmax(largest, cosine(item, other));
        ck_assert_int_ne(listed[item], item);
        ck_assert_double_eq_tol(cosine(item, listed[item]), largest, 1e-14);
        ck_assert_double_eq_tol(scores[item], largest, 1e-14);
    }
    ck_assert_int_eq(listed[model.items], -1);
    free_problem();
}

/* Both users rank the items 0, 1, 2, 3. The first has rated item 0, and likes 2 and 3; the second likes 0. */
START_TEST(precision_and_ndcg_are_as_worked_out)
{
    double users[] = {1, 2}, items[] = {4, 3, 2, 1}, values[] = {1, 2, 1, 0, 5, 1};
    polyad_als_model known = {2, 4, 1, POLYAD_F64, users, items, .loss = {.implicit = true}};
    const int32_t user_rows[] = {0, 0, 1, 1, 9, 0}, item_rows[] = {2, 3, 0, 1, 0, -1};
    polyad_ratings test = {2, 4, 6, user_rows, item_rows, POLYAD_I32, values, .value_type = POLYAD_F64};
    polyad_rated first = {.users = 1, .starts = (int64_t[]){0, 1}, .items = (int32_t[]){0}};
    polyad_als_accuracy accuracy;
    assert_ok(polyad_als_evaluate(test_context(1), &known, &test, &first, 2, &accuracy));
    ck_assert(accuracy.pairs == 6 && accuracy.unseen == 2 && accuracy.ranked_users == 2);
    ck_assert_double_eq_tol(accuracy.rmse_known, sqrt((1 + 0 + 49 + 36) / 4.0), 1e-14);
    ck_assert_double_eq_tol(accuracy.rmse, sqrt((1 + 0 + 49 + 36 + 1 + 1) / 6.0), 1e-14);
    ck_assert_double_eq(accuracy.precision, 0.5);
    ck_assert_double_eq_tol(accuracy.ndcg, (1 / log2(3) / (1 + 1 / log2(3)) + 1) / 2, 1e-14);
}

START_TEST(a_model_file_comes_back_and_a_damaged_one_is_refused)
{
    seed_random(5);
    draw_problem(test_context(1), POLYAD_F32, 5, 7, 3);
    model.loss = (polyad_als_loss){.lambda = 2, .plain_lambda = true, .implicit = true, .alpha = 40};
    polyad_recommender stored = {.model = model, .rated = rated}, again;
    assert_ok(polyad_recommender_write("a.npz", &stored));
    assert_ok(polyad_recommender_read("a.npz", &again));
    ck_assert(again.model.type == POLYAD_F32 && again.model.loss.implicit && again.model.loss.alpha == 40);
    assert_ok(polyad_recommender_export("b.npz", &again, NULL, NULL));
    ck_assert(same_bytes("a.npz", "b.npz"));
    polyad_recommender_free(&again);
    rated.items[0] = 7;
    assert_ok(polyad_recommender_write("a.npz", &stored));
    assert_fails(polyad_recommender_read("a.npz", &again), POLYAD_ERROR_INPUT, "a.npz, array rated_items");
    rated.starts[1] = 1000;
    assert_ok(polyad_recommender_write("a.npz", &stored));
    assert_fails(polyad_recommender_read("a.npz", &again), POLYAD_ERROR_INPUT, "a.npz, array rated_starts");
    free_problem();
}

void add_lists_tests(Suite *suite)
{
    TCase *tests = add_case(suite, "lists");
    tcase_add_loop_test(tests, lists_are_those_of_a_plain_search, 0, 3);
    tcase_add_test(tests, similar_items_have_the_largest_cosines);
    tcase_add_test(tests, precision_and_ndcg_are_as_worked_out);
    tcase_add_test(tests, a_model_file_comes_back_and_a_damaged_one_is_refused);
}
