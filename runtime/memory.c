#include <polyad/memory.h>

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum {
    ALIGNMENT = 64,
    HUGE_PAGE = 2 << 20
};

/* Stands just before each block. */
struct header {
    void *start;
    size_t mapped_bytes; /* 0: from calloc */
};

static const struct {
    const char *name;
    size_t size;
} types[] = {[POLYAD_F64] = {"f64", 8},
             [POLYAD_F32] = {"f32", 4},
             [POLYAD_I64] = {"i64", 8},
             [POLYAD_I32] = {"i32", 4},
             [POLYAD_BYTE] = {"byte", 1}};

size_t polyad_type_size(polyad_type type)
{
    return (size_t)type < sizeof types / sizeof *types ? types[type].size : 0;
}

const char *polyad_type_name(polyad_type type)
{
    return polyad_type_size(type) ? types[type].name : "an unknown type";
}

static void *place_block(struct header header, size_t alignment)
{
    if (!header.start)
        return NULL;
    char *block = (char *)header.start + sizeof header;
    block += -(uintptr_t)block % alignment;
    ((struct header *)block)[-1] = header;
    return block;
}

/* Gathering rows from a large factor misses the TLB on nearly every row unless the pages are huge. */
static void *map_block(size_t bytes)
{
    size_t mapped = bytes + HUGE_PAGE;
    void *start = mmap(NULL, mapped, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (start == MAP_FAILED)
        return NULL;
    void *block = place_block((struct header){start, mapped}, HUGE_PAGE);
    madvise(block, bytes, MADV_HUGEPAGE);
    return block;
}

polyad_status polyad_allocate(void *pointer_address, int64_t count, size_t size, const char *what)
{
    void *block = NULL;
    memcpy(pointer_address, &block, sizeof block);
    if (count < 0)
        return polyad_fail(POLYAD_ERROR_ARGUMENT, "the size of %s is negative", what);
    POLYAD_TRY(polyad_require_memory((double)count * (double)size, what));

    size_t bytes = (size_t)count * size;
    if (bytes >= HUGE_PAGE)
        block = map_block(bytes);
    else
        block = place_block((struct header){calloc(1, sizeof(struct header) + ALIGNMENT + bytes), 0}, ALIGNMENT);
    if (!block)
        return polyad_fail(POLYAD_ERROR_MEMORY, "not enough memory: the system refused %zu bytes for %s", bytes, what);
    memcpy(pointer_address, &block, sizeof block);
    return POLYAD_OK;
}

void polyad_free(void *block)
{
    if (!block)
        return;
    struct header header = ((struct header *)block)[-1];
    if (header.mapped_bytes)
        munmap(header.start, header.mapped_bytes);
    else
        free(header.start);
}
