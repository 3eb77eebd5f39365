/* What the subcommands for ratings share. */
#ifndef CLI_RATINGS_H
#define CLI_RATINGS_H

#include <polyad/als_io.h>

typedef enum ratings_kind {
    ALL_RATINGS,
    PART_OF_RATINGS, /* this rank's, collectively */
    PAIRS_TO_PREDICT
} ratings_kind;

/* Reads as the options say, and notes what was passed over. */
polyad_status read_ratings(polyad_context *context, const char *path, polyad_type type, ratings_kind kind,
                           polyad_ratings_file *file);

/* Reads a model that must have its ids. Free it even if this fails. */
polyad_status read_recommender(const char *path, polyad_recommender *recommender);

/* Numbers a file's items as a model does, and drops the ratings of others with a warning. */
polyad_status keep_known_items(polyad_context *context, const char *path, const polyad_recommender *known,
                               polyad_ratings_file *file);

/* Room for an id as a field of CSV. */
typedef struct id_field {
    char text[POLYAD_CSV_FIELD_BYTES(POLYAD_MAX_LABEL_BYTES)];
} id_field;

const char *spell_id(const char *id, id_field *field);

/* The significant digits that a model's scores are printed with. */
int score_digits(const polyad_als_model *model);

/* polyad predict, for a model from polyad als. */
polyad_status predict_ratings(polyad_context *context, const char *model_path, const char *pairs_path);

#endif
