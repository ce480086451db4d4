/* The values and reachable blocks of one function, for one list of argument values. */
#pragma once

#include "points_to.h"

enum {
    MAX_VALUE_OBJECTS = 8,
};

enum value_state {
    VALUE_UNSET,
    VALUE_CONSTANT,
    VALUE_VARIES,
};

/* Has no padding, so that it can be hashed and compared as bytes. */
struct abstract_value {
    uint64_t bits;
    int64_t constant;
    enum value_state state;
    uint32_t object_count; /* above MAX_VALUE_OBJECTS, use the node's points-to set */
    struct abstract_object *objects[MAX_VALUE_OBJECTS];
};

struct call_context {
    const struct program *program;
    const struct function *function;
    const struct abstract_value *arguments; /* one per parameter; NULL for any caller */
    GHashTable *values;                     /* cache, by flow node */
    bool *is_reachable;                     /* by block index */
};

struct call_context call_context_create(const struct program *program,
                                        const struct function *function,
                                        const struct abstract_value *arguments);
void call_context_clear(struct call_context *context);

typedef struct call_context call_context_t;
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(call_context_t, call_context_clear)

struct abstract_value call_context_evaluate(struct call_context *context,
                                            const struct flow_node *node);
struct abstract_value call_context_evaluate_field(struct call_context *context,
                                                  const struct flow_node *base,
                                                  const struct field *field);

/* `position` is as for call_site_get_argument(). */
struct abstract_value call_context_evaluate_argument(struct call_context *context,
                                                     const struct call_site *call, int position);

/* Returns a new array of the struct abstract_object that `node` may point to in `context`. */
GPtrArray *call_context_list_objects(struct call_context *context, const struct flow_node *node);

/* Returns a new array of the struct function that `node` may point to in `context`. */
GPtrArray *call_context_list_functions(struct call_context *context, const struct flow_node *node);

/* Returns the context-insensitive value of `node`. */
struct abstract_value abstract_value_from_node(const struct flow_node *node);

static inline bool abstract_value_is_zero(struct abstract_value value)
{
    return value.state == VALUE_CONSTANT && value.constant == 0;
}
