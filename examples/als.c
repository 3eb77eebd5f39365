/* A first recommender, from arrays. Build: cc als.c $(pkg-config --cflags --libs polyad) */
#include <polyad/polyad.h>

#include <stdio.h>

static const char *const films[] = {"Alien", "Solaris", "Amelie", "Chocolat"};

/* Users 0 and 1 like the first two films, and 2 and 3 the last two. User 4 has seen one of each kind. */
static const int32_t users[] = {0, 0, 0, 0, 1, 1, 1, 2, 2, 2, 2, 3, 3, 3, 4, 4};
static const int32_t items[] = {0, 1, 2, 3, 0, 1, 3, 0, 1, 2, 3, 1, 2, 3, 0, 2};
static const float stars[] = {5, 4, 1, 2, 4, 5, 1, 1, 2, 5, 4, 1, 4, 5, 5, 1};

static polyad_status recommend(polyad_context *context, polyad_als_model *model, polyad_rated *rated)
{
    polyad_ratings ratings;
    polyad_ratings_init(&ratings);
    ratings.users = 5;
    ratings.items = 4;
    ratings.entries = sizeof stars / sizeof *stars;
    ratings.user_rows = users;
    ratings.item_rows = items;
    ratings.values = stars;
    POLYAD_TRY(polyad_als_model_allocate(model, ratings.users, ratings.items, 2, POLYAD_F32));
    POLYAD_TRY(polyad_als(context, &ratings, NULL, model, NULL));

    const int32_t user = 4;
    int32_t best;
    double score;
    polyad_item_lists lists = {.length = 1, .items = &best, .scores = &score};
    POLYAD_TRY(polyad_rated_gather(context, &ratings, rated));
    POLYAD_TRY(polyad_als_recommend(context, model, &user, 1, rated, &lists));
    printf("user %d should see %s\n", user, films[best]);
    return POLYAD_OK;
}

int main(void)
{
    polyad_context *context = NULL;
    polyad_als_model model = {0};
    polyad_rated rated = {0};
    polyad_status status = polyad_context_create(NULL, &context);
    if (status == POLYAD_OK)
        status = recommend(context, &model, &rated);
    if (status != POLYAD_OK)
        fprintf(stderr, "%s\n", polyad_error_message());
    polyad_rated_free(&rated);
    polyad_als_model_free(&model);
    polyad_context_destroy(context);
    return status != POLYAD_OK;
}
