/* The arrays of a polyad_ratings_file, which its owner may change. */
#ifndef IO_RATINGS_FILE_H
#define IO_RATINGS_FILE_H

#include "io/input.h"

#include <polyad/als_io.h>

static inline int32_t *user_rows(const polyad_ratings_file *file)
{
    return (int32_t *)file->ratings.user_rows;
}

static inline int32_t *item_rows(const polyad_ratings_file *file)
{
    return (int32_t *)file->ratings.item_rows;
}

static inline double stored_rating(const polyad_ratings_file *file, int64_t entry)
{
    const void *values = file->ratings.values;
    if (!values)
        return 1;
    return file->ratings.value_type == POLYAD_F32 ? ((const float *)values)[entry] : ((const double *)values)[entry];
}

static inline void store_rating(const polyad_ratings_file *file, int64_t entry, double value)
{
    if (file->ratings.value_type == POLYAD_F32)
        ((float *)file->ratings.values)[entry] = (float)value;
    else
        ((double *)file->ratings.values)[entry] = value;
}

/* Makes a file without entries or ids. The caller frees it if this fails. */
polyad_status polyad_ratings_file_begin(polyad_type value_type, polyad_ratings_file *file);

/* Makes room for `capacity` entries, and keeps those that there are. */
polyad_status polyad_ratings_file_reserve(polyad_ratings_file *file, int64_t capacity, bool with_values,
                                          const char *name);

/* Appends `count` entries that lie at or after the end. */
void polyad_ratings_file_pull(polyad_ratings_file *file, int64_t first, int64_t count);

/*
 * Reads an input that has just been opened. The caller frees the file if this fails. `*rounded` is as in
 * polyad_rows_state.
 */
polyad_status polyad_ratings_read_input(polyad_context *context, polyad_input *input,
                                        const polyad_ratings_read_options *options, polyad_ratings_file *file,
                                        bool *rounded);

/* Fills a zeroed recommender from a CP model of two modes, in any format. The caller frees it if this fails. */
polyad_status polyad_recommender_import(const char *path, polyad_recommender *recommender);

#endif
