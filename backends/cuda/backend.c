#include "backends/cuda/backend.h"

#include "backends/table.h"

#include <stdio.h>
#include <stdlib.h>

polyad_status polyad_cuda_check(cudaError_t error, const char *doing)
{
    if (error == cudaSuccess)
        return POLYAD_OK;
    /* Otherwise StarPU or the host would find it later, and take it for theirs. */
    cudaGetLastError();
    return polyad_fail(error == cudaErrorMemoryAllocation ? POLYAD_ERROR_MEMORY : POLYAD_ERROR_DEVICE,
                       "CUDA failed at %s: %s", doing, cudaGetErrorString(error));
}

static int count(void)
{
    int devices = 0;
    int driver = 0;
    if (cudaDriverGetVersion(&driver) == cudaSuccess && driver == 0)
        polyad_fail(POLYAD_ERROR_DEVICE, "no NVIDIA driver is installed");
    else if (polyad_cuda_check(cudaGetDeviceCount(&devices), "counting devices") != POLYAD_OK)
        devices = 0;
    return devices;
}

static polyad_status describe(int index, polyad_device_info *info)
{
    struct cudaDeviceProp properties;
    int memory_kilohertz = 0;
    POLYAD_TRY(polyad_cuda_check(cudaGetDeviceProperties(&properties, index), "describing it"));
    POLYAD_TRY(polyad_cuda_check(cudaDeviceGetAttribute(&memory_kilohertz, cudaDevAttrMemoryClockRate, index),
                                 "describing it"));
    snprintf(info->name, sizeof info->name, "%.127s", properties.name);
    if (properties.major < 8)
        return polyad_fail(POLYAD_ERROR_DEVICE, "it is sm_%d%d, and sm_80 or later is needed", properties.major,
                           properties.minor);

    /* This starts the device. StarPU would end the process if it found one busy. */
    size_t free_bytes = 0;
    size_t total_bytes = 0;
    POLYAD_TRY(polyad_cuda_check(cudaSetDevice(index), "starting it"));
    POLYAD_TRY(polyad_cuda_check(cudaMemGetInfo(&free_bytes, &total_bytes), "starting it"));
    info->memory_bytes = (int64_t)free_bytes;

    double bandwidth = 2e3 * memory_kilohertz * properties.memoryBusWidth / 8;
    bandwidth = bandwidth > 0 ? bandwidth : 200e9;
    bool has_fast_doubles = properties.minor == 0 && properties.major <= 10;
    info->per_second = (polyad_cost){properties.multiProcessorCount * (has_fast_doubles ? 50e9 : 5e9), 0.7 * bandwidth,
                                     0.1 * bandwidth};
    info->seconds_per_call = 3e-6;
    return POLYAD_OK;
}

static polyad_status launch_kernel(const polyad_call *call, const struct launch *launch)
{
    struct kernel_arguments arguments = launch->arguments;
    for (int i = 0; i < arguments.operand_count; i++)
        arguments.operands[i].address += (uintptr_t)launch->blocks[i];
    if (launch->groups > INT32_MAX)
        return polyad_fail(POLYAD_ERROR_ARGUMENT, "the operands are too large for one launch");
    return polyad_cuda_check(cudaLaunchKernel(polyad_cuda_kernels[launch->kernel][launch->type == POLYAD_F32],
                                              (dim3){(unsigned)launch->groups, 1, 1}, (dim3){GROUP_SIZE, 1, 1},
                                              (void *[]){&arguments}, 0, call->queue),
                             "launching a kernel");
}

static polyad_status select_gpu(const struct gpu *gpu)
{
    return polyad_cuda_check(cudaSetDevice(gpu->index), "selecting the device");
}

static polyad_status open_gpu(int index, void *context, struct gpu **opened)
{
    (void)context;
    POLYAD_TRY(polyad_allocate(opened, 1, sizeof **opened, "a device"));
    struct gpu *gpu = *opened;
    gpu->index = index;
    POLYAD_TRY(select_gpu(gpu));
    for (struct lane *lane = gpu->lanes; lane < gpu->lanes + LANES; lane++) {
        *lane = (struct lane){.launcher = {launch_kernel}, .gpu = gpu};
        POLYAD_TRY(
            polyad_cuda_check(cudaStreamCreateWithFlags(&lane->stream, cudaStreamNonBlocking), "making a stream"));
    }
    return POLYAD_OK;
}

static void close_gpu(struct gpu *gpu)
{
    select_gpu(gpu);
    polyad_cuda_close_libraries(gpu);
    for (int lane = 0; lane < LANES; lane++)
        if (gpu->lanes[lane].stream)
            cudaStreamDestroy(gpu->lanes[lane].stream);
    free(gpu->marks.items);
    polyad_free(gpu);
}

static polyad_status allocate(struct gpu *gpu, size_t bytes, void **block)
{
    POLYAD_TRY(select_gpu(gpu));
    polyad_status status = polyad_cuda_check(cudaMalloc(block, bytes), "allocating");
    *block = status == POLYAD_OK ? *block : NULL;
    return status;
}

static void release(struct gpu *gpu, void *block)
{
    select_gpu(gpu);
    cudaFree(block);
}

static void enter_lane(struct gpu *gpu, int lane, polyad_call *call)
{
    call->queue = gpu->lanes[lane].stream;
    call->backend = &gpu->lanes[lane];
}

static polyad_status upload(struct gpu *gpu, void *block, size_t offset, struct host_rows rows)
{
    return polyad_cuda_check(cudaMemcpy2DAsync((char *)block + offset, rows.bytes, rows.first, rows.stride, rows.bytes,
                                               rows.count, cudaMemcpyHostToDevice, gpu->lanes[0].stream),
                             "copying to the device");
}

static polyad_status finish(struct gpu *gpu, int lane)
{
    return polyad_cuda_check(cudaStreamSynchronize(gpu->lanes[lane].stream), "running kernels");
}

static int owner(const void *address)
{
    struct cudaPointerAttributes attributes;
    if (polyad_cuda_check(cudaPointerGetAttributes(&attributes, address), "finding memory") != POLYAD_OK)
        return -1;
    return attributes.type == cudaMemoryTypeDevice || attributes.type == cudaMemoryTypeManaged ? attributes.device : -1;
}

static polyad_status await_stream(void *stream)
{
    return polyad_cuda_check(cudaStreamSynchronize(stream), "waiting for the caller's stream");
}

static const polyad_implementation *find(const polyad_codelet *codelet, const polyad_call *call)
{
    if (codelet->cuda.run)
        return &codelet->cuda;
    const polyad_implementation *shared = polyad_gpu_find(codelet, call);
    const polyad_implementation *library = shared ? polyad_cuda_find_in_libraries(codelet, call) : NULL;
    return library ? library : shared;
}

static const struct gpu_operations operations = {.has_pointers = true,
                                                 .count = count,
                                                 .describe = describe,
                                                 .open = open_gpu,
                                                 .close = close_gpu,
                                                 .allocate = allocate,
                                                 .release = release,
                                                 .enter_lane = enter_lane,
                                                 .upload = upload,
                                                 .finish = finish,
                                                 .capture = &polyad_cuda_capture,
                                                 .owner = owner,
                                                 .await_stream = await_stream};

const struct backend polyad_cuda_backend = {.kind = POLYAD_DEVICE_CUDA, .find = find, .gpus = &operations};
