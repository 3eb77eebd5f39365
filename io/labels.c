/*
 * An open hash table that is searched without a lock, since nearly every label in a file has been seen before. Adding
 * takes the lock. A table that has been outgrown stays, as another thread may still be searching it.
 * Most ids are small whole numbers, and those are listed by their values instead, which needs no search.
 */
#include "io/labels.h"

#include "io/input.h"

#include <endian.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

enum {
    FIRST_SLOT_BITS = 6,
    KEY_BYTES = 7, /* a label of up to so many is its own key */
    NUMBERS_PER_SLOT = 4,
    ROWS_PER_JOB = 1 << 18
};

static const uint64_t golden_ratio = UINT64_C(0x9e3779b97f4a7c15);

typedef struct label {
    int32_t row; /* only while they are sorted */
    int32_t length;
    char text[];
} label;

typedef struct slot {
    _Atomic uint64_t key; /* 0: free. It is stored last. */
    int32_t row;
} slot;

typedef struct table {
    struct table *outgrown;
    int slot_bits;
    bool hashed;    /* any label is in a slot */
    label **by_row; /* room for half as many as there are slots */
    slot *slots;
    _Atomic int32_t *by_number; /* one more than the row, or 0 */
} table;

struct polyad_labels {
    table *_Atomic current;
    char gap[64]; /* keeps that out of the cache line that adding writes to */
    _Atomic int64_t count;
    pthread_mutex_t lock;
};

static inline uint64_t load_four(const char *text)
{
    uint32_t word;
    memcpy(&word, text, sizeof word);
    return le32toh(word);
}

/* Up to eight bytes as a number. The loads overlap, so that none passes the end. */
static inline uint64_t load_word(const char *text, size_t length)
{
    if (length >= 4)
        return load_four(text) | load_four(text + length - 4) << 8 * (length - 4);
    if (length == 0)
        return 0;
    const unsigned char *bytes = (const unsigned char *)text;
    return bytes[0] | (uint64_t)bytes[length / 2] << 8 * (length / 2) | (uint64_t)bytes[length - 1] << 8 * (length - 1);
}

/* The top byte tells the lengths of short labels apart, and those from the hashes of long ones. */
static inline uint64_t short_key(uint64_t word, size_t length)
{
    return (word & ((UINT64_C(1) << 8 * length) - 1)) | (uint64_t)(length + 1) << 8 * KEY_BYTES;
}

static inline uint64_t key_of(const char *text, size_t length)
{
    if (length <= KEY_BYTES)
        return short_key(load_word(text, length), length);
    uint64_t hash = length;
    for (size_t done = 0; done < length; done += sizeof hash) {
        hash = (hash ^ load_word(text + MIN(done, length - sizeof hash), sizeof hash)) * golden_ratio;
        hash ^= hash >> 32;
    }
    return hash | UINT64_C(1) << 63;
}

static inline size_t slot_count(const table *t)
{
    return (size_t)1 << t->slot_bits;
}

static inline size_t number_count(const table *t)
{
    return NUMBERS_PER_SLOT * slot_count(t);
}

/* The number that the first `length` bytes of a word of polyad_load_digits spell without a leading 0; or SIZE_MAX. */
static inline size_t number_in(uint64_t digits, size_t length)
{
    bool is_number = length - 1 < MIN(polyad_count_digits(digits), KEY_BYTES) && (digits & 0xff || length == 1);
    return is_number ? polyad_join_digits(digits, (unsigned)length) : SIZE_MAX;
}

static inline size_t number_of(uint64_t key)
{
    uint64_t text = htole64(key);
    return number_in(polyad_load_digits((const char *)&text), (key >> 8 * KEY_BYTES) - 1);
}

static inline size_t first_slot(const table *t, uint64_t key)
{
    key *= golden_ratio;
    return (key ^ key >> 32) * golden_ratio >> (64 - t->slot_bits);
}

static inline bool spells(const label *known, const char *text, size_t length)
{
    return (size_t)known->length == length && memcmp(known->text, text, length) == 0;
}

static inline int32_t search(const table *t, uint64_t key, const char *text, size_t length)
{
    if (number_of(key) < number_count(t))
        return t->by_number[number_of(key)] - 1;
    for (size_t s = first_slot(t, key);; s = (s + 1) & (slot_count(t) - 1)) {
        uint64_t found = t->slots[s].key;
        if (found == key && (length <= KEY_BYTES || spells(t->by_row[t->slots[s].row], text, length)))
            return t->slots[s].row;
        if (!found)
            return -1;
    }
}

