/* Finding OpenCL devices, in the order in which StarPU does (src/drivers/opencl/driver_opencl.c). */
#include "backends/opencl/backend.h"

#include "backends/kernels/interface.h"

#include <stdio.h>

enum {
    /* StarPU looks at no more. */
    MOST_PLATFORMS = 4
};

polyad_status polyad_opencl_check(cl_int error, const char *doing)
{
    if (error == CL_SUCCESS)
        return POLYAD_OK;
    bool lacks_memory =
        error == CL_MEM_OBJECT_ALLOCATION_FAILURE || error == CL_OUT_OF_HOST_MEMORY || error == CL_INVALID_BUFFER_SIZE;
    return polyad_fail(lacks_memory ? POLYAD_ERROR_MEMORY : POLYAD_ERROR_DEVICE, "OpenCL failed at %s, with error %d",
                       doing, error);
}

static int list_devices(cl_device_id *devices)
{
    cl_platform_id platforms[MOST_PLATFORMS];
    cl_uint platform_count = 0;
    if (clGetPlatformIDs(MOST_PLATFORMS, platforms, &platform_count) != CL_SUCCESS)
        platform_count = 0;
    cl_uint count = 0;
    for (cl_uint i = 0; i < platform_count && i < MOST_PLATFORMS && count < POLYAD_MAX_GPUS; i++) {
        cl_uint found = 0;
        if (clGetDeviceIDs(platforms[i], CL_DEVICE_TYPE_CPU | CL_DEVICE_TYPE_GPU | CL_DEVICE_TYPE_ACCELERATOR,
                           POLYAD_MAX_GPUS - count, devices + count, &found) == CL_SUCCESS)
            count = count + found < POLYAD_MAX_GPUS ? count + found : POLYAD_MAX_GPUS;
    }
    return (int)count;
}

int polyad_opencl_count(void)
{
    cl_device_id devices[POLYAD_MAX_GPUS];
    int count = list_devices(devices);
    if (count == 0)
        polyad_fail(POLYAD_ERROR_DEVICE, "no installed OpenCL driver offers one");
    return count;
}

#define QUERY(device, name, value) \
    polyad_opencl_check(clGetDeviceInfo(device, name, sizeof(value), &(value), NULL), #name)

polyad_status polyad_opencl_describe(int index, polyad_device_info *info)
{
    cl_device_id devices[POLYAD_MAX_GPUS];
    if (index >= list_devices(devices))
        return polyad_fail(POLYAD_ERROR_DEVICE, "it has gone");
    char name[1024] = "";
    cl_device_type type = 0;
    cl_ulong memory = 0;
    cl_uint units = 0;
    cl_bool available = CL_FALSE;
    cl_bool compiles = CL_FALSE;
    cl_device_fp_config doubles = 0;
    size_t group_size = 0;
    POLYAD_TRY(QUERY(devices[index], CL_DEVICE_NAME, name));
    snprintf(info->name, sizeof info->name, "%.127s", name);
    POLYAD_TRY(QUERY(devices[index], CL_DEVICE_TYPE, type));
    POLYAD_TRY(QUERY(devices[index], CL_DEVICE_GLOBAL_MEM_SIZE, memory));
    POLYAD_TRY(QUERY(devices[index], CL_DEVICE_MAX_COMPUTE_UNITS, units));
    POLYAD_TRY(QUERY(devices[index], CL_DEVICE_AVAILABLE, available));
    POLYAD_TRY(QUERY(devices[index], CL_DEVICE_COMPILER_AVAILABLE, compiles));
    POLYAD_TRY(QUERY(devices[index], CL_DEVICE_DOUBLE_FP_CONFIG, doubles));
    POLYAD_TRY(QUERY(devices[index], CL_DEVICE_MAX_WORK_GROUP_SIZE, group_size));
    info->is_processor = type & CL_DEVICE_TYPE_CPU;
    info->memory_bytes = (int64_t)memory;
    /* OpenCL tells no speeds. These are modest guesses for one compute unit. */
    polyad_cost unit = info->is_processor ? (polyad_cost){2e9, 2e9, 0.2e9} : (polyad_cost){10e9, 6e9, 0.6e9};
    info->per_second = (polyad_cost){units * unit.flops, units * unit.bytes, units * unit.fetched_bytes};
    info->seconds_per_call = 10e-6;

    if (!available || !compiles)
        return polyad_fail(POLYAD_ERROR_DEVICE, "it is not available, or its driver has no compiler");
    if (!doubles)
        return polyad_fail(POLYAD_ERROR_DEVICE, "it has no double precision, in which sums are kept");
    if (group_size < GROUP_SIZE)
        return polyad_fail(POLYAD_ERROR_DEVICE, "its work-groups hold %zu threads, and %d are needed", group_size,
                           GROUP_SIZE);
    return POLYAD_OK;
}
