/* Ratings and ALS models in files. doc/als.md describes them. Every message names the file. */
#ifndef POLYAD_ALS_IO_H
#define POLYAD_ALS_IO_H

#include <polyad/io.h>
#include <polyad/labels.h>
#include <polyad/recommend.h>

/* How to read ratings, or pairs of a user and an item. */
typedef struct polyad_ratings_read_options {
    polyad_type value_type; /* POLYAD_F32 (the default) or POLYAD_F64 */
    bool pairs; /* they are to be predicted: keep their lines, read no ratings, and allow that there are none */
    /*
     * For a table, `header` counts, and `columns` names or numbers those of the user, the item and any rating; NULL:
     * the first three, or those with the usual names. The rest is for matrices. The format "ratings" rules those out.
     */
    polyad_read_options reading;
    int64_t reserved[16];
} polyad_ratings_read_options;

/* Fills in the defaults. */
POLYAD_API void polyad_ratings_read_options_init(polyad_ratings_read_options *options);

/* What was read from a file. It owns the arrays and the ids. */
typedef struct polyad_ratings_file {
    polyad_ratings ratings;             /* in the file's order, with its repeats; the rows are POLYAD_I32 */
    polyad_labels *user_ids, *item_ids; /* shorter ones first, and then by their bytes */
    const char *format;                 /* "ratings", "netflix", or that of a matrix */
    const char *separator;              /* between the fields of a line */
    int64_t title_rows;                 /* that were passed over above a table */
    /* Of pairs in a table: each one's line, ended by a zero byte. A formula is guarded as by polyad_csv_field. */
    char *lines;
    int64_t reserved[16];
} polyad_ratings_file;

/*
 * Reads ratings from a file or pipe, gzipped or not; the path "-" is standard input. The layout is told from the
 * content. `options` may be NULL. On failure `file` is zeroed, and the message names the first bad line.
 */
POLYAD_API polyad_status polyad_ratings_read(polyad_context *context, const char *path,
                                             const polyad_ratings_read_options *options, polyad_ratings_file *file);

/*
 * The same on several ranks, collectively, and not for pairs. Each gets all the ids, and the ratings of a range of
 * users, for polyad_als. Only rank 0 is sure to learn the format.
 */
POLYAD_API polyad_status polyad_ratings_read_part(polyad_context *context, const char *path,
                                                  const polyad_ratings_read_options *options,
                                                  polyad_ratings_file *file);

/*
 * Collectively gives rank 0 who rated what in all of those parts, with the items in a temporary file in TMPDIR if there
 * are several. Elsewhere, and on failure, `rated` is zeroed.
 */
POLYAD_API polyad_status polyad_rated_collect(polyad_context *context, const polyad_ratings *part, polyad_rated *rated);

/* Frees all that the file owns, and keeps the counts. To keep the ids, take them and leave NULL. */
POLYAD_API void polyad_ratings_file_free(polyad_ratings_file *file);

/*
 * Renumbers a file's users and items to match other ids, such as a model's. Its own ids become a copy of those,
 * followed by the new ones, whose rows are thus outside the model. NULL leaves that side as it is.
 */
POLYAD_API polyad_status polyad_ratings_file_align(polyad_ratings_file *file, const polyad_labels *user_ids,
                                                   const polyad_labels *item_ids);

/* Keeps only the first `items` items, and their ratings. */
POLYAD_API polyad_status polyad_ratings_file_keep_items(polyad_ratings_file *file, int64_t items);

/*
 * Takes the ratings of some aligned pairs out of a file and gives them to the pairs, as Netflix's probe set needs. A
 * pair that has no rating there is an error. It is collective: each rank has its part, and rank 0 the pairs.
 */
POLYAD_API polyad_status polyad_ratings_file_hold_out(polyad_context *context, polyad_ratings_file *file,
                                                      polyad_ratings_file *pairs);

/* A model, with what its file keeps beside it. */
typedef struct polyad_recommender {
    polyad_als_model model;
    polyad_labels *user_ids, *item_ids; /* one for each row; NULL if there are none */
    polyad_rated rated;                 /* zeroed if that is not known */
    int64_t reserved[16];
} polyad_recommender;

/* Writes a NumPy .npz file. Equal models give equal bytes. An earlier file is replaced only by a whole one. */
POLYAD_API polyad_status polyad_recommender_write(const char *path, const polyad_recommender *recommender);

/*
 * Writes it in a format of CP models instead, as polyad_cp_model_export does. CSV keeps the factors, biases, mean and
 * ids, but neither the loss nor `rated`; the others keep only the factors.
 */
POLYAD_API polyad_status polyad_recommender_export(const char *path, const polyad_recommender *recommender,
                                                   const polyad_write_options *options, const char **format);

/* Whether a file is a .npz archive with an array item_factors. */
POLYAD_API bool polyad_is_recommender_file(const char *path);

/*
 * Reads any such archive, in which other arrays that are absent count as zeros, or as no users; or what was exported.
 * On failure it is zeroed.
 */
POLYAD_API polyad_status polyad_recommender_read(const char *path, polyad_recommender *recommender);

/* Frees the model, the ids and `rated`, and zeroes it. */
POLYAD_API void polyad_recommender_free(polyad_recommender *recommender);

/*
 * Makes a start for polyad_als on a file's ratings. Each id gets its rows in `earlier`, and a new one zeros. Where
 * `earlier` has no ids, its rows are taken in order and must be as many. Free the start with polyad_als_model_free.
 */
POLYAD_API polyad_status polyad_recommender_start(const polyad_recommender *earlier, const polyad_ratings_file *file,
                                                  polyad_als_model *start);

#endif