static void place(table *t, uint64_t key, int32_t row)
{
    if (number_of(key) < number_count(t)) {
        atomic_store_explicit(&t->by_number[number_of(key)], row + 1, memory_order_release);
        return;
    }
    size_t s = first_slot(t, key);
    while (t->slots[s].key)
        s = (s + 1) & (slot_count(t) - 1);
    if (!t->hashed)
        t->hashed = true;
    t->slots[s].row = row;
    atomic_store_explicit(&t->slots[s].key, key, memory_order_release);
}

static polyad_status grow(polyad_labels *labels)
{
    table *old = labels->current, *t;
    int bits = old ? old->slot_bits + 1 : FIRST_SLOT_BITS;
    int64_t slots = INT64_C(1) << bits;
    size_t slot_bytes = sizeof(slot) + sizeof(label *) / 2 + NUMBERS_PER_SLOT * sizeof(int32_t);
    POLYAD_TRY(polyad_allocate(&t, 1, sizeof *t + slots * slot_bytes, "the labels"));
    *t = (table){.outgrown = old, .slot_bits = bits, .slots = (slot *)(t + 1)};
    t->by_row = (label **)(t->slots + slots);
    t->by_number = (_Atomic int32_t *)(t->by_row + slots / 2);
    if (old) {
        memcpy(t->by_row, old->by_row, (size_t)labels->count * sizeof(label *));
        memcpy((void *)t->by_number, (const void *)old->by_number, number_count(old) * sizeof *t->by_number);
    }
    for (size_t s = 0; old && old->hashed && s < slot_count(old); s++)
        if (old->slots[s].key)
            place(t, old->slots[s].key, old->slots[s].row);
    labels->current = t;
    return POLYAD_OK;
}

static void free_tables(table *t)
{
    for (table *outgrown; t; t = outgrown) {
        outgrown = t->outgrown;
        polyad_free(t);
    }
}

static polyad_status out_of_memory(void)
{
    return polyad_fail(POLYAD_ERROR_MEMORY, "not enough memory for the labels");
}

polyad_status polyad_labels_create(polyad_labels **labels)
{
    polyad_labels *made = calloc(1, sizeof *made);
    polyad_status status = made ? grow(made) : out_of_memory();
    if (made && status == POLYAD_OK)
        pthread_mutex_init(&made->lock, NULL);
    else
        free(made);
    *labels = status == POLYAD_OK ? made : NULL;
    return status;
}

void polyad_labels_destroy(polyad_labels *labels)
{
    if (!labels)
        return;
    table *t = labels->current;
    for (int64_t row = 0; row < labels->count; row++)
        free(t->by_row[row]);
    free_tables(t);
    pthread_mutex_destroy(&labels->lock);
    free(labels);
}

static polyad_status append(polyad_labels *labels, uint64_t key, const char *text, size_t length, int32_t *row)
{
    if (length > POLYAD_MAX_LABEL_BYTES)
        return polyad_fail(POLYAD_ERROR_INPUT, "a label is longer than the limit of %d bytes", POLYAD_MAX_LABEL_BYTES);
    if (memchr(text, '\0', length))
        return polyad_fail(POLYAD_ERROR_INPUT, "a label holds a zero byte");
    if (labels->count == POLYAD_MAX_MODE_SIZE)
        return polyad_fail(POLYAD_ERROR_INPUT, "there are more labels than the limit of %d", POLYAD_MAX_MODE_SIZE);
    if ((size_t)labels->count == slot_count(labels->current) / 2)
        POLYAD_TRY(grow(labels));
    label *added = calloc(1, sizeof *added + length + 1);
    if (!added)
        return out_of_memory();
    *row = (int32_t)labels->count;
    added->length = (int32_t)length;
    memcpy(added->text, text, length);
    table *t = labels->current;
    t->by_row[*row] = added;
    labels->count++;
    place(t, key, *row);
    return POLYAD_OK;
}

polyad_status polyad_labels_add(polyad_labels *labels, const char *text, size_t length, int32_t *row)
{
    uint64_t key = key_of(text, length);
    *row = search(labels->current, key, text, length);
    if (*row >= 0)
        return POLYAD_OK;
    pthread_mutex_lock(&labels->lock);
    *row = search(labels->current, key, text, length);
    polyad_status status = *row >= 0 ? POLYAD_OK : append(labels, key, text, length, row);
    pthread_mutex_unlock(&labels->lock);
    return status;
}

int32_t polyad_labels_find(const polyad_labels *labels, const char *text, size_t length)
{
    return search(labels->current, key_of(text, length), text, length);
}

