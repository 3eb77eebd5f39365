/* NumPy's .npz archives as a format: finding what one holds, and its dense arrays. */
#include "io/npz_format.h"

#include "io/arrays.h"
#include "io/choice.h"
#include "io/image.h"

#include <string.h>

static bool recognises(const polyad_input *input)
{
    return polyad_input_starts_with(input, "PK\x03\x04") || polyad_input_starts_with(input, "PK\x05\x06");
}

static void offer_member(const polyad_npz *archive, const char *member, polyad_choice *choice)
{
    if (!member || !polyad_has_ending(member, ".npy") || member[polyad_unpacked_length(member)])
        return;
    char name[POLYAD_ARRAY_NAME_BYTES], type[16] = "not numbers";
    snprintf(name, sizeof name, "%.*s", (int)(strlen(member) - strlen(".npy")), member);
    polyad_npy_array array = {0};
    if (polyad_choice_has_room(choice) && polyad_npz_describe_any(archive, name, &array) == POLYAD_OK)
        snprintf(type, sizeof type, "%c%d", array.is_complex ? 'c' : array.kind,
                 array.element_bytes << array.is_complex);
    polyad_choice_offer(choice, name, array.dimensions, array.shape, type);
}

typedef struct reading {
    const polyad_read_request *request;
    polyad_tensor_file *file;
} reading;

static polyad_status read_cells(void *argument, const polyad_npy_array *array, const polyad_npy_source *source)
{
    const reading *r = argument;
    return polyad_source_to_cells(r->request, array, source, r->file);
}

static polyad_status read_dense(const polyad_read_request *request, const polyad_npz *archive, polyad_tensor_file *file)
{
    polyad_choice choice = {.wanted = request->options.array};
    for (int64_t i = 0, count = zip_get_num_entries(archive->zip, 0); i < count; i++)
        offer_member(archive, zip_get_name(archive->zip, (zip_uint64_t)i, 0), &choice);
    if (!choice.count)
        return polyad_input_fail(request->input,
                                 "it is a zip archive without a .npy array. If it is a spreadsheet, save it as CSV");
    POLYAD_TRY(polyad_blame_input(request, polyad_choice_settle(&choice)));
    return polyad_npz_read_by(archive, choice.chosen, read_cells, &(reading){request, file});
}

static polyad_status read_archive(const polyad_read_request *request, const polyad_npz *archive,
                                  polyad_tensor_file *file)
{
    if (request->options.array)
        return read_dense(request, archive, file);
    if (request->purpose == POLYAD_FOR_MODEL || (request->purpose == POLYAD_FOR_EITHER && polyad_npz_is_model(archive)))
        return polyad_npz_model_read(archive, file);
    if (polyad_npz_is_model(archive))
        return polyad_fail(POLYAD_ERROR_INPUT, "%s is a CP model, expected a tensor", archive->path);
    return polyad_npz_is_sparse(archive) ? polyad_npz_sparse_read(request, archive, file)
                                         : read_dense(request, archive, file);
}

static polyad_status read_npz(const polyad_read_request *request, polyad_tensor_file *file)
{
    polyad_image image;
    polyad_npz archive = {0};
    polyad_status status = polyad_image_open(request->input, &image);
    if (status == POLYAD_OK)
        status = polyad_npz_open_as(&archive, image.path, request->input->name);
    if (status == POLYAD_OK)
        status = read_archive(request, &archive, file);
    polyad_npz_close(&archive);
    polyad_image_close(&image);
    return status;
}

static polyad_status write_cells(const char *path, const polyad_tensor *dense, const void *values, polyad_type type)
{
    polyad_npz_item items[2] = {{.name = "tensor", .type = type, .dimensions = dense->order, .elements = values}};
    memcpy(items[0].shape, dense->shape, sizeof dense->shape);
    return polyad_npz_write(path, items);
}

static polyad_status write_dense(const polyad_write_request *request)
{
    const polyad_tensor *dense = request->tensor;
    if (dense->storage == POLYAD_DENSE_C)
        return write_cells(request->path, dense, dense->values, dense->value_type);
    double *values;
    POLYAD_TRY(polyad_copy_cells(dense, POLYAD_DENSE_C, &values));
    polyad_status status = write_cells(request->path, dense, values, POLYAD_F64);
    polyad_free(values);
    return status;
}

const polyad_format polyad_npz_format = {.name = "npz",
                                         .endings = ".npz",
                                         .recognises = recognises,
                                         .read = read_npz,
                                         .write_sparse = polyad_npz_sparse_write,
                                         .write_dense = write_dense,
                                         .write_model = polyad_npz_model_write,
                                         .keeps_model_labels = true,
                                         .needs_a_path = true};
