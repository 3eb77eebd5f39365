/* CP models as .npz archives. */
#include "io/npz.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

static const int64_t format_version = 1;

typedef struct factor_name {
    char text[24];
} factor_name;

static factor_name factor_for(int mode)
{
    factor_name name;
    snprintf(name.text, sizeof name.text, "factor%d", mode);
    return name;
}

static bool is_whole(const polyad_cp_model *model)
{
    bool whole = model->order >= 2 && model->order <= POLYAD_MAX_ORDER && model->rank >= 1 &&
                 model->rank <= POLYAD_MAX_RANK && (model->type == POLYAD_F64 || model->type == POLYAD_F32);
    for (int n = 0; whole && n < model->order; n++)
        whole = model->factors[n] && model->shape[n] >= 1 && model->shape[n] <= POLYAD_MAX_MODE_SIZE;
    return whole;
}

static void set_to_ones(double *weights, int64_t rank)
{
    for (int64_t r = 0; r < rank; r++)
        weights[r] = 1;
}

polyad_status polyad_cp_model_write(const char *path, const polyad_cp_model *model, const polyad_model_origin *origin)
{
    if (!path || !model || !is_whole(model))
        return polyad_fail(POLYAD_ERROR_ARGUMENT, "writing needs a path, and a model with a shape, rank and factors");
    double *ones = NULL;
    if (!model->weights) {
        POLYAD_TRY(polyad_allocate(&ones, model->rank, sizeof *ones, "the weights"));
        set_to_ones(ones, model->rank);
    }
    static const int64_t zero = 0;
    polyad_npz_item items[POLYAD_MAX_ORDER + 4] = {
        {.name = "format_version", .type = POLYAD_I64, .elements = &format_version},
        {"weights", POLYAD_F64, 1, {model->rank}, ones ? ones : model->weights},
    };
    polyad_npz_item *item = items + 2;
    for (int n = 0; n < model->order; n++, item++) {
        *item = (polyad_npz_item){"", model->type, 2, {model->shape[n], model->rank}, model->factors[n]};
        snprintf(item->name, sizeof item->name, "%s", factor_for(n).text);
    }
    if (origin && origin->zero_based)
        *item = (polyad_npz_item){.name = "index_base", .type = POLYAD_I64, .elements = &zero};
    polyad_status status = polyad_npz_write(path, items);
    polyad_free(ones);
    return status;
}

/* Leaves `values` as they are if the archive has no such array. */
static polyad_status read_optional(const polyad_npz *archive, const char *name, int64_t count, double *values)
{
    return polyad_npz_has(archive, name) ? polyad_npz_read(archive, name, count, POLYAD_F64, values) : POLYAD_OK;
}

static polyad_status check_version(const polyad_npz *archive)
{
    double version = (double)format_version;
    POLYAD_TRY(read_optional(archive, "format_version", 1, &version));
    if (version != (double)format_version)
        return polyad_fail(POLYAD_ERROR_INPUT, "%s has format_version %g, but polyad %s reads only version %" PRId64,
                           archive->path, version, polyad_version(), format_version);
    return POLYAD_OK;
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
    factor_name name = factor_for(mode);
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

static polyad_status read_model(const polyad_npz *archive, polyad_cp_model *model, polyad_model_origin *origin)
{
    POLYAD_TRY(check_version(archive));
    polyad_cp_model outline = {.type = POLYAD_F32};
    POLYAD_TRY(count_factors(archive, &outline.order));
    for (int n = 0; n < outline.order; n++)
        POLYAD_TRY(outline_factor(archive, n, &outline));
    POLYAD_TRY(polyad_cp_model_allocate(model, outline.order, outline.shape, outline.rank, outline.type));

    set_to_ones(model->weights, model->rank);
    POLYAD_TRY(read_optional(archive, "weights", model->rank, model->weights));
    for (int n = 0; n < model->order; n++)
        POLYAD_TRY(polyad_npz_read(archive, factor_for(n).text, model->shape[n] * model->rank, model->type,
                                   model->factors[n]));
    double index_base = 1;
    POLYAD_TRY(read_optional(archive, "index_base", 1, &index_base));
    if (origin)
        *origin = (polyad_model_origin){.zero_based = index_base == 0};
    return POLYAD_OK;
}

polyad_status polyad_cp_model_read(const char *path, polyad_cp_model *model, polyad_model_origin *origin)
{
    if (model)
        *model = (polyad_cp_model){0};
    if (!path || !model)
        return polyad_fail(POLYAD_ERROR_ARGUMENT, "reading needs a path and a model to fill in");
    polyad_npz archive;
    POLYAD_TRY(polyad_npz_open(&archive, path));
    polyad_status status = read_model(&archive, model, origin);
    polyad_npz_close(&archive);
    if (status != POLYAD_OK)
        polyad_cp_model_free(model);
    return status;
}
