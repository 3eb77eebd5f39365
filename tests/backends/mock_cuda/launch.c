/* The mock's kernel launches. Each thread of a group is a fiber, which runs up to its next barrier in turn. */
#include "tests/backends/mock_cuda/launch.h"

#include "backends/cuda/backend.h"
#include "tests/backends/mock_cuda/mock.h"

#include <stdlib.h>
#include <string.h>
#include <ucontext.h>

enum {
    /* The odd part keeps the tops of the stacks from sharing lines of the cache. */
    STACK_BYTES = (64 << 10) + 320
};

/* With this here, the linker does not take the compiled kernels. */
#define BOTH_TYPES(name) {(const void *)mock_f64_##name, (const void *)mock_f32_##name},
const void *const polyad_cuda_kernels[KERNEL_COUNT][2] = {FOR_EACH_KERNEL(BOTH_TYPES)};

struct kernel_arguments mock_arguments;
long mock_group;
int mock_thread;

struct fiber {
    void *resumption[5];
    bool started;
};

static struct fiber scheduler = {.started = true};
static struct fiber fibers[GROUP_SIZE];
static mock_kernel *kernel;
static int finished_threads;

static void run_fiber(void);

__attribute__((noinline, no_sanitize_address)) static void resume(struct fiber *fiber)
{
    static char stacks[GROUP_SIZE][STACK_BYTES];
    static ucontext_t context;
    if (fiber->started)
        __builtin_longjmp(fiber->resumption, 1);
    fiber->started = true;
    getcontext(&context);
    context.uc_stack = (stack_t){.ss_sp = stacks[fiber - fibers], .ss_size = STACK_BYTES};
    makecontext(&context, run_fiber, 0);
    setcontext(&context);
}

/* The compiler's own jumps, because swapcontext makes a system call and ASan mistakes longjmp for an unwinding. */
__attribute__((noinline, no_sanitize_address)) static void switch_fibers(struct fiber *from, struct fiber *to)
{
    if (__builtin_setjmp(from->resumption) != 0)
        return;
    resume(to);
    abort(); /* not reached; but clang would make that a tail call, and give up the frame to come back to */
}

void mock_barrier(void)
{
    switch_fibers(&fibers[mock_thread], &scheduler);
}

static void run_fiber(void)
{
    for (;;) {
        kernel();
        finished_threads++;
        mock_barrier();
    }
}

/* Threads go up and down by turns, so that a missing barrier shows in either direction. */
static void run_group(void)
{
    static bool downwards;
    for (finished_threads = 0; finished_threads < GROUP_SIZE; downwards = !downwards) {
        REQUIRE(finished_threads == 0, "only some threads of a group reached a barrier");
        for (int turn = 0; turn < GROUP_SIZE; turn++) {
            mock_thread = downwards ? GROUP_SIZE - 1 - turn : turn;
            switch_fibers(&scheduler, &fibers[mock_thread]);
        }
    }
}

struct grid {
    mock_kernel *kernel;
    long groups;
    int device;
    struct kernel_arguments arguments;
};

static void run_grid(const void *arguments)
{
    const struct grid *grid = arguments;
    kernel = grid->kernel;
    mock_arguments = grid->arguments;
    for (mock_group = grid->groups - 1; mock_group >= 0; mock_group--)
        run_group();
    mock.devices[grid->device].kernels++;
}

/* A launch does not tell its operands' types, so an element counts as a byte here; ASan sees the rest. */
static void check_operands(const struct kernel_arguments *arguments)
{
    for (int i = 0; i < arguments->operand_count; i++) {
        const struct kernel_operand *operand = &arguments->operands[i];
        const void *address = NULL;
        memcpy(&address, &operand->address, sizeof address);
        if (operand->rows && operand->columns)
            mock_require_on_device(address, (size_t)((operand->rows - 1) * operand->stride + operand->columns));
    }
}

cudaError_t cudaLaunchKernel(const void *func, dim3 gridDim, dim3 blockDim, void **args, size_t sharedMem,
                             cudaStream_t stream)
{
    LOCKED;
    REQUIRE(blockDim.x == GROUP_SIZE && blockDim.y * blockDim.z * gridDim.y * gridDim.z == 1 && sharedMem == 0,
            "this shape of launch is not modelled");
    if (gridDim.x == 0 || mock.refuses_launches)
        return mock_fail(gridDim.x ? cudaErrorLaunchOutOfResources : cudaErrorInvalidConfiguration);
    struct grid grid = {(mock_kernel *)func, gridDim.x, mock_current_device(), *(struct kernel_arguments *)args[0]};
    check_operands(&grid.arguments);
    mock.launches++;
    return mock_queue(stream, run_grid, &grid, sizeof grid);
}
