/* The OpenCL backend. */
#ifndef BACKENDS_OPENCL_BACKEND_H
#define BACKENDS_OPENCL_BACKEND_H

#include "runtime/backend.h"

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

/* The dialect and the shared kernels as one text, which the build makes. */
extern const char polyad_opencl_source[];

polyad_status polyad_opencl_check(cl_int error, const char *doing);

int polyad_opencl_count(void);
polyad_status polyad_opencl_describe(int index, polyad_device_info *info);

#endif
