/*
 * What the vector kernels are written in, given SCALAR and VECTOR_BYTES. A kernel keeps a block of vectors in
 * registers. Its size is a parameter of an inlined function, and a switch makes it a constant.
 */
#ifndef BACKENDS_CPU_VECTOR_VECTOR_H
#define BACKENDS_CPU_VECTOR_VECTOR_H

#include <polyad/codelet.h>

#ifdef __SSE__
#include <xmmintrin.h>
#endif

typedef SCALAR scalar;
/* Aligned as scalars, because a caller's rows may be. */
typedef scalar vector __attribute__((vector_size(VECTOR_BYTES), aligned(sizeof(scalar)), may_alias));
typedef double f64_vector
    __attribute__((vector_size(VECTOR_BYTES / sizeof(scalar) * sizeof(double)), aligned(sizeof(double)), may_alias));

enum {
    VECTOR_LANES = VECTOR_BYTES / sizeof(scalar),
    REGISTERS = VECTOR_BYTES == 64 ? 32 : 16,
    CACHE_LINE = 64
};

#define INLINE static inline __attribute__((always_inline))
#define UNROLLED _Pragma("GCC unroll 16") for

INLINE int64_t lesser(int64_t a, int64_t b)
{
    return a < b ? a : b;
}

INLINE int64_t pieces_of(int64_t count, int64_t size)
{
    return (count + size - 1) / size;
}

INLINE scalar *row_at(const polyad_view *matrix, int64_t row)
{
    return (scalar *)matrix->address + row * matrix->stride;
}

INLINE vector *vectors_at(const polyad_view *matrix, int64_t row)
{
    return (vector *)row_at(matrix, row);
}

INLINE void add_to_f64(double *sums, vector terms)
{
    *(f64_vector *)sums += __builtin_convertvector(terms, f64_vector);
}

/* The next panel of `remaining` vectors, when they are cut into as few and as even panels as `most` allows. */
INLINE int panel_width(int64_t remaining, int most)
{
    return (int)pieces_of(remaining, pieces_of(remaining, most));
}

/* The rows of rare indices decay through the subnormal numbers, which some processors take 100 cycles over. */
INLINE unsigned flush_subnormals(void)
{
#ifdef __SSE__
    const unsigned flush_results_and_inputs = 0x8040;
    unsigned mode = _mm_getcsr();
    _mm_setcsr(mode | flush_results_and_inputs);
    return mode;
#else
    return 0;
#endif
}

INLINE void restore_subnormals(unsigned mode)
{
#ifdef __SSE__
    _mm_setcsr(mode);
#else
    (void)mode;
#endif
}

#endif