/* All the slots are asked for before any is waited for. A line is padded, so a short field takes a single load. */
static void search_fields(const table *t, const polyad_field *fields, int stride, int count, int32_t *rows)
{
    uint64_t keys[POLYAD_LABELS_AT_ONCE];
    for (long i = 0; i < count; i++) {
        const polyad_field *field = &fields[i * stride];
        size_t length = (size_t)field->length;
        keys[i] =
            length <= KEY_BYTES ? short_key(load_word(field->text, sizeof *keys), length) : key_of(field->text, length);
        __builtin_prefetch(&t->slots[first_slot(t, keys[i])]);
    }
    for (long i = 0; i < count; i++) {
        const polyad_field *field = &fields[i * stride];
        size_t length = (size_t)field->length;
        bool is_literal = !field->quoted || !memchr(field->text, '"', length);
        rows[i] = is_literal ? search(t, keys[i], field->text, length) : -1;
    }
}

void polyad_labels_find_fields(const polyad_labels *labels, const polyad_field *fields, int stride, int count,
                               int32_t *rows)
{
    const table *t = labels->current;
    _Atomic int32_t *by_number = t->by_number;
    size_t listed = number_count(t);
    int done = 0;
    for (; done < count; done++, fields += stride) {
        size_t number = number_in(polyad_load_digits(fields->text), (size_t)fields->length);
        if (number >= listed)
            break;
        rows[done] = atomic_load_explicit(&by_number[number], memory_order_acquire) - 1;
    }
    search_fields(t, fields, stride, count - done, rows + done);
}

int64_t polyad_labels_count(const polyad_labels *labels)
{
    return labels->count;
}

const char *polyad_labels_text(const polyad_labels *labels, int64_t row)
{
    const table *t = labels->current;
    return t->by_row[row]->text;
}

static int compare_labels(const void *first, const void *second)
{
    const label *a = *(label *const *)first, *b = *(label *const *)second;
    return a->length != b->length ? a->length - b->length : memcmp(a->text, b->text, (size_t)a->length);
}

static void rank_by_number(const table *t, int64_t count, int32_t *new_rows)
{
    for (int32_t number = 0, listed = 0; listed < count; number++)
        if (t->by_number[number])
            new_rows[t->by_number[number] - 1] = listed++;
}

static void rank_by_text(label **by_row, int64_t count, int32_t *new_rows)
{
    for (int32_t row = 0; row < count; row++)
        by_row[row]->row = row;
    qsort(by_row, (size_t)count, sizeof(label *), compare_labels);
    for (int32_t row = 0; row < count; row++)
        new_rows[by_row[row]->row] = row;
}

static void sort_table(table *t, int64_t count, label **earlier, int32_t *new_rows)
{
    memcpy(earlier, t->by_row, (size_t)count * sizeof(label *));
    if (t->hashed)
        rank_by_text(t->by_row, count, new_rows);
    else
        rank_by_number(t, count, new_rows);
    for (int64_t row = 0; row < count; row++)
        t->by_row[new_rows[row]] = earlier[row];
    for (slot *s = t->slots; t->hashed && s < t->slots + slot_count(t); s++)
        if (s->key)
            s->row = new_rows[s->row];
    for (_Atomic int32_t *listed = t->by_number; listed < t->by_number + number_count(t); listed++)
        if (*listed)
            atomic_store_explicit(listed, new_rows[*listed - 1] + 1, memory_order_relaxed);
}

typedef struct renumbering {
    const int32_t *new_rows;
    int32_t *rows;
    int64_t count;
} renumbering;

static polyad_status renumber(void *argument, int64_t job)
{
    const renumbering *work = argument;
    for (int64_t i = job * ROWS_PER_JOB, end = MIN(i + ROWS_PER_JOB, work->count); i < end; i++)
        if (work->rows[i] >= 0)
            work->rows[i] = work->new_rows[work->rows[i]];
    return POLYAD_OK;
}

polyad_status polyad_labels_sort(polyad_context *context, polyad_labels *labels, int32_t *rows, int64_t count)
{
    table *t = labels->current;
    free_tables(t->outgrown);
    t->outgrown = NULL;
    label **earlier;
    POLYAD_TRY(polyad_allocate(&earlier, labels->count, sizeof(label *) + sizeof(int32_t), "the labels"));
    int32_t *new_rows = (int32_t *)(earlier + labels->count);
    sort_table(t, labels->count, earlier, new_rows);
    polyad_status status =
        polyad_input_for_each(context, "renumber labels", howmany(count, ROWS_PER_JOB),
                              2.0 * (double)count * sizeof *rows, renumber, &(renumbering){new_rows, rows, count});
    polyad_free(earlier);
    return status;
}
