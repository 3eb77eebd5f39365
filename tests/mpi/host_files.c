/* Reading files in parts, against reading them whole: as a tensor, as ratings, and as rows. */
#include "io/cells.h"
#include "tests/mpi/host.h"

#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    ROWS_AT_ONCE = 300
};

/* What was read. The first two add up over the ranks, in any order; rank 0 has the rest. */
typedef struct digest {
    int64_t entries, sum;
    uint64_t description;
} digest;

typedef polyad_status reader(polyad_context *context, const char *path, digest *found);

static uint64_t mix(uint64_t hash, int64_t word)
{
    hash = (hash + (uint64_t)word + 1) * UINT64_C(0x9e3779b97f4a7c15);
    return hash ^ hash >> 29;
}

static uint64_t mix_text(uint64_t hash, const char *text)
{
    for (; text && *text; text++)
        hash = mix(hash, *text);
    return mix(hash, 0);
}

static uint64_t mix_labels(uint64_t hash, const polyad_labels *labels)
{
    for (int64_t row = 0; labels && row < polyad_labels_count(labels); row++)
        hash = mix_text(hash, polyad_labels_text(labels, row));
    return hash;
}

static void add_entry(digest *found, uint64_t place, double value)
{
    int64_t bits;
    memcpy(&bits, &value, sizeof bits);
    found->entries++;
    found->sum += (int64_t)(mix(place, bits) >> 32);
}

static uint64_t place_of(const polyad_tensor *tensor, int64_t entry)
{
    uint64_t place = 0;
    for (int step = 0; step < tensor->order; step++) {
        int mode = tensor->storage == POLYAD_DENSE_C ? tensor->order - 1 - step : step;
        if (!polyad_is_dense(tensor)) {
            place = mix(place, polyad_index_at(tensor, mode, entry));
            continue;
        }
        int64_t size = tensor->block ? tensor->block->shape[mode] : tensor->shape[mode];
        place = mix(place, (tensor->block ? tensor->block->first[mode] : 0) + entry % size);
        entry /= size;
    }
    return place;
}

static polyad_status read_tensor(polyad_context *context, const char *path, digest *found)
{
    polyad_tensor_file file;
    POLYAD_TRY(polyad_tensor_read_part(context, path, NULL, NULL, &file));
    const polyad_tensor *tensor = &file.tensor;
    for (int64_t e = 0; e < tensor->entries; e++)
        add_entry(found, place_of(tensor, e), polyad_value_at(tensor, e));
    const int64_t facts[] = {tensor->storage, tensor->value_type, tensor->index_base, file.rounded, file.replaced};
    found->description = mix_text(mix_text(0, file.format), file.doubt);
    for (size_t i = 0; i < sizeof facts / sizeof *facts; i++)
        found->description = mix(found->description, facts[i]);
    for (int mode = 0; mode < tensor->order; mode++)
        found->description =
            mix_labels(mix(found->description, tensor->shape[mode]), file.labels ? file.labels->modes[mode] : NULL);
    polyad_tensor_file_free(&file);
    return POLYAD_OK;
}

/* The repeats of a pair must be on one rank, and in order. */
static polyad_status read_ratings(polyad_context *context, const char *path, digest *found)
{
    polyad_ratings_file file;
    POLYAD_TRY(polyad_ratings_read_part(context, path, NULL, &file));
    const polyad_ratings *ratings = &file.ratings;
    int32_t *repeats;
    require_ok(polyad_allocate(&repeats, ratings->users * ratings->items, sizeof *repeats, "repeats"));
    for (int64_t e = 0; e < ratings->entries; e++) {
        int64_t pair =
            ((const int32_t *)ratings->user_rows)[e] * ratings->items + ((const int32_t *)ratings->item_rows)[e];
        add_entry(found, mix(mix(0, pair), repeats[pair]++), ((const float *)ratings->values)[e]);
    }
    found->description = mix_labels(mix_labels(0, file.user_ids), file.item_ids);
    polyad_free(repeats);
    polyad_ratings_file_free(&file);
    return POLYAD_OK;
}

static polyad_status read_rows(polyad_context *context, const char *path, digest *found)
{
    polyad_row_file file;
    require_ok(polyad_row_file_open_parts(context, path, NULL, &file));
    double *rows;
    require_ok(polyad_allocate(&rows, ROWS_AT_ONCE * file.columns, sizeof *rows, "rows"));
    for (int64_t first = 0, own, all[8]; first < file.rows;) {
        int64_t count = file.rows - first < ROWS_AT_ONCE ? file.rows - first : ROWS_AT_ONCE;
        require_ok(polyad_row_file_read_part(context, &file, count, POLYAD_F64, false, rows, &own));
        require_ok(polyad_ranks_gather(context, &own, sizeof own, all));
        for (int rank = 0; rank < polyad_context_ranks(context); first += all[rank++])
            for (int64_t i = 0; rank == polyad_context_rank(context) && i < own * file.columns; i++)
                add_entry(found, mix(0, first * file.columns + i), rows[i]);
    }
    polyad_free(rows);
    polyad_row_file_close(&file);
    return POLYAD_OK;
}

/* A file that is called bad must fail with the message of one process. */
static void compare(polyad_context *context, polyad_context *alone, reader *read, const char *path)
{
    digest part = {0}, whole = {0};
    char message[1024];
    polyad_status status = read(context, path, &part);
    snprintf(message, sizeof message, "%s", polyad_error_message());
    int64_t most = part.entries;
    require_ok(polyad_ranks_reduce(context, POLYAD_MAX, POLYAD_I64, &most, 1));
    require_ok(polyad_ranks_reduce(context, POLYAD_SUM, POLYAD_I64, &part, 2));
    if (polyad_context_rank(context) > 0)
        return;
    fprintf(stderr, "%s: %s\n", path, status == POLYAD_OK ? "read" : message);
    require((status != POLYAD_OK) == (strstr(path, "bad") != NULL));
    require(read(alone, path, &whole) == status);
    require(status == POLYAD_OK || strstr(message, polyad_error_message()) == message);
    require(status != POLYAD_OK || (memcmp(&part, &whole, sizeof part) == 0 && 2 * most < part.entries));
}

void try_files(polyad_context *context)
{
    static const struct {
        const char *pattern;
        reader *read;
    } kinds[] = {{"tensor/*", read_tensor}, {"ratings/*", read_ratings}, {"rows/*", read_rows}};
    polyad_context *alone = NULL;
    require_ok(polyad_context_create(NULL, &alone));
    for (size_t k = 0; k < sizeof kinds / sizeof *kinds; k++) {
        glob_t found;
        require(glob(kinds[k].pattern, 0, NULL, &found) == 0);
        for (size_t i = 0; i < found.gl_pathc; i++)
            compare(context, alone, kinds[k].read, found.gl_pathv[i]);
        globfree(&found);
        /* As if each rank had a disk of its own, with another file of the same size and time. */
        char path[16];
        snprintf(path, sizeof path, "own%d.npy", polyad_context_rank(context));
        compare(context, alone, kinds[k].read, path);
    }
    polyad_context_destroy(alone);
}
