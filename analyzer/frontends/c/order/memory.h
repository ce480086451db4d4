/*
 * The program's memory: objects, each partitioned into cells that hold one value.
 *
 * While uses_weak_updates is set, the interpreted code may or may not execute in a real run. A
 * store then writes the join of the old value and the new one.
 */
#pragma once

#include "analyzer/order/simulation.h"
#include "value.h"

struct object {
    const struct node *origin;
    const char *text; /* of a string literal */
    GArray *cells;    /* allocated on first access */
    struct value initial_value;
    int64_t size;
    guint serial;         /* allocation order from 1, or 0 if it predates all */
    guint last_traversal; /* the last traversal that visited it */
    bool has_escaped;     /* an unknown pointer may point to it */
    bool is_loop;         /* represents the ls_loop or a member of it */
};

struct memory {
    GPtrArray *objects;
    GPtrArray *escaped_objects;
    const struct simulation *simulation; /* for the current thread */
    bool uses_weak_updates;
    guint min_changed_serial; /* lowest serial of an object changed by a weak update */
    guint traversal_count;
    const struct object *raced_object; /* written while a job that reads it may be running */
};

/* What is reachable from the values passed to external code. */
struct reachability {
    bool has_loop;
    const struct ir_function *function;
};

void memory_init(struct memory *memory, const struct simulation *simulation);
void memory_clear(struct memory *memory);

/* Returns a pointer to a new object. `initial_value` is zero or unknown, and fills every byte. */
struct value memory_allocate(struct memory *memory, const struct node *origin, int64_t size,
                             struct value initial_value);

struct value memory_load(struct memory *memory, struct value pointer, int64_t size);
void memory_store(struct memory *memory, struct value pointer, int64_t size, struct value value);
void memory_copy(struct memory *memory, struct value destination, struct value source,
                 int64_t size);

/* Code with weak updates is repeated until it changes no object that was allocated before it. */
struct fixpoint {
    guint last_serial;
    guint min_changed_serial;
    bool has_started;
};

struct fixpoint memory_begin_fixpoint(const struct memory *memory);
bool memory_needs_iteration(struct memory *memory, struct fixpoint *fixpoint);

/* Returns the most precise value that covers both `a` and `b`. */
struct value memory_join_values(struct memory *memory, struct value a, struct value b);

/* Passes `value` to external code, which may write all that it reaches unless `is_read_only`. */
void memory_escape_value(struct memory *memory, struct value value, bool is_read_only,
                         const struct node *origin, struct reachability *reachability);

/* Returns the string at `pointer`, for g_free(), or NULL if any byte of it is unknown. */
char *memory_read_string(struct memory *memory, struct value pointer);
