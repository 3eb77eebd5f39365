#include "io/matlab/matlab.h"

static bool recognises(const polyad_input *input)
{
    return polyad_input_starts_with(input, "MATLAB 5.0") || polyad_input_starts_with(input, "MATLAB 7.3");
}

const polyad_format polyad_matlab_format = {.name = "matlab",
                                            .endings = ".mat",
                                            .recognises = recognises,
                                            .read = polyad_matlab_read,
                                            .write_sparse = polyad_matlab_write,
                                            .write_dense = polyad_matlab_write,
                                            .needs_a_path = true};
