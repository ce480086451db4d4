#include "memory.h"

enum {
    MAX_STRING_BYTES = 4096,
};

struct cell {
    int64_t start, end;
    struct value value; /* if zero or unknown, so is each of its bytes */
    const struct simulated_thread *reader, *writer; /* pool jobs */
    struct value old_value; /* what other threads read before `writer` stores */
    uint64_t old_value_until_ns;
};

#define CELL(object, index) (&g_array_index((object)->cells, struct cell, index))

static void free_object(void *pointer)
{
    struct object *object = pointer;
    g_clear_pointer(&object->cells, g_array_unref);
    g_free(object);
}

void memory_init(struct memory *memory, const struct simulation *simulation)
{
    *memory =
        (struct memory){g_ptr_array_new_with_free_func(free_object), g_ptr_array_new(), simulation};
}

void memory_clear(struct memory *memory)
{
    g_ptr_array_unref(memory->objects);
    g_ptr_array_unref(memory->escaped_objects);
}

struct value memory_allocate(struct memory *memory, const struct node *origin, int64_t size,
                             struct value initial_value)
{
    struct object object = {origin, .initial_value = initial_value, size, memory->objects->len + 1};
    struct value pointer = {VALUE_POINTER, .object = g_memdup2(&object, sizeof object),
                            .high = (int32_t)size};
    g_ptr_array_add(memory->objects, pointer.object);
    return pointer;
}

