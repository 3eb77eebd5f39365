/* The labels of a tensor's modes, and matching a model's rows to them. */
#include "io/formats.h"
#include "io/table.h"

#include <string.h>

polyad_status polyad_make_labels(polyad_tensor_file *file)
{
    return file->labels ? POLYAD_OK : polyad_allocate(&file->labels, 1, sizeof *file->labels, "the labels");
}

void polyad_tensor_labels_free(polyad_tensor_labels *labels)
{
    for (int n = 0; labels && n < POLYAD_MAX_ORDER; n++)
        polyad_labels_destroy(labels->modes[n]);
    polyad_free(labels);
}

static int32_t own_row(const polyad_labels *own, const polyad_labels *wanted, int64_t row)
{
    const char *text = polyad_labels_text(wanted, row);
    return polyad_labels_find(own, text, strlen(text));
}

static polyad_status align_factor(polyad_cp_model *model, int mode, const polyad_labels *own,
                                  const polyad_labels *wanted, bool strict)
{
    int64_t rows = polyad_labels_count(wanted);
    for (int64_t row = 0; row < rows; row++) {
        if (own_row(own, wanted, row) >= 0)
            continue;
        const char *text = polyad_labels_text(wanted, row);
        return !strict
                   ? POLYAD_OK
                   : polyad_fail(POLYAD_ERROR_INPUT, "the model has no label %s in mode %d",
                                 polyad_field_quotation((polyad_field){text, (int)strlen(text), false}).text, mode + 1);
    }
    size_t row_bytes = (size_t)model->rank * polyad_type_size(model->type);
    char *factor = model->factors[mode], *aligned;
    POLYAD_TRY(polyad_allocate(&aligned, rows, row_bytes, "a factor"));
    for (int64_t row = 0; row < rows; row++)
        memcpy(aligned + (size_t)row * row_bytes, factor + (size_t)own_row(own, wanted, row) * row_bytes, row_bytes);
    memcpy(factor, aligned, (size_t)rows * row_bytes);
    model->shape[mode] = rows;
    polyad_free(aligned);
    return POLYAD_OK;
}

polyad_status polyad_cp_model_align(polyad_cp_model *model, const polyad_tensor_labels *own,
                                    const polyad_tensor_labels *wanted, uint32_t strict_modes)
{
    for (int n = 0; own && wanted && n < model->order; n++) {
        if (!own->modes[n] || !wanted->modes[n])
            continue;
        if (polyad_labels_count(own->modes[n]) != model->shape[n])
            return polyad_fail(POLYAD_ERROR_ARGUMENT, "the labels of mode %d are not the model's", n + 1);
        POLYAD_TRY(align_factor(model, n, own->modes[n], wanted->modes[n], strict_modes >> n & 1));
    }
    return POLYAD_OK;
}
