/* The text of Tensor Toolbox, pyttb and GenTen: blocks that open with a keyword, the order and the sizes. */
#ifndef IO_TOOLBOX_H
#define IO_TOOLBOX_H

#include "io/formats.h"
#include "io/output.h"
#include "io/text.h"

/* GenTen's comments start with two of these. */
#define POLYAD_TOOLBOX_COMMENT '/'

/* Moves to the next line that is not a comment, and fails if the file has ended where `expected` should be. */
polyad_status polyad_toolbox_next(polyad_input *input, const char *expected, polyad_line *line);

/* Reads the next line as one whole number. */
polyad_status polyad_toolbox_count(polyad_input *input, const char *expected, polyad_line *line, int64_t *count);

/* Reads the two lines after a keyword. */
polyad_status polyad_toolbox_shape(polyad_input *input, polyad_line *line, polyad_tensor *tensor);
void polyad_toolbox_put_header(polyad_output *output, const char *keyword, int order, const int64_t *shape);

/* Reads what follows the sizes of a `ktensor`. */
polyad_status polyad_ktensor_read(const polyad_read_request *request, polyad_line *line, polyad_tensor_file *file);
polyad_status polyad_ktensor_write(const polyad_write_request *request);

#endif
