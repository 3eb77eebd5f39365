#include "cli/command.h"
#include "cli/common.h"
#include "cli/files.h"
#include "cli/ratings.h"
#include "cli/report.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

enum {
    PLACES_AT_ONCE = 1 << 20,
    PRINTING_JOBS = 64,
    BYTES_PER_LINE = 1000 /* printing one takes as long as passing over so many */
};

static struct {
    const char *user, *item, *ratings;
    int64_t top;
    bool similar, keep_rated;
} given = {.top = 10};

static const command_option recommend_options[] = {
    {"user", "ID", "only for this user (all)", .text = &given.user},
    {"top", "N", "items in each list (10)", .integer = &given.top, .least = 1, .most = INT32_MAX},
    {"ratings", "FILE", "who rated what, in place of the model's record; new users get factors",
     .text = &given.ratings},
    {"keep-rated", NULL, "list the items that a user has rated too", .flag = &given.keep_rated},
    {"similar", NULL, "list for each item the others that are most like it", .flag = &given.similar},
    {"item", "ID", "the same, only for this item", .text = &given.item},
    {0},
};

typedef struct listing {
    polyad_recommender stored;
    polyad_ratings_file file;
    const polyad_labels *ids; /* of those for whom lists are made */
    const char *only;         /* the one of them that was asked for, or NULL */
    int32_t *rows;            /* of a batch of them */
    int64_t count;
    polyad_item_lists lists;
    struct text {
        char *bytes;
        size_t length;
    } texts[PRINTING_JOBS];
    double find_seconds;
} listing;

static polyad_status check_usage(void)
{
    if ((given.similar || given.item) && (given.user || given.ratings || given.keep_rated))
        return polyad_fail(POLYAD_ERROR_ARGUMENT, "--similar and --item take no --user, --ratings or --keep-rated");
    return POLYAD_OK;
}

/* A file of newcomers also replaces what the model's own users have rated. */
static void warn_of_absent_users(const polyad_rated *rated, int64_t users)
{
    int64_t absent = 0;
    for (int64_t user = 0; user < users; user++)
        absent += rated->starts[user] == rated->starts[user + 1];
    if (absent)
        warning("%s has no ratings by %" PRId64 " of the model's users, so their lists leave nothing out",
                input_name(given.ratings), absent);
}

static polyad_status replace_ratings(polyad_context *context, listing *l)
{
    polyad_recommender *stored = &l->stored;
    POLYAD_TRY(read_ratings(context, given.ratings, stored->model.type, ALL_RATINGS, &l->file));
    POLYAD_TRY(polyad_ratings_file_align(&l->file, stored->user_ids, NULL));
    POLYAD_TRY(keep_known_items(context, given.ratings, stored, &l->file));
    l->ids = l->file.user_ids;
    int64_t new_users = l->file.ratings.users - stored->model.users;
    if (new_users && !l->file.ratings.values && !stored->model.loss.implicit)
        return blame_file(polyad_fail(POLYAD_ERROR_INPUT, "it has new users, but no ratings to fit their factors to"),
                          given.ratings);
    if (new_users)
        note("fitting factors for %" PRId64 " new user%s", new_users, plural(new_users));
    POLYAD_TRY(blame_file(polyad_als_add_users(context, &l->file.ratings, &stored->model), given.ratings));
    polyad_rated_free(&stored->rated);
    POLYAD_TRY(polyad_rated_gather(context, &l->file.ratings, &stored->rated));
    if (!given.user && !given.keep_rated)
        warn_of_absent_users(&stored->rated, stored->model.users - new_users);
    return POLYAD_OK;
}

static polyad_status out_of_memory(void)
{
    return polyad_fail(POLYAD_ERROR_MEMORY, "not enough memory to print the lists");
}

static polyad_status spell_lists(void *argument, int64_t job)
{
    listing *l = argument;
    const polyad_item_lists *lists = &l->lists;
    struct text *text = &l->texts[job];
    free(text->bytes);
    *text = (struct text){0};
    FILE *stream = open_memstream(&text->bytes, &text->length);
    if (!stream)
        return out_of_memory();
    id_field owner, item;
    for (int64_t q = l->count * job / PRINTING_JOBS; q < l->count * (job + 1) / PRINTING_JOBS; q++) {
        spell_id(l->only ? l->only : polyad_labels_text(l->ids, l->rows[q]), &owner);
        for (int64_t place = q * lists->length; place < (q + 1) * lists->length && lists->items[place] >= 0; place++) {
            fputs_unlocked(owner.text, stream);
            putc_unlocked(',', stream);
            fputs_unlocked(spell_id(polyad_labels_text(l->stored.item_ids, lists->items[place]), &item), stream);
            putc_unlocked(',', stream);
            put_number(stream, lists->scores[place], score_digits(&l->stored.model));
            putc_unlocked('\n', stream);
        }
    }
    bool failed = ferror(stream);
    return fclose(stream) != 0 || failed ? out_of_memory() : POLYAD_OK;
}

