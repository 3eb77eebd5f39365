/* Growing arrays. A zeroed list is empty; free its `items`. */
#ifndef RUNTIME_LIST_H
#define RUNTIME_LIST_H

#include <polyad/status.h>

#define LIST(type) \
    struct { \
        __typeof__(type) *items; \
        int64_t count, capacity; \
    }

/* Appends a value and gives a status. The items may move. */
#define LIST_APPEND(list, ...) \
    (polyad_list_reserve(&(list).items, &(list).capacity, (list).count + 1, sizeof(__typeof__(*(list).items))) \
         ? POLYAD_ERROR_MEMORY \
         : ((list).items[(list).count] = (__VA_ARGS__), (list).count++, POLYAD_OK))

polyad_status polyad_list_reserve(void *items_address, int64_t *capacity, int64_t count, size_t size);

/* The places from `begin` up to, but not including, `end`. */
struct span {
    int64_t begin, end;
};

#define FOR_SPAN(index, span) for (int64_t index = (span).begin; (index) < (span).end; (index)++)

#endif
