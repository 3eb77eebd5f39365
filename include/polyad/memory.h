/* Element types, and memory that suits the kernels. */
#ifndef POLYAD_MEMORY_H
#define POLYAD_MEMORY_H

#include <polyad/status.h>

/* What an element is: double, float, int64_t, int32_t or unsigned char. */
typedef enum polyad_type {
    POLYAD_F64,
    POLYAD_F32,
    POLYAD_I64,
    POLYAD_I32,
    POLYAD_BYTE
} polyad_type;

/* The bytes in one element, or 0 if `type` is not a type. */
POLYAD_API size_t polyad_type_size(polyad_type type);

/* "f64", "f32", "i64", "i32" or "byte". */
POLYAD_API const char *polyad_type_name(polyad_type type);

/*
 * Stores in the pointer at `pointer_address` a block of `count` times `size` zero bytes, aligned to 64. Large blocks
 * get huge pages, and take no memory until they are touched. Fails with a message that names `what` if the block is
 * larger than the free memory, and then stores NULL.
 */
POLYAD_API polyad_status polyad_allocate(void *pointer_address, int64_t count, size_t size, const char *what);

/* Frees a block from polyad_allocate. NULL is allowed. */
POLYAD_API void polyad_free(void *block);

/* Fails with a message that names `what` unless the machine and the process's limits have room for `bytes` more. */
POLYAD_API polyad_status polyad_require_memory(double bytes, const char *what);

#endif
