#include "io/ratings/matrix.h"

#include "io/cells.h"
#include "io/ratings/file.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

enum {
    BYTES_PER_ID = 128 /* at most, with its share of the tables that find it */
};

bool polyad_is_ratings_matrix(const polyad_read_request *request)
{
    if (request->options.format)
        return strcmp(request->options.format, "ratings") != 0;
    for (const polyad_format *const *format = polyad_formats; *format; format++)
        if ((*format)->recognises && (*format)->recognises(request->input))
            return true;
    return false;
}

static polyad_status add_ids(const polyad_tensor_file *matrix, int mode, polyad_labels *ids)
{
    const polyad_labels *labels = matrix->labels ? matrix->labels->modes[mode] : NULL;
    POLYAD_TRY(polyad_require_memory((double)matrix->tensor.shape[mode] * BYTES_PER_ID, "its ids"));
    for (int64_t index = 0; index < matrix->tensor.shape[mode]; index++) {
        char number[24];
        snprintf(number, sizeof number, "%" PRId64, index + matrix->tensor.index_base);
        const char *id = labels ? polyad_labels_text(labels, index) : number;
        int32_t row;
        POLYAD_TRY(polyad_labels_add(ids, id, strlen(id), &row));
    }
    return POLYAD_OK;
}

static int32_t index_of_entry(const polyad_tensor *tensor, int mode, int64_t entry)
{
    if (!polyad_is_dense(tensor))
        return (int32_t)polyad_index_at(tensor, mode, entry);
    int fastest = tensor->storage == POLYAD_DENSE_C;
    const polyad_block *block = tensor->block;
    int64_t run = block ? block->shape[fastest] : tensor->shape[fastest];
    return (int32_t)((block ? block->first[mode] : 0) + (mode == fastest ? entry % run : entry / run));
}

/* A rank's entries no longer have their numbers in the file. */
static polyad_status refuse_large(const polyad_tensor *tensor, bool is_part, int64_t entry, polyad_type type)
{
    char name[64];
    if (is_part)
        snprintf(name, sizeof name, "(%d, %d)", index_of_entry(tensor, 0, entry) + tensor->index_base,
                 index_of_entry(tensor, 1, entry) + tensor->index_base);
    else
        snprintf(name, sizeof name, "%" PRId64, entry + 1);
    return polyad_fail(POLYAD_ERROR_INPUT, "entry %s is %g, which is too large for %s", name,
                       polyad_value_at(tensor, entry), polyad_type_name(type));
}

static polyad_status take_entries(const polyad_dealer *dealer, const polyad_tensor_file *matrix,
                                  polyad_ratings_file *file)
{
    const polyad_tensor *tensor = &matrix->tensor;
    if (tensor->order != 2)
        return polyad_fail(POLYAD_ERROR_INPUT, "it has %d modes, expected a matrix of users by items", tensor->order);
    if (!dealer || polyad_context_rank(dealer->context) == 0) {
        POLYAD_TRY(add_ids(matrix, 0, file->user_ids));
        POLYAD_TRY(add_ids(matrix, 1, file->item_ids));
    }
    POLYAD_TRY(polyad_ratings_file_reserve(file, tensor->entries, true, "its ratings"));
    double limit = file->ratings.value_type == POLYAD_F32 ? FLT_MAX : DBL_MAX;
    for (int64_t e = 0; e < tensor->entries; e++) {
        double value = polyad_value_at(tensor, e);
        if (fabs(value) > limit)
            return refuse_large(tensor, dealer != NULL, e, file->ratings.value_type);
        if (isnan(value))
            continue;
        int64_t entry = file->ratings.entries++;
        user_rows(file)[entry] = index_of_entry(tensor, 0, e);
        item_rows(file)[entry] = index_of_entry(tensor, 1, e);
        store_rating(file, entry, value);
    }
    return POLYAD_OK;
}

polyad_status polyad_ratings_read_matrix(const polyad_read_request *request, polyad_dealer *dealer,
                                         polyad_ratings_file *file)
{
    polyad_read_request observed = *request;
    observed.options.absent_is_missing = true;
    polyad_tensor_file matrix = {0};
    polyad_status status =
        dealer ? polyad_dealer_read(dealer, &observed, &matrix) : polyad_read_input(&observed, &matrix);
    if (status == POLYAD_OK)
        status = polyad_blame_input(request, take_entries(dealer, &matrix, file));
    file->format = matrix.format;
    file->separator = ",";
    polyad_tensor_file_free(&matrix);
    return status;
}
