/* polyad predict, for a model from polyad als. */
#include "cli/common.h"
#include "cli/ratings.h"
#include "cli/report.h"

#include <inttypes.h>
#include <string.h>

/* Netflix's blocks and matrices have no line for a pair, so its ids stand for one. */
static polyad_status print_scores(const polyad_als_model *model, const polyad_ratings_file *pairs, const double *scores)
{
    const int32_t *users = pairs->ratings.user_rows, *items = pairs->ratings.item_rows;
    const char *line = pairs->lines;
    int64_t unseen = 0;
    id_field user, item;
    for (int64_t e = 0; e < pairs->ratings.entries && !ferror_unlocked(stdout); e++) {
        if (line) {
            fputs_unlocked(line, stdout);
            line += strlen(line) + 1;
        } else {
            printf("%s,%s", spell_id(polyad_labels_text(pairs->user_ids, users[e]), &user),
                   spell_id(polyad_labels_text(pairs->item_ids, items[e]), &item));
        }
        bool is_unseen = users[e] >= model->users || items[e] >= model->items;
        unseen += is_unseen;
        fputs_unlocked(pairs->separator, stdout);
        put_number(stdout, scores[e], score_digits(model));
        if (is_unseen)
            printf("%sunseen", pairs->separator);
        putchar_unlocked('\n');
    }
    POLYAD_TRY(flush_results());
    note("predicted %" PRId64 " pair%s, %" PRId64 " with an unseen user or item", pairs->ratings.entries,
         plural(pairs->ratings.entries), unseen);
    return POLYAD_OK;
}

static polyad_status predict_pairs(polyad_context *context, const polyad_recommender *stored,
                                   polyad_ratings_file *pairs)
{
    POLYAD_TRY(polyad_ratings_file_align(pairs, stored->user_ids, stored->item_ids));
    double *scores;
    POLYAD_TRY(polyad_allocate(&scores, pairs->ratings.entries, sizeof *scores, "the predictions"));
    polyad_status status = polyad_als_predict(context, &stored->model, &pairs->ratings, scores);
    if (status == POLYAD_OK)
        status = print_scores(&stored->model, pairs, scores);
    polyad_free(scores);
    return status;
}

polyad_status predict_ratings(polyad_context *context, const char *model_path, const char *pairs_path)
{
    polyad_recommender stored;
    polyad_ratings_file pairs = {0};
    polyad_status status = read_recommender(model_path, &stored);
    if (status == POLYAD_OK)
        status = read_ratings(context, pairs_path, POLYAD_F64, PAIRS_TO_PREDICT, &pairs);
    if (status == POLYAD_OK)
        status = predict_pairs(context, &stored, &pairs);
    polyad_ratings_file_free(&pairs);
    polyad_recommender_free(&stored);
    return status;
}
