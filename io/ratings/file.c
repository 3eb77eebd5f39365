/* Changing ratings that have been read: their room, their numbering, and which of them stay. */
#include "io/ratings/file.h"

#include <stdlib.h>
#include <string.h>

polyad_status polyad_ratings_file_begin(polyad_type value_type, polyad_ratings_file *file)
{
    *file = (polyad_ratings_file){.ratings = {.index_type = POLYAD_I32, .value_type = value_type}};
    POLYAD_TRY(polyad_labels_create(&file->user_ids));
    return polyad_labels_create(&file->item_ids);
}

static polyad_status enlarge(const void **array, int64_t used, int64_t capacity, size_t size, const char *name)
{
    void *larger;
    POLYAD_TRY(polyad_allocate(&larger, capacity, size, name));
    if (*array)
        memcpy(larger, *array, (size_t)used * size);
    polyad_free((void *)*array);
    *array = larger;
    return POLYAD_OK;
}

polyad_status polyad_ratings_file_reserve(polyad_ratings_file *file, int64_t capacity, bool with_values,
                                          const char *name)
{
    polyad_ratings *ratings = &file->ratings;
    size_t value_bytes = with_values ? polyad_type_size(ratings->value_type) : 0;
    POLYAD_TRY(polyad_require_memory((double)capacity * (double)(2 * sizeof(int32_t) + value_bytes), name));
    POLYAD_TRY(enlarge(&ratings->user_rows, ratings->entries, capacity, sizeof(int32_t), name));
    POLYAD_TRY(enlarge(&ratings->item_rows, ratings->entries, capacity, sizeof(int32_t), name));
    return with_values ? enlarge(&ratings->values, ratings->entries, capacity, value_bytes, name) : POLYAD_OK;
}

static void move(const void *array, size_t size, int64_t to, int64_t from, int64_t count)
{
    if (array && to != from)
        memmove((char *)array + (size_t)to * size, (const char *)array + (size_t)from * size, (size_t)count * size);
}

void polyad_ratings_file_pull(polyad_ratings_file *file, int64_t first, int64_t count)
{
    polyad_ratings *ratings = &file->ratings;
    move(ratings->user_rows, sizeof(int32_t), ratings->entries, first, count);
    move(ratings->item_rows, sizeof(int32_t), ratings->entries, first, count);
    move(ratings->values, polyad_type_size(ratings->value_type), ratings->entries, first, count);
    ratings->entries += count;
}

void polyad_ratings_file_free(polyad_ratings_file *file)
{
    if (!file)
        return;
    polyad_free(user_rows(file));
    polyad_free(item_rows(file));
    polyad_free((void *)file->ratings.values);
    polyad_labels_destroy(file->user_ids);
    polyad_labels_destroy(file->item_ids);
    free(file->lines);
    file->ratings.user_rows = file->ratings.item_rows = file->ratings.values = NULL;
    file->user_ids = file->item_ids = NULL;
    file->lines = NULL;
}

/* Adds the first `count` labels. `rows` may be NULL. */
static polyad_status add_all(polyad_labels *to, const polyad_labels *from, int64_t count, int32_t *rows)
{
    for (int64_t old = 0; old < count; old++) {
        const char *text = polyad_labels_text(from, old);
        int32_t row;
        POLYAD_TRY(polyad_labels_add(to, text, strlen(text), rows ? &rows[old] : &row));
    }
    return POLYAD_OK;
}

static polyad_status align(const polyad_labels *known, polyad_labels **own, int32_t *rows, int64_t entries)
{
    polyad_labels *joined;
    POLYAD_TRY(polyad_labels_create(&joined));
    int32_t *new_rows;
    polyad_status status = polyad_allocate(&new_rows, polyad_labels_count(*own), sizeof *new_rows, "the ids");
    if (status == POLYAD_OK)
        status = add_all(joined, known, polyad_labels_count(known), NULL);
    if (status == POLYAD_OK)
        status = add_all(joined, *own, polyad_labels_count(*own), new_rows);
    for (int64_t e = 0; status == POLYAD_OK && e < entries; e++)
        rows[e] = new_rows[rows[e]];
    polyad_free(new_rows);
    polyad_labels_destroy(status == POLYAD_OK ? *own : joined);
    *own = status == POLYAD_OK ? joined : *own;
    return status;
}

polyad_status polyad_ratings_file_align(polyad_ratings_file *file, const polyad_labels *user_ids,
                                        const polyad_labels *item_ids)
{
    if (!file || !file->user_ids || !file->item_ids)
        return polyad_fail(POLYAD_ERROR_ARGUMENT, "aligning needs a file that has been read, with its ids");
    polyad_ratings *ratings = &file->ratings;
    POLYAD_TRY(user_ids ? align(user_ids, &file->user_ids, user_rows(file), ratings->entries) : POLYAD_OK);
    ratings->users = polyad_labels_count(file->user_ids);
    POLYAD_TRY(item_ids ? align(item_ids, &file->item_ids, item_rows(file), ratings->entries) : POLYAD_OK);
    ratings->items = polyad_labels_count(file->item_ids);
    return POLYAD_OK;
}

polyad_status polyad_ratings_file_keep_items(polyad_ratings_file *file, int64_t items)
{
    if (items >= file->ratings.items)
        return POLYAD_OK;
    polyad_labels *kept;
    POLYAD_TRY(polyad_labels_create(&kept));
    polyad_status status = add_all(kept, file->item_ids, items, NULL);
    polyad_labels_destroy(status == POLYAD_OK ? file->item_ids : kept);
    POLYAD_TRY(status);
    file->item_ids = kept;
    int64_t entries = file->ratings.entries;
    file->ratings.entries = 0;
    file->ratings.items = items;
    for (int64_t e = 0; e < entries; e++)
        if (item_rows(file)[e] < items)
            polyad_ratings_file_pull(file, e, 1);
    return POLYAD_OK;
}
