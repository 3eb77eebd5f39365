#include "io/places.h"

#include "io/cells.h"
#include "io/table.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>

static polyad_status check_shape(const char *name, const polyad_tensor *tensor, const polyad_cp_model *model)
{
    if (tensor->order != model->order)
        return polyad_fail(POLYAD_ERROR_INPUT, "%s has %d modes, but the model has %d", name, tensor->order,
                           model->order);
    for (int n = 0; n < tensor->order; n++)
        if (tensor->shape[n] != model->shape[n])
            return polyad_fail(POLYAD_ERROR_INPUT, "%s: mode %d has size %" PRId64 ", but the model's has %" PRId64,
                               name, n + 1, tensor->shape[n], model->shape[n]);
    return POLYAD_OK;
}

static bool is_missing(const polyad_tensor *dense, int64_t cell)
{
    return isnan(polyad_value_at(dense, cell));
}

static polyad_status keep_holes(const char *name, polyad_tensor_file *file)
{
    const polyad_tensor dense = file->tensor;
    int64_t holes = 0;
    for (int64_t cell = 0; cell < dense.entries; cell++)
        holes += is_missing(&dense, cell);
    int32_t *indices;
    POLYAD_TRY(polyad_allocate(&indices, holes, (size_t)dense.order * sizeof *indices, name));
    for (int64_t cell = 0, hole = 0; hole < holes; cell++) {
        if (!is_missing(&dense, cell))
            continue;
        int64_t rest = cell;
        for (int step = 0; step < dense.order; step++) {
            int n = dense.storage == POLYAD_DENSE_FORTRAN ? step : dense.order - 1 - step;
            indices[n * holes + hole] = (int32_t)(rest % dense.shape[n] + dense.index_base);
            rest /= dense.shape[n];
        }
        hole++;
    }
    polyad_tensor_labels *labels = file->labels;
    file->labels = NULL;
    polyad_tensor_file_free(file);
    file->labels = labels;
    file->memory = indices;
    file->tensor.storage = POLYAD_SPARSE;
    file->tensor.index_type = POLYAD_I32;
    file->tensor.entries = holes;
    for (int n = 0; n < dense.order; n++)
        file->tensor.indices[n] = indices + n * holes;
    return POLYAD_OK;
}

/* A place's label in a mode, or NULL if the file has none there. */
static const char *label_at(const polyad_tensor_file *file, int mode, int64_t entry)
{
    const polyad_labels *labels = file->labels ? file->labels->modes[mode] : NULL;
    return labels ? polyad_labels_text(labels, polyad_index_at(&file->tensor, mode, entry)) : NULL;
}

static polyad_status write_lines(const char *name, polyad_tensor_file *file)
{
    const polyad_tensor *places = &file->tensor;
    const size_t index_room = sizeof "2147483647";
    size_t room = POLYAD_REAL_BYTES;
    for (int64_t e = 0; e < places->entries; e++)
        for (int n = 0; n < places->order; n++)
            room += label_at(file, n, e) ? POLYAD_CSV_FIELD_BYTES(strlen(label_at(file, n, e))) : index_room;
    POLYAD_TRY(polyad_allocate(&file->lines, (int64_t)room, 1, name));
    file->separator = file->labels ? ',' : ' ';
    char *next = file->lines;
    for (int64_t e = 0; e < places->entries; e++)
        for (int n = 0; n < places->order; n++) {
            const char *label = label_at(file, n, e);
            next += label ? polyad_csv_field(label, strlen(label), next)
                          : polyad_spell_real(((const int32_t *)places->indices[n])[e], DBL_DECIMAL_DIG, next);
            *next++ = (char)(n + 1 < places->order ? file->separator : '\0');
        }
    return POLYAD_OK;
}

/* Where both have labels, the file's may be in another order than the model's. */
static polyad_status follow_labels(const polyad_read_request *request, int mode, polyad_tensor_file *file)
{
    const polyad_labels *known = request->options.labels ? request->options.labels->modes[mode] : NULL;
    for (int64_t e = 0; known && e < file->tensor.entries && label_at(file, mode, e); e++) {
        const char *label = label_at(file, mode, e);
        int32_t row = polyad_labels_find(known, label, strlen(label));
        if (row < 0)
            return polyad_input_fail(request->input, "the model has no label %s in mode %d",
                                     polyad_field_quotation((polyad_field){label, (int)strlen(label), false}).text,
                                     mode + 1);
        ((int32_t *)file->tensor.indices[mode])[e] = row + file->tensor.index_base;
    }
    return POLYAD_OK;
}

polyad_status polyad_turn_into_places(const polyad_read_request *request, polyad_tensor_file *file)
{
    const char *name = request->input->name;
    POLYAD_TRY(check_shape(name, &file->tensor, request->model));
    if (polyad_is_dense(&file->tensor))
        POLYAD_TRY(keep_holes(name, file));
    POLYAD_TRY(write_lines(name, file));
    for (int n = 0; n < file->tensor.order; n++)
        POLYAD_TRY(follow_labels(request, n, file));
    return POLYAD_OK;
}
