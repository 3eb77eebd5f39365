/* CP models as .npz archives. */
#include "io/labels.h"
#include "io/npz_format.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

static const int64_t format_version = 1;

typedef struct array_name {
    char text[24];
} array_name;

static array_name name_for(const char *stem, int mode)
{
    array_name name;
    snprintf(name.text, sizeof name.text, "%s%d", stem, mode);
    return name;
}

static array_name factor_for(int mode)
{
    return name_for("factor", mode);
}

static array_name labels_for(int mode)
{
    return name_for("labels", mode);
}

static polyad_status write_items(const polyad_write_request *request, void **label_memory)
{
    static const int64_t zero = 0;
    const polyad_cp_model *model = request->model;
    const polyad_tensor_labels *labels = request->options.labels;
    polyad_npz_item items[2 * POLYAD_MAX_ORDER + 4] = {
        {.name = "format_version", .type = POLYAD_I64, .elements = &format_version},
        {.name = "weights", .type = POLYAD_F64, .dimensions = 1, .shape = {model->rank}, .elements = model->weights},
    };
    polyad_npz_item *item = items + 2;
    for (int n = 0; n < model->order; n++, item++) {
        *item = (polyad_npz_item){.type = model->type,
                                  .dimensions = 2,
                                  .shape = {model->shape[n], model->rank},
                                  .elements = model->factors[n]};
        snprintf(item->name, sizeof item->name, "%s", factor_for(n).text);
    }
    for (int n = 0; labels && n < model->order; n++)
        if (labels->modes[n])
            POLYAD_TRY(polyad_labels_npz_item(labels->modes[n], labels_for(n).text, item++, &label_memory[n]));
    if (request->options.zero_based)
        *item = (polyad_npz_item){.name = "index_base", .type = POLYAD_I64, .elements = &zero};
    return polyad_npz_write(request->path, items);
}

polyad_status polyad_npz_model_write(const polyad_write_request *request)
{
    void *label_memory[POLYAD_MAX_ORDER] = {NULL};
    polyad_status status = write_items(request, label_memory);
    for (int n = 0; n < POLYAD_MAX_ORDER; n++)
        polyad_free(label_memory[n]);
    return status;
}

/* Leaves `values` as they are if the archive has no such array. */
static polyad_status read_optional(const polyad_npz *archive, const char *name, int64_t count, double *values)
{
    return polyad_npz_has(archive, name) ? polyad_npz_read(archive, name, count, POLYAD_F64, values) : POLYAD_OK;
}

static polyad_status count_factors(const polyad_npz *archive, int *order)
{
    *order = 2;
    for (int n = *order; n <= POLYAD_MAX_ORDER; n++)
        if (polyad_npz_has(archive, factor_for(n).text))
            *order = n + 1;
    if (*order > POLYAD_MAX_ORDER)
        return polyad_fail(POLYAD_ERROR_INPUT, "%s has more factors than the limit of %d", archive->path,
                           POLYAD_MAX_ORDER);
    for (int n = 0; n < *order; n++)
        if (!polyad_npz_has(archive, factor_for(n).text))
            return polyad_fail(POLYAD_ERROR_INPUT,
                               "%s has no array %s; a CP model has factor0, factor1, ..., one for each mode",
                               archive->path, factor_for(n).text);
    return POLYAD_OK;
}

/* Adds a factor's size and type to the outline of a model. */
static polyad_status outline_factor(const polyad_npz *archive, int mode, polyad_cp_model *outline)
{
    array_name name = factor_for(mode);
    polyad_npy_array array;
    POLYAD_TRY(polyad_npz_describe(archive, name.text, &array));
    int64_t rows = array.shape[0], columns = array.shape[1];
    if (array.dimensions != 2)
        return polyad_fail(POLYAD_ERROR_INPUT, "%s, array %s: it is %d-dimensional, expected a matrix of rows by rank",
                           archive->path, name.text, array.dimensions);
    if (rows < 1 || rows > POLYAD_MAX_MODE_SIZE || columns < 1 || columns > POLYAD_MAX_RANK)
        return polyad_fail(POLYAD_ERROR_INPUT,
                           "%s, array %s: it is %" PRId64 " x %" PRId64 ", expected 1 to %d rows and 1 to %d columns",
                           archive->path, name.text, rows, columns, POLYAD_MAX_MODE_SIZE, POLYAD_MAX_RANK);
    if (mode > 0 && columns != outline->rank)
        return polyad_fail(POLYAD_ERROR_INPUT, "%s, array %s: it has %" PRId64 " columns, but factor0 has %" PRId64,
                           archive->path, name.text, columns, outline->rank);
    outline->shape[mode] = rows;
    outline->rank = columns;
    if (array.kind != 'f' || array.element_bytes != sizeof(float))
        outline->type = POLYAD_F64;
    return POLYAD_OK;
}

static polyad_status read_labels(const polyad_npz *archive, int mode, polyad_tensor_file *file)
{
    if (!polyad_npz_has(archive, labels_for(mode).text))
        return POLYAD_OK;
    POLYAD_TRY(polyad_make_labels(file));
    return polyad_labels_npz_read(archive, labels_for(mode).text, file->model->shape[mode], &file->labels->modes[mode]);
}

bool polyad_npz_is_model(const polyad_npz *archive)
{
    return polyad_npz_has(archive, factor_for(0).text);
}

polyad_status polyad_npz_model_read(const polyad_npz *archive, polyad_tensor_file *file)
{
    POLYAD_TRY(polyad_npz_check_version(archive, format_version));
    polyad_cp_model outline = {.type = POLYAD_F32};
    POLYAD_TRY(count_factors(archive, &outline.order));
    for (int n = 0; n < outline.order; n++)
        POLYAD_TRY(outline_factor(archive, n, &outline));
    POLYAD_TRY(polyad_make_model(file, &outline));

    const polyad_cp_model *model = file->model;
    POLYAD_TRY(read_optional(archive, "weights", model->rank, model->weights));
    for (int n = 0; n < model->order; n++) {
        POLYAD_TRY(polyad_npz_read(archive, factor_for(n).text, model->shape[n] * model->rank, model->type,
                                   model->factors[n]));
        POLYAD_TRY(read_labels(archive, n, file));
    }
    double index_base = 1;
    POLYAD_TRY(read_optional(archive, "index_base", 1, &index_base));
    file->tensor.index_base = index_base != 0;
    return POLYAD_OK;
}
