/* The shared kernels as plain C: the words of backends/kernels/dialect.h. Define `scalar` and NAMED first. */
#include "tests/backends/mock_cuda/launch.h"

#include <float.h>
#include <stdint.h>
#include <tgmath.h>

#define arguments mock_arguments
#define PARAMETERS __attribute__((unused)) int passed
#define PASSED 0
#define KERNEL(name) void NAMED(name)(void)
#define DEVICE static inline
#define OUTLINED static
#define GLOBAL
#define SHARED static
#define GROUP mock_group
#define IN_GROUP mock_thread
#define BARRIER() mock_barrier()
#define BYTES(operand) ((union word){.bits = arguments.operands[operand].address}.bytes)
#define FLOAT_FROM_BITS(given) ((union word){.half = (given)}.single)
#define DOUBLE_FROM_WORDS(low, high) ((union word){.bits = (uint64_t)(high) << 32 | (low)}.real)
#define UNROLL
#define UNROLL_FOUR

union word {
    uint64_t bits;
    uint32_t half;
    char *bytes;
    double real;
    float single;
};

#include "backends/kernels/all.cl"
