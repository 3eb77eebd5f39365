#include "backends/opencl/backend.h"

#include "backends/kernels/launch.h"
#include "backends/table.h"

#include <stdio.h>

/* OpenCL 1.2 cannot capture, so one queue serves every lane. */
struct gpu {
    struct launcher launcher;
    cl_context context; /* StarPU's */
    cl_device_id device;
    cl_command_queue queue;
    struct program {
        cl_program program;
        cl_kernel kernels[KERNEL_COUNT];
    } programs[2]; /* by type, each built on first use */
};

static polyad_status refuse_build(const struct gpu *gpu, cl_program program)
{
    size_t bytes = 0;
    clGetProgramBuildInfo(program, gpu->device, CL_PROGRAM_BUILD_LOG, 0, NULL, &bytes);
    char *log = NULL;
    POLYAD_TRY(polyad_allocate(&log, 1, bytes + 1, "a compiler's log"));
    clGetProgramBuildInfo(program, gpu->device, CL_PROGRAM_BUILD_LOG, bytes, log, NULL);
    polyad_fail(POLYAD_ERROR_DEVICE, "OpenCL did not compile the kernels: %.800s", log);
    polyad_free(log);
    return POLYAD_ERROR_DEVICE;
}

static polyad_status find_kernel(struct gpu *gpu, const struct launch *launch, cl_kernel *kernel)
{
#define KERNEL_NAME(name) #name,
    static const char *const names[] = {FOR_EACH_KERNEL(KERNEL_NAME)};
    bool single = launch->type == POLYAD_F32;
    struct program *built = &gpu->programs[single];
    cl_int error = CL_SUCCESS;
    if (!built->program) {
        cl_program program =
            clCreateProgramWithSource(gpu->context, 1, &(const char *){polyad_opencl_source}, NULL, &error);
        POLYAD_TRY(polyad_opencl_check(error, "reading the kernels"));
        cl_device_type kind = 0;
        clGetDeviceInfo(gpu->device, CL_DEVICE_TYPE, sizeof kind, &kind, NULL);
        char options[64];
        snprintf(options, sizeof options, "-cl-std=CL1.2 -w -Dscalar=%s%s", single ? "float" : "double",
                 kind & CL_DEVICE_TYPE_CPU ? " -DON_PROCESSOR" : "");
        if (clBuildProgram(program, 1, &gpu->device, options, NULL, NULL) != CL_SUCCESS) {
            polyad_status status = refuse_build(gpu, program);
            clReleaseProgram(program);
            return status;
        }
        built->program = program;
    }
    if (!built->kernels[launch->kernel])
        built->kernels[launch->kernel] = clCreateKernel(built->program, names[launch->kernel], &error);
    *kernel = built->kernels[launch->kernel];
    return polyad_opencl_check(error, "finding a kernel");
}

static polyad_status launch_kernel(const polyad_call *call, const struct launch *launch)
{
    cl_kernel kernel = NULL;
    POLYAD_TRY(find_kernel(call->backend, launch, &kernel));
    cl_int error = clSetKernelArg(kernel, 0, sizeof launch->arguments, &launch->arguments);
    for (cl_uint i = 0; error == CL_SUCCESS && i < KERNEL_OPERANDS; i++)
        error = clSetKernelArg(kernel, i + 1, sizeof(cl_mem), &launch->blocks[i]);
    size_t group = GROUP_SIZE;
    size_t threads = (size_t)launch->groups * GROUP_SIZE;
    if (error == CL_SUCCESS)
        error = clEnqueueNDRangeKernel(call->queue, kernel, 1, NULL, &threads, &group, 0, NULL, NULL);
    return polyad_opencl_check(error, "launching a kernel");
}

static polyad_status open_gpu(int index, void *context, struct gpu **opened)
{
    (void)index;
    POLYAD_TRY(polyad_allocate(opened, 1, sizeof **opened, "a device"));
    struct gpu *gpu = *opened;
    *gpu = (struct gpu){.launcher = {launch_kernel}, .context = context};
    cl_int error = clGetContextInfo(context, CL_CONTEXT_DEVICES, sizeof(cl_device_id), &gpu->device, NULL);
    if (error == CL_SUCCESS)
        gpu->queue = clCreateCommandQueue(context, gpu->device, 0, &error);
    return polyad_opencl_check(error, "making a queue");
}

static void close_gpu(struct gpu *gpu)
{
    for (struct program *built = gpu->programs; built < gpu->programs + 2; built++) {
        for (int kernel = 0; kernel < KERNEL_COUNT; kernel++)
            if (built->kernels[kernel])
                clReleaseKernel(built->kernels[kernel]);
        if (built->program)
            clReleaseProgram(built->program);
    }
    if (gpu->queue)
        clReleaseCommandQueue(gpu->queue);
    polyad_free(gpu);
}

static polyad_status allocate(struct gpu *gpu, size_t bytes, void **block)
{
    cl_int error = CL_SUCCESS;
    *block = clCreateBuffer(gpu->context, CL_MEM_READ_WRITE, bytes, NULL, &error);
    /* Drivers allocate on first use, which must not be StarPU's: it aborts on a failure. */
    if (error == CL_SUCCESS)
        error = clEnqueueWriteBuffer(gpu->queue, *block, CL_TRUE, 0, 1, "", 0, NULL, NULL);
    return polyad_opencl_check(error, "allocating");
}

static void release(struct gpu *gpu, void *block)
{
    (void)gpu;
    clReleaseMemObject(block);
}

static void enter_lane(struct gpu *gpu, int lane, polyad_call *call)
{
    (void)lane;
    call->queue = gpu->queue;
    call->backend = gpu;
}

static polyad_status upload(struct gpu *gpu, void *block, size_t offset, struct host_rows rows)
{
    const size_t place[3] = {offset, 0, 0};
    const size_t origin[3] = {0};
    const size_t extent[3] = {rows.bytes, rows.count, 1};
    return polyad_opencl_check(clEnqueueWriteBufferRect(gpu->queue, block, CL_FALSE, place, origin, extent, rows.bytes,
                                                        0, rows.stride, 0, rows.first, 0, NULL, NULL),
                               "copying to the device");
}

static polyad_status finish(struct gpu *gpu, int lane)
{
    (void)lane;
    return polyad_opencl_check(clFinish(gpu->queue), "running kernels");
}

static const polyad_implementation *find(const polyad_codelet *codelet, const polyad_call *call)
{
    return codelet->opencl.run ? &codelet->opencl : polyad_gpu_find(codelet, call);
}

static const struct gpu_operations operations = {.count = polyad_opencl_count,
                                                 .describe = polyad_opencl_describe,
                                                 .open = open_gpu,
                                                 .close = close_gpu,
                                                 .allocate = allocate,
                                                 .release = release,
                                                 .enter_lane = enter_lane,
                                                 .upload = upload,
                                                 .finish = finish};

const struct backend polyad_opencl_backend = {.kind = POLYAD_DEVICE_OPENCL, .find = find, .gpus = &operations};
