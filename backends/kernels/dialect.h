/*
 * The kernels are written in the C that CUDA and OpenCL share, and in these words, which each backend defines:
 *
 *   scalar                 float or double; the kernels are compiled once for each
 *   KERNEL(name)           begins a kernel, which has `arguments`; groups have GROUP_SIZE threads
 *   DEVICE                 begins a function; with PARAMETERS first, and PASSED in calls, it has `arguments` too
 *   OUTLINED               begins one that is not inlined, because it is large and has many callers
 *   GLOBAL, SHARED         address spaces
 *   GROUP, IN_GROUP        the numbers of the group, and of the thread within it
 *   BARRIER()              for the group, over both address spaces
 *   BYTES(operand)         an operand's first byte
 *   FLOAT_FROM_BITS(bits), DOUBLE_FROM_WORDS(low, high), UNROLL, UNROLL_FOUR
 */
#define THREAD (GROUP * GROUP_SIZE + IN_GROUP)
#define ROWS(operand) (arguments.operands[operand].rows)
#define COLUMNS(operand) (arguments.operands[operand].columns)
#define AT(type, operand, row, column) \
    (((GLOBAL type *)BYTES(operand))[(row)*arguments.operands[operand].stride + (column)])

/* For a pointer into SHARED memory. */
#ifdef __OPENCL_VERSION__
#define INTO_SHARED local
#else
#define INTO_SHARED
#endif

/* For backends/team/. */
#define STRIDE(operand) (arguments.operands[operand].stride)
#ifndef TEAM_BYTES
#define TEAM_BYTES BYTES
#endif
#define TEAM_AT(type, operand, row, column) (((GLOBAL type *)TEAM_BYTES(operand))[(row)*STRIDE(operand) + (column)])
#define QR (arguments.qr)
#ifdef ON_PROCESSOR
/* One core runs a whole group there anyway, and PoCL takes minutes to compile barriers in nested loops. */
#define IN_TEAM (IN_GROUP == 0)
#define FOR_TEAM(index, count) for (int index = 0; (index) < (count); (index)++)
#define TEAM_BARRIER()
#else
#define IN_TEAM 1
/* NOLINTNEXTLINE(bugprone-macro-parentheses): it is declared here */
#define FOR_TEAM(index, count) for (int index = IN_GROUP; (index) < (count); (index) += GROUP_SIZE)
#define TEAM_BARRIER() BARRIER()
#endif
