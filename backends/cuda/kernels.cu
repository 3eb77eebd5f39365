/* The shared kernels as CUDA: the words of backends/kernels/dialect.h, and a table for the C side to launch from. */
#include "backends/kernels/interface.h"

#include <float.h>

#define PARAMETERS const kernel_arguments &arguments
#define PASSED arguments
/* Unless told that two groups on a multiprocessor are enough, nvcc keeps the MTTKRP to 32 registers and spills. */
#define KERNEL(name) \
    static __global__ void __launch_bounds__(GROUP_SIZE, 2) name(const __grid_constant__ kernel_arguments arguments)
#define DEVICE static __device__ __forceinline__
#define OUTLINED static __device__ __noinline__
#define GLOBAL
#define SHARED __shared__
#define GROUP ((long)blockIdx.x)
#define IN_GROUP ((int)threadIdx.x)
#define BARRIER() __syncthreads()
#define BYTES(operand) ((char *)__cvta_global_to_generic(arguments.operands[operand].address))
/* nvcc 13.0 never finishes optimising the steps in backends/team/ if it is told that their pointers are global. */
#define TEAM_BYTES(operand) ((char *)arguments.operands[operand].address)
#define FLOAT_FROM_BITS(bits) __uint_as_float(bits)
#define DOUBLE_FROM_WORDS(low, high) __hiloint2double((int)(high), (int)(low))
#define UNROLL _Pragma("unroll")
#define UNROLL_FOUR _Pragma("unroll 4")

namespace polyad_f64
{
typedef double scalar;
#include "backends/kernels/all.cl"
} // namespace polyad_f64

namespace polyad_f32
{
typedef float scalar;
#include "backends/kernels/all.cl"
} // namespace polyad_f32

#define BOTH_TYPES(name) {(const void *)polyad_f64::name, (const void *)polyad_f32::name},
extern "C" const void *const polyad_cuda_kernels[][2] = {FOR_EACH_KERNEL(BOTH_TYPES)};
