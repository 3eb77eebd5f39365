#include "io/matlab/matlab.h"

#include <string.h>

/* Version 4 has no mark, but starts with a small number. */
static bool recognises(const polyad_input *input)
{
    return polyad_input_starts_with(input, "MATLAB 5.0") || polyad_input_starts_with(input, POLYAD_MATLAB_HDF5_MAGIC) ||
           (polyad_has_ending(input->name, polyad_matlab_format.endings) &&
            memchr(input->window, '\0', sizeof(int32_t)));
}

const polyad_format polyad_matlab_format = {.name = "matlab",
                                            .endings = ".mat",
                                            .recognises = recognises,
                                            .read = polyad_matlab_read,
                                            .write_sparse = polyad_matlab_write,
                                            .write_dense = polyad_matlab_write,
                                            .needs_a_path = true};
