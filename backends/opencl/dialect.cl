/* The words of backends/kernels/dialect.h in OpenCL C 1.2. `scalar` comes from the build options. */
#pragma OPENCL EXTENSION cl_khr_fp64 : enable

/* A buffer cannot be inside a struct, so each of the KERNEL_OPERANDS is a parameter. */
#define BUFFERS(X) \
    X(0), X(1), X(2), X(3), X(4), X(5), X(6), X(7), X(8), X(9), X(10), X(11), X(12), X(13), X(14), X(15), X(16), \
        X(17), X(18), X(19), X(20)
#define DECLARE_BUFFER(n) global char *buffer##n
#define NAME_BUFFER(n) buffer##n

#define PARAMETERS const struct kernel_arguments arguments, BUFFERS(DECLARE_BUFFER)
#define PASSED arguments, BUFFERS(NAME_BUFFER)
#define KERNEL(name) kernel __attribute__((reqd_work_group_size(GROUP_SIZE, 1, 1))) void name(PARAMETERS)
#define DEVICE static inline __attribute__((always_inline))
#define OUTLINED static __attribute__((noinline))
#define GLOBAL global
#define SHARED local
#define GROUP ((long)get_group_id(0))
#define IN_GROUP ((int)get_local_id(0))
#define BARRIER() barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)
#define BYTES(operand) (buffer_of(operand, BUFFERS(NAME_BUFFER)) + arguments.operands[operand].address)
#define FLOAT_FROM_BITS(bits) as_float(bits)
#define DOUBLE_FROM_WORDS(low, high) as_double(upsample(high, low))
#define UNROLL _Pragma("unroll")
#define UNROLL_FOUR _Pragma("unroll 4")

#define CHOOSE_BUFFER(n) (chosen = operand == n ? buffer##n : chosen)

/* Where the operand is a constant, nothing is left of this. */
DEVICE global char *buffer_of(int operand, BUFFERS(DECLARE_BUFFER))
{
    global char *chosen = 0;
    BUFFERS(CHOOSE_BUFFER);
    return chosen;
}
