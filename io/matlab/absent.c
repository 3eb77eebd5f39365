#include "io/matlab/matlab.h"

#define CAUSE "MATLAB files need matio, and polyad was built without it"

polyad_status polyad_matlab_read(const polyad_read_request *request, polyad_tensor_file *file)
{
    (void)file;
    return polyad_input_fail(request->input, CAUSE);
}

polyad_status polyad_matlab_write(const polyad_write_request *request)
{
    return polyad_fail(POLYAD_ERROR_FILE, "cannot write %s: " CAUSE, request->path);
}
