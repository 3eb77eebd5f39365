/*
 * A CUDA runtime on the CPU, which stands in for libcudart in this program and in its StarPU. It is as unkind as CUDA
 * may be: new memory is NaN, queued work runs only when it is waited for, and a graph runs in any order that its edges
 * allow. What CUDA leaves undefined fails the test.
 */
#ifndef TESTS_BACKENDS_MOCK_CUDA_MOCK_H
#define TESTS_BACKENDS_MOCK_CUDA_MOCK_H

#pragma GCC visibility push(default)
#include <cuda_runtime_api.h>
#pragma GCC visibility pop

#include <check.h>
#include <stdbool.h>
#include <stdint.h>

enum {
    MOCK_DEVICES = 3
};

struct mock_device {
    int major; /* of its compute capability */
    bool busy; /* with another process */
    size_t memory_bytes, used_bytes;
    size_t hidden_bytes; /* reported as free, but taken before they are asked for */
    int64_t kernels;     /* that have run */
};

/* A test changes the machine before it makes a context, and reads the counts between runs. */
extern struct mock {
    int device_count;
    struct mock_device devices[MOCK_DEVICES];
    bool refuses_launches;

    int64_t inquiries; /* for the number of devices, which start a real driver */
    int64_t live_objects;
    int64_t launches, graph_launches, library_calls;
    int64_t failed_captures;
    int64_t bytes_to_host, bytes_to_device;
    int graph_nodes, graph_depth; /* of the last that was captured */
} mock;

/* The cases of host.c, and the `main` of examples/host_cuda.c. */
void add_host_tests(Suite *suite);
int cuda_example(void);

/* The rest is for the mock's own files. */

#define REQUIRE(condition, ...) \
    do { \
        if (!(condition)) \
            ck_abort_msg("mock CUDA: " __VA_ARGS__); \
    } while (0)

/* Holds the one lock until the function returns. It may be taken again by the same thread. */
#define LOCKED __attribute__((cleanup(mock_unlock), unused)) int locked = mock_lock()
int mock_lock(void);
void mock_unlock(const int *locked);

int mock_current_device(void);

/* Makes an error this thread's last, and returns it. */
cudaError_t mock_fail(cudaError_t error);

/* Zeroed memory that counts as a live object. */
void *mock_create(size_t bytes);
cudaError_t mock_destroy(void *object);

/* The device that has all these bytes in one allocation, or -1. */
int mock_owner(const void *address, size_t bytes);
void mock_require_on_device(const void *address, size_t bytes);

/* Queues a call with a copy of its arguments. */
cudaError_t mock_queue(cudaStream_t stream, void (*run)(const void *arguments), const void *arguments, size_t bytes);

/* For calls that a capture forbids: fails, and invalidates this thread's capture, if it has one. */
cudaError_t mock_forbid_in_capture(void);

#endif
