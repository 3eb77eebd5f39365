/* Using a model that is in memory. The bare array of results goes to --output. */
#include "bench/call/call.h"

static void finish(char **words, double seconds, void *results, int64_t count, size_t size)
{
    const char *path = word_after(words, "--output", "/dev/null");
    FILE *file = fopen(path, "wb");
    if (!file || fwrite(results, size, (size_t)count, file) != (size_t)count || fclose(file) != 0)
        require(polyad_fail(POLYAD_ERROR_FILE, "%s could not be written", path));
    polyad_free(results);
    printf("{\"seconds\": %g}\n", seconds);
}

/* A caller's array is already mapped, so its page faults are not timed. */
static double *make_results(int64_t count)
{
    double *results = NULL;
    require(polyad_allocate(&results, count, sizeof *results, "the results"));
    for (int64_t i = 0; i < count; i++)
        results[i] = -1;
    return results;
}

static void predict_places(polyad_context *context, char **words)
{
    polyad_cp_model model;
    polyad_tensor_file places;
    require(polyad_cp_model_read(words[0], &model, NULL));
    require(polyad_places_read(context, words[1], NULL, &model, &places));
    double *values = make_results(places.tensor.entries);
    double began = polyad_clock();
    require(polyad_cp_predict(context, &model, &places.tensor, values));
    finish(words, polyad_clock() - began, values, places.tensor.entries, sizeof *values);
    polyad_tensor_file_free(&places);
    polyad_cp_model_free(&model);
}

static void predict_ratings(polyad_context *context, char **words)
{
    polyad_recommender stored;
    polyad_ratings_file pairs;
    require(polyad_recommender_read(words[0], &stored));
    require(polyad_ratings_read(context, words[1], NULL, &pairs));
    require(polyad_ratings_file_align(&pairs, stored.user_ids, stored.item_ids));
    double *scores = make_results(pairs.ratings.entries);
    double began = polyad_clock();
    require(polyad_als_predict(context, &stored.model, &pairs.ratings, scores));
    finish(words, polyad_clock() - began, scores, pairs.ratings.entries, sizeof *scores);
    polyad_ratings_file_free(&pairs);
    polyad_recommender_free(&stored);
}

void call_predict(polyad_context *context, char **words)
{
    (polyad_is_recommender_file(words[0]) ? predict_ratings : predict_places)(context, words);
}

void call_recommend(polyad_context *context, char **words)
{
    polyad_recommender stored;
    require(polyad_recommender_read(words[0], &stored));
    bool of_items = has_word(words, "--similar");
    int64_t count = of_items ? stored.model.items : stored.model.users;
    polyad_item_lists lists = {.length = (int64_t)number_after(words, "--top", 10)};
    require(polyad_allocate(&lists.items, count * lists.length, sizeof *lists.items, "the lists"));
    double began = polyad_clock();
    require(of_items ? polyad_als_similar(context, &stored.model, NULL, count, &lists)
                     : polyad_als_recommend(context, &stored.model, NULL, count, &stored.rated, &lists));
    finish(words, polyad_clock() - began, lists.items, count * lists.length, sizeof *lists.items);
    polyad_recommender_free(&stored);
}
