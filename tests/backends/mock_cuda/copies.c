/* The mock's copies. StarPU's synchronous ones are left out: they wait for the whole device, which breaks captures. */
#include "tests/backends/mock_cuda/mock.h"

#include <string.h>

struct side {
    char *address;
    size_t pitch;
    int device; /* or -1 for the host */
};

struct copy {
    struct side to, from;
    size_t bytes, rows;
};

static void run_copy(const void *arguments)
{
    const struct copy *copy = arguments;
    for (size_t row = 0; row < copy->rows; row++)
        memcpy(copy->to.address + row * copy->to.pitch, copy->from.address + row * copy->from.pitch, copy->bytes);
    mock.bytes_to_host += copy->to.device < 0 ? (int64_t)(copy->rows * copy->bytes) : 0;
    mock.bytes_to_device += copy->from.device < 0 ? (int64_t)(copy->rows * copy->bytes) : 0;
}

static cudaError_t queue_copy(struct copy copy, cudaStream_t stream)
{
    if (copy.bytes > copy.to.pitch || copy.bytes > copy.from.pitch)
        return mock_fail(cudaErrorInvalidPitchValue);
    const struct side sides[] = {copy.to, copy.from};
    for (int i = 0; i < 2; i++)
        REQUIRE(mock_owner(sides[i].address, (copy.rows - 1) * sides[i].pitch + copy.bytes) == sides[i].device,
                "a copy's %s is not on device %d", i ? "source" : "destination", sides[i].device);
    return mock_queue(stream, run_copy, &copy, sizeof copy);
}

cudaError_t cudaMemcpy2DAsync(void *dst, size_t dpitch, const void *src, size_t spitch, size_t width, size_t height,
                              enum cudaMemcpyKind kind, cudaStream_t stream)
{
    struct side to = {dst, dpitch, kind == cudaMemcpyDeviceToHost ? -1 : mock_current_device()};
    struct side from = {(char *)src, spitch, kind == cudaMemcpyHostToDevice ? -1 : mock_current_device()};
    return queue_copy((struct copy){to, from, width, height}, stream);
}

cudaError_t cudaMemcpyAsync(void *dst, const void *src, size_t count, enum cudaMemcpyKind kind, cudaStream_t stream)
{
    return cudaMemcpy2DAsync(dst, count, src, count, count, 1, kind, stream);
}

cudaError_t cudaMemcpyPeerAsync(void *dst, int dstDevice, const void *src, int srcDevice, size_t count,
                                cudaStream_t stream)
{
    return queue_copy((struct copy){{dst, count, dstDevice}, {(char *)src, count, srcDevice}, count, 1}, stream);
}
