/* Judging a model by held-out ratings. */
#include "graphs/als/lists/entries.h"

#include <math.h>

enum {
    PLACES_AT_ONCE = 1 << 22
};

struct evaluation {
    const polyad_als_model *model;
    const polyad_ratings *test;
    double *scores;
    int32_t *users, *items; /* of the relevant pairs; then `users` lists those who have one */
    polyad_rated relevant;
    polyad_item_lists lists;
};

static bool is_known(const struct evaluation *work, int64_t entry)
{
    return is_among(user_of_entry(work->test, entry), work->model->users) &&
           is_among(item_of_entry(work->test, entry), work->model->items);
}

static double mean_of(double sum, int64_t count)
{
    return count ? sum / (double)count : NAN;
}

static polyad_status judge_scores(polyad_context *context, struct evaluation *work, polyad_als_accuracy *accuracy)
{
    const polyad_ratings *test = work->test;
    POLYAD_TRY(polyad_allocate(&work->scores, test->entries, sizeof *work->scores, "the predictions"));
    POLYAD_TRY(polyad_als_predict(context, work->model, test, work->scores));
    double known_squares = 0, unseen_squares = 0;
    for (int64_t e = 0; e < test->entries; e++) {
        double rating = rating_of_entry(test, e);
        double error = work->scores[e] - (work->model->loss.implicit ? rating > 0 : rating);
        *(is_known(work, e) ? &known_squares : &unseen_squares) += error * error;
        accuracy->unseen += !is_known(work, e);
    }
    accuracy->pairs = test->entries;
    accuracy->rmse = sqrt(mean_of(known_squares + unseen_squares, test->entries));
    accuracy->rmse_known = sqrt(mean_of(known_squares, test->entries - accuracy->unseen));
    return POLYAD_OK;
}

static polyad_status find_relevant(polyad_context *context, struct evaluation *work, int64_t *user_count)
{
    const polyad_ratings *test = work->test;
    POLYAD_TRY(polyad_allocate(&work->users, test->entries, sizeof *work->users, "the relevant pairs"));
    POLYAD_TRY(polyad_allocate(&work->items, test->entries, sizeof *work->items, "the relevant pairs"));
    polyad_ratings pairs = {.users = work->model->users,
                            .items = work->model->items,
                            .user_rows = work->users,
                            .item_rows = work->items,
                            .index_type = POLYAD_I32};
    for (int64_t e = 0; e < test->entries; e++)
        if (is_known(work, e) && rating_of_entry(test, e) > 0) {
            work->users[pairs.entries] = (int32_t)user_of_entry(test, e);
            work->items[pairs.entries++] = (int32_t)item_of_entry(test, e);
        }
    POLYAD_TRY(polyad_rated_gather(context, &pairs, &work->relevant));
    for (int32_t user = 0; user < pairs.users; user++)
        if (work->relevant.starts[user + 1] > work->relevant.starts[user])
            work->users[(*user_count)++] = user;
    return POLYAD_OK;
}

/* Adds a user's hits and NDCG to the sums. */
static void judge_list(const struct evaluation *work, int32_t user, const int32_t *list, double *hits, double *ndcg)
{
    int64_t relevant = work->relevant.starts[user + 1] - work->relevant.starts[user];
    double gain = 0, most = 0;
    for (int64_t place = 0; place < work->lists.length; place++) {
        bool is_hit = polyad_rated_find(&work->relevant, user, list[place]) >= 0;
        double worth = 1 / log2((double)place + 2);
        *hits += is_hit;
        gain += is_hit ? worth : 0;
        most += place < relevant ? worth : 0;
    }
    *ndcg += gain / most;
}

static polyad_status judge_lists(polyad_context *context, struct evaluation *work, const polyad_rated *rated,
                                 int64_t length, polyad_als_accuracy *accuracy)
{
    POLYAD_TRY(find_relevant(context, work, &accuracy->ranked_users));
    polyad_item_lists *lists = &work->lists;
    lists->length = smaller(length, larger(work->model->items, 1));
    int64_t users = accuracy->ranked_users, step = smaller(PLACES_AT_ONCE / lists->length + 1, users);
    POLYAD_TRY(polyad_allocate(&lists->items, step * lists->length, sizeof *lists->items, "the lists"));
    double hits = 0, ndcg = 0;
    for (int64_t first = 0; first < users; first += step) {
        int64_t count = smaller(step, users - first);
        POLYAD_TRY(polyad_als_recommend(context, work->model, work->users + first, count, rated, lists));
        for (int64_t u = 0; u < count; u++)
            judge_list(work, work->users[first + u], lists->items + u * lists->length, &hits, &ndcg);
    }
    accuracy->precision = mean_of(hits / (double)length, users);
    accuracy->ndcg = mean_of(ndcg, users);
    return POLYAD_OK;
}

polyad_status polyad_als_evaluate(polyad_context *context, const polyad_als_model *model, const polyad_ratings *test,
                                  const polyad_rated *rated, int64_t length, polyad_als_accuracy *accuracy)
{
    POLYAD_TRY(polyad_als_check_entries(test));
    if (length < 0)
        return polyad_fail(POLYAD_ERROR_ARGUMENT, "the length of the lists must not be negative");
    *accuracy = (polyad_als_accuracy){.precision = NAN, .ndcg = NAN};
    struct evaluation work = {.model = model, .test = test};
    polyad_status status = judge_scores(context, &work, accuracy);
    if (status == POLYAD_OK && length)
        status = judge_lists(context, &work, rated, length, accuracy);
    polyad_free(work.scores);
    polyad_free(work.users);
    polyad_free(work.items);
    polyad_free(work.lists.items);
    polyad_rated_free(&work.relevant);
    return status;
}
