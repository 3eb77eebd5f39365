/* PLANC's dense tensors: bare doubles, first index fastest. A text file beside them has the order and the sizes. */
#include "io/bin.h"
#include "io/cells.h"
#include "io/output.h"
#include "io/text.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static polyad_path info_path(const char *path)
{
    size_t length = polyad_unpacked_length(path);
    const char *dot = memrchr(path, '.', length);
    polyad_path info;
    snprintf(info.text, sizeof info.text, "%.*s.info",
             (int)(dot && dot > basename(path) ? (size_t)(dot - path) : length), path);
    return info;
}

bool polyad_planc_has_info(const char *path)
{
    return access(info_path(path).text, F_OK) == 0;
}

static polyad_status parse_info(polyad_input *input, polyad_tensor *outline)
{
    int64_t numbers[POLYAD_MAX_ORDER + 1] = {0};
    int count = 0;
    polyad_line line = {0};
    do {
        POLYAD_TRY(polyad_text_next_line(input, &line));
        if (count + line.fields > POLYAD_MAX_ORDER + 1)
            return polyad_text_fail(input, line.number, "found more sizes than the limit of %d", POLYAD_MAX_ORDER);
        POLYAD_TRY(polyad_text_wholes(input, &line, "the number of modes, or a size", numbers + count));
        count += line.fields;
    } while (line.fields);
    if (count != numbers[0] + 1)
        return polyad_input_fail(input, "found %d numbers, expected the number of modes and then a size for each",
                                 count);
    if (polyad_set_shape(outline, count - 1, numbers + 1) != POLYAD_OK)
        return polyad_input_fail(input, "%s", polyad_error_message());
    return POLYAD_OK;
}

static polyad_status read_info(const char *path, polyad_tensor *outline)
{
    polyad_path info = info_path(path);
    if (!polyad_planc_has_info(path))
        return polyad_fail(POLYAD_ERROR_INPUT, "there is no %s with its sizes, and no --shape", info.text);
    polyad_input input;
    polyad_status status = polyad_input_open(&input, info.text);
    if (status == POLYAD_OK)
        status = parse_info(&input, outline);
    polyad_input_close(&input);
    return status;
}

static polyad_status measure(const polyad_read_request *request, const polyad_image *image, polyad_packing *packing)
{
    polyad_tensor *outline = &packing->outline;
    POLYAD_TRY(request->options.shape ? polyad_take_given_shape(request, outline)
                                      : read_info(request->input->name, outline));
    outline->entries = polyad_cell_count(outline);
    packing->length = (double)outline->entries * sizeof(double);
    polyad_status status = polyad_check_packed_length(image, packing);
    if (packing->length == 2 * (double)image->count)
        return polyad_fail(status, "%s, half of that: it may be float32, but must be float64", polyad_error_message());
    return status;
}

static polyad_status unpack(const polyad_read_request *request, polyad_image *image, const polyad_packing *packing,
                            polyad_tensor_file *file)
{
    (void)request;
    file->tensor.storage = POLYAD_DENSE_FORTRAN;
    file->tensor.entries = packing->outline.entries;
    file->tensor.values = file->mapping = (void *)image->bytes;
    file->mapped_bytes = image->count;
    image->bytes = NULL;
    return polyad_set_shape(&file->tensor, packing->outline.order, packing->outline.shape);
}

static polyad_status put_file(polyad_output *output, const void *content)
{
    const polyad_tensor *dense = content;
    if (output->index == 0)
        return polyad_put_column_doubles(output, dense);
    polyad_put_text(output, "%d\n", dense->order);
    polyad_put_shape(output, dense->order, dense->shape);
    return POLYAD_OK;
}

static polyad_status write_planc(const polyad_write_request *request)
{
    polyad_path info = info_path(request->path);
    if (strcmp(request->path, "-") == 0 || strcmp(request->path, info.text) == 0)
        return polyad_fail(POLYAD_ERROR_ARGUMENT, "the format planc is two files, so it needs a name such as x.bin");
    return polyad_output_write_all((const char *[]){request->path, info.text}, 2, put_file, request->tensor);
}

const polyad_bin_layout polyad_planc_layout = {&polyad_planc_format, "PLANC's", measure, unpack};

const polyad_format polyad_planc_format = {
    .name = "planc", .endings = ".bin", .read = polyad_bin_read, .write_dense = write_planc};