static polyad_status print_batch(polyad_context *context, listing *l)
{
    const polyad_recommender *stored = &l->stored;
    double start = polyad_clock();
    if (given.similar || given.item)
        POLYAD_TRY(polyad_als_similar(context, &stored->model, l->rows, l->count, &l->lists));
    else
        POLYAD_TRY(polyad_als_recommend(context, &stored->model, l->rows, l->count,
                                        given.keep_rated ? NULL : &stored->rated, &l->lists));
    l->find_seconds += polyad_clock() - start;
    POLYAD_TRY(polyad_for_each(context, "print lists", PRINTING_JOBS,
                               (double)(l->count * l->lists.length) * BYTES_PER_LINE, spell_lists, l));
    for (const struct text *text = l->texts; text < l->texts + PRINTING_JOBS && !ferror(stdout); text++)
        fwrite(text->bytes, 1, text->length, stdout);
    return flush_results();
}

static polyad_status find_only_row(const char *path, listing *l)
{
    *l->rows = polyad_labels_find(l->ids, l->only, strlen(l->only));
    if (*l->rows < 0 && given.item)
        return polyad_fail(POLYAD_ERROR_INPUT, "%s has no item '%s'", path, l->only);
    if (*l->rows < 0)
        warning("the user '%s' is unseen, and gets the items that suit anyone; --ratings can give their ratings",
                l->only);
    return POLYAD_OK;
}

static polyad_status print_lists(polyad_context *context, const char *path, listing *l)
{
    int64_t total = l->only ? 1 : polyad_labels_count(l->ids);
    l->lists.length = MAX(MIN(given.top, l->stored.model.items), 1);
    int64_t step = MIN(PLACES_AT_ONCE / l->lists.length + 1, total);
    POLYAD_TRY(polyad_allocate(&l->rows, step, sizeof *l->rows, "the lists"));
    POLYAD_TRY(polyad_allocate(&l->lists.items, step * l->lists.length, sizeof *l->lists.items, "the lists"));
    POLYAD_TRY(polyad_allocate(&l->lists.scores, step * l->lists.length, sizeof *l->lists.scores, "the lists"));
    for (int64_t first = 0; first < total; first += step) {
        l->count = MIN(step, total - first);
        for (int64_t q = 0; q < l->count; q++)
            l->rows[q] = (int32_t)(first + q);
        POLYAD_TRY(l->only ? find_only_row(path, l) : POLYAD_OK);
        POLYAD_TRY(print_batch(context, l));
    }
    return POLYAD_OK;
}

static polyad_status recommend(polyad_context *context, const char *path, listing *l)
{
    POLYAD_TRY(check_usage());
    double start = polyad_clock();
    POLYAD_TRY(read_recommender(path, &l->stored));
    bool of_items = given.similar || given.item;
    l->ids = of_items ? l->stored.item_ids : l->stored.user_ids;
    l->only = of_items ? given.item : given.user;
    POLYAD_TRY(given.ratings ? replace_ratings(context, l) : POLYAD_OK);
    if (!of_items && !given.keep_rated && !l->stored.rated.starts)
        warning("%s does not say who rated what, so no item is left out; --ratings can say it", path);
    double read = polyad_clock();
    POLYAD_TRY(print_lists(context, path, l));
    note("seconds: read %.3f, find %.3f, print %.3f", read - start, l->find_seconds,
         polyad_clock() - read - l->find_seconds);
    return POLYAD_OK;
}

static polyad_status run(polyad_context *context, char *const *operands)
{
    listing l = {0};
    polyad_status status = recommend(context, operands[0], &l);
    for (int job = 0; job < PRINTING_JOBS; job++)
        free(l.texts[job].bytes);
    polyad_free(l.rows);
    polyad_free(l.lists.items);
    polyad_free(l.lists.scores);
    polyad_ratings_file_free(&l.file);
    polyad_recommender_free(&l.stored);
    return status;
}

const command recommend_command = {
    .name = "recommend",
    .summary = "list each user's best items, or similar items",
    .operands = {"MODEL.npz"},
    .description = "Prints user,item,score lines from a model of polyad als, best first, without the items\n"
                   "that the user has rated. For similar items the lines are item,item,cosine.\n",
    .examples = "  polyad recommend recommender.npz --top 20 > lists.csv\n"
                "  polyad recommend recommender.npz --user 42\n"
                "  polyad recommend recommender.npz --ratings newcomer.csv --user ann\n"
                "  polyad recommend recommender.npz --item 260\n",
    .options = {recommend_options, reading_options, general_options},
    .run = run,
};
