/* The mock's devices and their memory. */
#include "tests/backends/mock_cuda/mock.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    MEMORY_BYTES = 1 << 30,
    ALIGNMENT = 256
};

struct mock mock = {.device_count = 1,
                    .devices = {{9, .memory_bytes = MEMORY_BYTES},
                                {8, .memory_bytes = MEMORY_BYTES},
                                {8, .memory_bytes = MEMORY_BYTES}}};

static struct allocation {
    struct allocation *next;
    char *address;
    size_t bytes;
    int device;
} * allocations;

static pthread_mutex_t lock = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
static _Thread_local int current_device;
static _Thread_local cudaError_t last_error;

int mock_lock(void)
{
    return pthread_mutex_lock(&lock);
}

void mock_unlock(const int *locked)
{
    (void)locked;
    pthread_mutex_unlock(&lock);
}

int mock_current_device(void)
{
    return current_device;
}

cudaError_t mock_fail(cudaError_t error)
{
    return last_error = error;
}

void *mock_create(size_t bytes)
{
    LOCKED;
    void *object = calloc(1, bytes);
    REQUIRE(object, "the host is out of memory");
    mock.live_objects++;
    return object;
}

cudaError_t mock_destroy(void *object)
{
    LOCKED;
    REQUIRE(object, "NULL is destroyed");
    free(object);
    mock.live_objects--;
    return cudaSuccess;
}

cudaError_t cudaGetLastError(void)
{
    cudaError_t error = last_error;
    last_error = cudaSuccess;
    return error;
}

cudaError_t cudaDriverGetVersion(int *driverVersion)
{
    *driverVersion = CUDART_VERSION;
    return cudaSuccess;
}

cudaError_t cudaGetDeviceCount(int *count)
{
    LOCKED;
    mock.inquiries++;
    *count = mock.device_count;
    return *count ? cudaSuccess : mock_fail(cudaErrorNoDevice);
}

cudaError_t cudaGetDeviceProperties(struct cudaDeviceProp *prop, int device)
{
    if (device >= mock.device_count)
        return mock_fail(cudaErrorInvalidDevice);
    *prop = (struct cudaDeviceProp){.major = mock.devices[device].major,
                                    .totalGlobalMem = mock.devices[device].memory_bytes,
                                    .multiProcessorCount = 132,
                                    .memoryBusWidth = 5120,
                                    .concurrentKernels = 1,
                                    .unifiedAddressing = 1,
                                    .pciBusID = device};
    snprintf(prop->name, sizeof prop->name, "Mock sm_%d0", prop->major);
    return cudaSuccess;
}

cudaError_t cudaDeviceGetAttribute(int *value, enum cudaDeviceAttr attr, int device)
{
    REQUIRE(attr == cudaDevAttrMemoryClockRate && device < mock.device_count, "attribute %d is not modelled", attr);
    *value = 2619000;
    return cudaSuccess;
}

cudaError_t cudaSetDevice(int device)
{
    if (device < 0 || device >= mock.device_count)
        return mock_fail(cudaErrorInvalidDevice);
    if (mock.devices[device].busy)
        return mock_fail(cudaErrorDevicesUnavailable);
    current_device = device;
    return cudaSuccess;
}

cudaError_t cudaDeviceReset(void)
{
    ck_abort_msg("cudaDeviceReset would destroy the host's state");
    return cudaSuccess;
}

cudaError_t cudaDeviceCanAccessPeer(int *canAccessPeer, int device, int peerDevice)
{
    *canAccessPeer = device != peerDevice;
    return cudaSuccess;
}

cudaError_t cudaDeviceEnablePeerAccess(int peerDevice, unsigned flags)
{
    return peerDevice != current_device && flags == 0 ? cudaSuccess : mock_fail(cudaErrorInvalidDevice);
}

cudaError_t cudaMemGetInfo(size_t *free, size_t *total)
{
    LOCKED;
    *total = mock.devices[current_device].memory_bytes;
    *free = *total - mock.devices[current_device].used_bytes;
    return cudaSuccess;
}

cudaError_t cudaMalloc(void **devPtr, size_t size)
{
    LOCKED;
    struct mock_device *device = &mock.devices[current_device];
    if (mock_forbid_in_capture() != cudaSuccess)
        return last_error;
    if (device->used_bytes + device->hidden_bytes + size > device->memory_bytes)
        return mock_fail(cudaErrorMemoryAllocation);
    REQUIRE(posix_memalign(devPtr, ALIGNMENT, size) == 0, "the host is out of memory");
    memset(*devPtr, 0xff, size);
    struct allocation *allocation = mock_create(sizeof *allocation);
    *allocation = (struct allocation){allocations, *devPtr, size, current_device};
    allocations = allocation;
    device->used_bytes += size;
    return cudaSuccess;
}

cudaError_t cudaFree(void *devPtr)
{
    LOCKED;
    if (mock_forbid_in_capture() != cudaSuccess)
        return last_error;
    if (!devPtr)
        return cudaSuccess;
    struct allocation **link = &allocations;
    while (*link && (*link)->address != devPtr)
        link = &(*link)->next;
    struct allocation *allocation = *link;
    REQUIRE(allocation, "%p is freed, but was not allocated", devPtr);
    *link = allocation->next;
    mock.devices[allocation->device].used_bytes -= allocation->bytes;
    free(devPtr);
    return mock_destroy(allocation);
}

int mock_owner(const void *address, size_t bytes)
{
    LOCKED;
    for (const struct allocation *block = allocations; block; block = block->next) {
        uintptr_t offset = (uintptr_t)address - (uintptr_t)block->address;
        if (offset < block->bytes && bytes <= block->bytes - offset)
            return block->device;
    }
    return -1;
}

void mock_require_on_device(const void *address, size_t bytes)
{
    REQUIRE(bytes == 0 || mock_owner(address, bytes) == current_device, "%zu bytes at %p are not on device %d", bytes,
            address, current_device);
}

cudaError_t cudaPointerGetAttributes(struct cudaPointerAttributes *attributes, const void *ptr)
{
    int device = mock_owner(ptr, 1);
    *attributes = (struct cudaPointerAttributes){.type = device < 0 ? cudaMemoryTypeUnregistered : cudaMemoryTypeDevice,
                                                 .device = device};
    return cudaSuccess;
}