/* Returns the index of the cell that contains the byte at `offset`. */
static guint find_cell(struct object *object, int64_t offset)
{
    if (!object->cells) {
        object->cells = g_array_sized_new(false, false, sizeof(struct cell), 1);
        g_array_append_vals(object->cells, &(struct cell){0, object->size, object->initial_value},
                            1);
    }
    guint low = 0;
    for (guint high = object->cells->len; low < high;) {
        guint middle = (low + high) / 2;
        if (CELL(object, middle)->end <= offset)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static struct value get_partial_value(struct value value)
{
    return value_is_zero(value) ? value : value_make_unknown(value_get_origin(value));
}

/* Makes a cell start at `offset`, and returns its index. */
static guint split_cell(struct object *object, int64_t offset)
{
    guint index = find_cell(object, offset);
    if (index == object->cells->len || CELL(object, index)->start == offset)
        return index;
    CELL(object, index)->value = get_partial_value(CELL(object, index)->value);
    CELL(object, index)->old_value = get_partial_value(CELL(object, index)->old_value);
    struct cell upper = *CELL(object, index);
    upper.start = CELL(object, index)->end = offset;
    g_array_insert_val(object->cells, index + 1, upper);
    return index + 1;
}

static bool is_in_bounds(struct value pointer, int64_t size)
{
    return pointer.kind == VALUE_POINTER && size > 0 && pointer.integer >= 0 &&
           pointer.integer <= pointer.object->size - size;
}

static bool may_be_running(const struct memory *memory, const struct simulated_thread *job)
{
    return job && job != memory->simulation->thread && !job->is_joined &&
           memory->simulation->thread->now_ns < job->now_ns + JITTER_NS;
}

static struct value read_cell(struct memory *memory, struct object *object, struct cell *cell)
{
    if (memory->simulation->thread->is_job && !may_be_running(memory, cell->reader))
        cell->reader = memory->simulation->thread;
    if (!may_be_running(memory, cell->writer))
        return cell->value;
    bool is_early = memory->simulation->thread->now_ns + JITTER_NS < cell->old_value_until_ns;
    return is_early && !memory->uses_weak_updates ? cell->old_value
                                                  : value_make_unknown(object->origin);
}

static struct value load_text(struct value pointer, int64_t size)
{
    const char *text = pointer.object->text;
    if (size != 1)
        return value_make_unknown(nullptr);
    return value_from_integer(text[MIN(pointer.integer, pointer.object->size)]);
}

struct value memory_load(struct memory *memory, struct value pointer, int64_t size)
{
    if (!is_in_bounds(pointer, size))
        return value_make_unknown(value_get_origin(pointer));
    struct object *object = pointer.object;
    int64_t start = pointer.integer;
    if (object->text)
        return load_text(pointer, size);
    guint index = find_cell(object, start);
    if (memory->simulation->thread->is_job && value_is_zero(CELL(object, index)->value) &&
        start + size <= CELL(object, index)->end) { /* marks only the bytes read */
        split_cell(object, start + size);
        index = split_cell(object, start);
    }
    struct cell *cell = CELL(object, index);
    struct value value = read_cell(memory, object, cell);
    if (start + size > cell->end)
        return value_make_unknown(value_get_origin(value));
    return cell->start == start && cell->end == start + size ? value : get_partial_value(value);
}

static void mark_escaped(struct memory *memory, struct value value)
{
    if (value_is_pointer(value) && !value.object->has_escaped && !value.object->text) {
        value.object->has_escaped = true;
        g_ptr_array_add(memory->escaped_objects, value.object);
    }
}

struct value memory_join_values(struct memory *memory, struct value a, struct value b)
{
    if (a.kind != VALUE_UNKNOWN && a.kind != VALUE_POINTER_RANGE && value_equals(a, b))
        return a;
    if (value_is_pointer(a) && value_is_pointer(b) && a.object == b.object)
        return (struct value){VALUE_POINTER_RANGE, .object = a.object, MIN(a.low, b.low),
                              MAX(a.high, b.high)};
    mark_escaped(memory, a);
    mark_escaped(memory, b);
    return value_make_unknown(value_get_origin(a) ? value_get_origin(a) : value_get_origin(b));
}

static struct value join_with_stored_value(struct memory *memory, struct value pointer,
                                           int64_t size, struct value value)
{
    struct value old = memory_load(memory, pointer, size);
    struct value joined = memory_join_values(memory, old, value);
    if (!value_equals(old, joined))
        memory->min_changed_serial = MIN(memory->min_changed_serial, pointer.object->serial);
    return joined;
}

struct fixpoint memory_begin_fixpoint(const struct memory *memory)
{
    return (struct fixpoint){memory->objects->len, memory->min_changed_serial};
}

bool memory_needs_iteration(struct memory *memory, struct fixpoint *fixpoint)
{
    bool needs_iteration =
        !fixpoint->has_started || memory->min_changed_serial <= fixpoint->last_serial;
    fixpoint->has_started = true;
    fixpoint->min_changed_serial = MIN(fixpoint->min_changed_serial, memory->min_changed_serial);
    memory->min_changed_serial = needs_iteration ? G_MAXUINT : fixpoint->min_changed_serial;
    return needs_iteration;
}

static void save_old_value(const struct memory *memory, const struct cell *old,
                           struct cell *new_cell)
{
    bool is_same_writer = old->writer == memory->simulation->thread;
    if (may_be_running(memory, old->writer))
        return;
    new_cell->old_value = is_same_writer ? old->old_value : old->value;
    new_cell->old_value_until_ns =
        is_same_writer ? old->old_value_until_ns : memory->simulation->thread->now_ns;
}

static void overwrite_range(struct memory *memory, struct object *object, struct cell new_cell)
{
    guint first = split_cell(object, new_cell.start);
    guint end = split_cell(object, new_cell.end);
    new_cell.writer = memory->simulation->thread->is_job ? memory->simulation->thread : nullptr;
    if (new_cell.writer && end == first + 1)
        save_old_value(memory, CELL(object, first), &new_cell);
    for (guint i = first; i < end; i++) {
        const struct cell *old = CELL(object, i);
        if (may_be_running(memory, old->reader) && old->value.kind != VALUE_UNKNOWN)
            memory->raced_object = object;
        if (may_be_running(memory, old->writer))
            new_cell.value = memory_join_values(memory, old->value, new_cell.value);
        if (new_cell.value.kind == VALUE_UNKNOWN)
            mark_escaped(memory, old->value);
    }
    *CELL(object, first) = new_cell;
    if (end > first + 1)
        g_array_remove_range(object->cells, first + 1, end - first - 1);
}

/* Makes [low, high) unknown, because `value` may have been stored anywhere in it. */
static void clobber_range(struct memory *memory, struct object *object, int64_t low, int64_t high,
                          struct value value)
{
    high = MIN(high, object->size);
    if (object->text || low >= high)
        return;
    mark_escaped(memory, value);
    for (guint i = find_cell(object, low); i < object->cells->len && CELL(object, i)->start < high;
         i++)
        if (CELL(object, i)->value.kind != VALUE_UNKNOWN)
            memory->min_changed_serial = MIN(memory->min_changed_serial, object->serial);
    overwrite_range(memory, object,
                    (struct cell){low, high, value_make_unknown(value_get_origin(value))});
}

void memory_store(struct memory *memory, struct value pointer, int64_t size, struct value value)
{
    if (is_in_bounds(pointer, size) && !pointer.object->text) {
        value = memory->uses_weak_updates ? join_with_stored_value(memory, pointer, size, value)
                                          : value;
        overwrite_range(memory, pointer.object,
                        (struct cell){pointer.integer, pointer.integer + size, value});
    } else if (value_is_pointer(pointer) && size) {
        clobber_range(memory, pointer.object, pointer.low, pointer.high, value);
    } else if (pointer.kind == VALUE_UNKNOWN) {
        mark_escaped(memory, value);
        for (guint i = 0; i < memory->escaped_objects->len; i++)
            clobber_range(memory, memory->escaped_objects->pdata[i], 0, SIZE_UNKNOWN,
                          value_make_unknown(pointer.origin));
    }
}

/* Returns the number of bytes at `offset` that one load can copy. */
static int64_t get_next_copy_size(struct value source, int64_t offset, int64_t size)
{
    if (source.object->text)
        return 1;
    guint index = find_cell(source.object, source.integer + offset);
    return MIN(CELL(source.object, index)->end - source.integer, size) - offset;
}

void memory_copy(struct memory *memory, struct value destination, struct value source, int64_t size)
{
    if (!is_in_bounds(source, size)) {
        memory_store(memory, destination, size, value_make_unknown(value_get_origin(source)));
        return;
    }
    for (int64_t offset = 0, copy_size; offset < size; offset += copy_size) {
        copy_size = get_next_copy_size(source, offset, size);
        memory_store(memory, value_add_offset(destination, value_from_integer(offset), 1),
                     copy_size,
                     memory_load(memory, value_add_offset(source, value_from_integer(offset), 1),
                                 copy_size));
    }
}

/*
 * Appends to `worklist` the functions and unvisited objects that the range of `pointer` refers to.
 */
static void add_pointees(struct memory *memory, struct value pointer, GArray *worklist)
{
    struct object *object = pointer.object;
    for (guint i = find_cell(object, pointer.low);
         i < object->cells->len && CELL(object, i)->start < pointer.high; i++) {
        struct value value = CELL(object, i)->value;
        if (value.kind == VALUE_FUNCTION ||
            (value_is_pointer(value) && value.object->last_traversal != memory->traversal_count))
            g_array_append_val(worklist, value);
        if (value_is_pointer(value))
            value.object->last_traversal = memory->traversal_count;
    }
}

void memory_escape_value(struct memory *memory, struct value value, bool is_read_only,
                         const struct node *origin, struct reachability *reachability)
{
    g_autoptr(GArray) worklist = g_array_new(false, false, sizeof value);
    g_array_append_val(worklist, value);
    memory->traversal_count++;
    for (guint i = 0; i < worklist->len; i++) {
        value = g_array_index(worklist, struct value, i);
        if (value.kind == VALUE_FUNCTION)
            reachability->function = value.function;
        if (!value_is_pointer(value))
            continue;
        reachability->has_loop |= value.object->is_loop;
        add_pointees(memory, value, worklist);
        mark_escaped(memory, value);
        if (!is_read_only)
            clobber_range(memory, value.object, value.low, value.high, value_make_unknown(origin));
    }
}

char *memory_read_string(struct memory *memory, struct value pointer)
{
    char text[MAX_STRING_BYTES];
    for (int i = 0; i < MAX_STRING_BYTES; i++) {
        struct value byte =
            memory_load(memory, value_add_offset(pointer, value_from_integer(i), 1), 1);
        if (byte.kind != VALUE_INTEGER)
            break;
        if (!(text[i] = (char)byte.integer))
            return g_strdup(text);
    }
    return nullptr;
}
