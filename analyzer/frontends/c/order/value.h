/* Abstract values, and C arithmetic on them. */
#pragma once

#include "ir.h"

enum value_kind {
    VALUE_UNKNOWN,
    VALUE_INTEGER, /* also a null pointer, and a number that was cast to a pointer */
    VALUE_REAL,
    VALUE_POINTER,       /* also a record or an array, as the address of a copy */
    VALUE_POINTER_RANGE, /* a pointer with an unknown offset in [low, high] */
    VALUE_FUNCTION,
};

struct value {
    enum value_kind kind;
    union {
        int64_t integer; /* also a pointer's offset */
        double real;
    };
    union {
        struct object *object;
        const struct ir_function *function;
        const struct node *origin; /* where it became unknown, or NULL */
    };
    int32_t low, high; /* bounds of the array or member that a pointer points into */
};

enum truth {
    TRUTH_FALSE,
    TRUTH_TRUE,
    TRUTH_UNKNOWN,
};

static inline struct value value_from_integer(int64_t integer)
{
    return (struct value){VALUE_INTEGER, .integer = integer};
}

static inline struct value value_make_unknown(const struct node *origin)
{
    return (struct value){VALUE_UNKNOWN, .origin = origin};
}

static inline const struct node *value_get_origin(struct value value)
{
    return value.kind == VALUE_UNKNOWN ? value.origin : nullptr;
}

/* Returns NULL if `value` is not a known function. */
static inline const struct ir_function *value_get_function(struct value value)
{
    return value.kind == VALUE_FUNCTION ? value.function : nullptr;
}

static inline bool value_is_pointer(struct value value)
{
    return value.kind == VALUE_POINTER || value.kind == VALUE_POINTER_RANGE;
}

static inline bool value_is_zero(struct value value)
{
    return value.kind == VALUE_INTEGER && !value.integer;
}

enum truth value_get_truth(struct value value);
bool value_equals(struct value a, struct value b);
struct value value_convert(struct value value, struct type type);
struct value value_add_offset(struct value pointer, struct value count, int64_t stride);

/* `a` and `b` have been converted to `type`; if one is a pointer, `type` is its type. */
struct value value_compute(enum operation operation, struct value a, struct value b,
                           struct type type);
