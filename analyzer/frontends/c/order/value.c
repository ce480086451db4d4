#include "value.h"

#include <math.h>

enum truth value_get_truth(struct value value)
{
    if (value.kind == VALUE_UNKNOWN)
        return TRUTH_UNKNOWN;
    bool is_zero = value.kind == VALUE_REAL ? value.real == 0 : value_is_zero(value);
    return is_zero ? TRUTH_FALSE : TRUTH_TRUE;
}

bool value_equals(struct value a, struct value b)
{
    return a.kind == b.kind &&
           (a.kind == VALUE_UNKNOWN || (a.integer == b.integer && a.object == b.object));
}

static struct value make_real(double number)
{
    return (struct value){VALUE_REAL, .real = number};
}

static struct value truncate_integer(int64_t integer, struct type type)
{
    int spare_bits =
        MAX_INTEGER_BITS - (type.bit_count ?: (int)MIN(type.size * CHAR_BIT, MAX_INTEGER_BITS));
    uint64_t shifted = (uint64_t)integer << spare_bits;
    return value_from_integer(type.kind == TYPE_SIGNED ? (int64_t)shifted >> spare_bits
                                                       : (int64_t)(shifted >> spare_bits));
}

static struct value convert_to_integer(struct value value, struct type type)
{
    if (value.kind == VALUE_INTEGER)
        return truncate_integer(value.integer, type);
    if (value.kind == VALUE_REAL)
        return fabs(value.real) < 0x1p63 ? truncate_integer((int64_t)value.real, type)
                                         : value_make_unknown(nullptr);
    return type.size == sizeof(void *) ? value : value_make_unknown(nullptr);
}

static struct value convert_to_real(struct value value, struct type type)
{
    if (value.kind != VALUE_INTEGER && value.kind != VALUE_REAL)
        return value_make_unknown(nullptr);
    double number = value.kind == VALUE_REAL ? value.real : (double)value.integer;
    return make_real(type.size == sizeof(float) ? (float)number : number);
}

struct value value_convert(struct value value, struct type type)
{
    if (value.kind == VALUE_UNKNOWN)
        return value;
    switch (type.kind) {
    case TYPE_BOOL:
        return value_from_integer(value_get_truth(value) == TRUTH_TRUE);
    case TYPE_SIGNED:
    case TYPE_UNSIGNED:
        return convert_to_integer(value, type);
    case TYPE_REAL:
        return convert_to_real(value, type);
    case TYPE_OTHER:
        return value_make_unknown(nullptr);
    default:
        return value;
    }
}

struct value value_add_offset(struct value pointer, struct value count, int64_t stride)
{
    bool is_known = count.kind == VALUE_INTEGER && stride != SIZE_UNKNOWN;
    if (!value_is_pointer(pointer) && !(pointer.kind == VALUE_INTEGER && is_known))
        return value_make_unknown(value_get_origin(pointer));
    if (pointer.kind == VALUE_POINTER_RANGE || !is_known)
        return (struct value){VALUE_POINTER_RANGE, .object = pointer.object, pointer.low,
                              pointer.high};
    pointer.integer = (int64_t)((uint64_t)pointer.integer + (uint64_t)count.integer * stride);
    if (pointer.integer < pointer.low || pointer.integer > pointer.high) {
        pointer.low = 0; /* outside its member: widen to the whole object */
        pointer.high = SIZE_UNKNOWN;
    }
    return pointer;
}

enum {
    IF_LESS = 1,
    IF_EQUAL = 2,
    IF_GREATER = 4,
};

/* For each comparison, the relations between its operands for which it is true. */
static const uint8_t comparisons[OPERATION_COUNT] = {
    [OPERATION_LESS] = IF_LESS,       [OPERATION_LESS_EQUAL] = IF_LESS | IF_EQUAL,
    [OPERATION_GREATER] = IF_GREATER, [OPERATION_GREATER_EQUAL] = IF_GREATER | IF_EQUAL,
    [OPERATION_EQUAL] = IF_EQUAL,     [OPERATION_NOT_EQUAL] = IF_LESS | IF_GREATER,
};

static struct value evaluate_comparison(enum operation operation, unsigned relation)
{
    return value_from_integer((comparisons[operation] & relation) != 0);
}

#define RELATION(a, b) ((a) < (b) ? IF_LESS : (a) > (b) ? IF_GREATER : IF_EQUAL)

static struct value divide_integers(enum operation operation, int64_t a, int64_t b, bool is_signed)
{
    if (b == 0 || (is_signed && b == -1 && a == INT64_MIN))
        return value_make_unknown(nullptr);
    uint64_t quotient = is_signed ? (uint64_t)(a / b) : (uint64_t)a / (uint64_t)b;
    return value_from_integer(
        (int64_t)(operation == OPERATION_DIVIDE ? quotient : a - quotient * b));
}

static struct value compute_on_integers(enum operation operation, uint64_t a, uint64_t b,
                                        bool is_signed)
{
    if (comparisons[operation])
        return evaluate_comparison(operation,
                                   is_signed ? RELATION((int64_t)a, (int64_t)b) : RELATION(a, b));
    if (operation == OPERATION_DIVIDE || operation == OPERATION_REMAINDER)
        return divide_integers(operation, (int64_t)a, (int64_t)b, is_signed);
    uint64_t results[] = {
        [OPERATION_ADD] = a + b,
        [OPERATION_SUBTRACT] = a - b,
        [OPERATION_MULTIPLY] = a * b,
        [OPERATION_SHIFT_LEFT] = a << b % MAX_INTEGER_BITS,
        [OPERATION_SHIFT_RIGHT] =
            is_signed ? (uint64_t)((int64_t)a >> b % MAX_INTEGER_BITS) : a >> b % MAX_INTEGER_BITS,
        [OPERATION_BIT_AND] = a & b,
        [OPERATION_BIT_OR] = a | b,
        [OPERATION_BIT_XOR] = a ^ b,
    };
    return value_from_integer((int64_t)results[operation]);
}

/* Returns NAN if the result is undefined. */
static double apply_real_operation(enum operation operation, double a, double b)
{
    switch (operation) {
    case OPERATION_ADD:
        return a + b;
    case OPERATION_SUBTRACT:
        return a - b;
    case OPERATION_MULTIPLY:
        return a * b;
    case OPERATION_DIVIDE:
        return b == 0 ? NAN : a / b;
    default:
        return NAN;
    }
}

static struct value compute_on_reals(enum operation operation, double a, double b)
{
    if (comparisons[operation])
        return evaluate_comparison(operation, RELATION(a, b));
    double result = apply_real_operation(operation, a, b);
    return isnan(result) ? value_make_unknown(nullptr) : make_real(result);
}

static struct value compute_on_pointers(enum operation operation, struct value a, struct value b,
                                        int64_t stride)
{
    bool shares_object = a.object == b.object;
    bool has_unknown_offset = a.kind == VALUE_POINTER_RANGE || b.kind == VALUE_POINTER_RANGE;
    if ((operation == OPERATION_EQUAL || operation == OPERATION_NOT_EQUAL) && !shares_object)
        return evaluate_comparison(operation, IF_GREATER);
    if (!shares_object || has_unknown_offset)
        return value_make_unknown(nullptr);
    if (operation == OPERATION_SUBTRACT)
        return divide_integers(OPERATION_DIVIDE, (int64_t)((uint64_t)a.integer - b.integer), stride,
                               true);
    return comparisons[operation] ? evaluate_comparison(operation, RELATION(a.integer, b.integer))
                                  : value_make_unknown(nullptr);
}

struct value value_compute(enum operation operation, struct value a, struct value b,
                           struct type type)
{
    if (a.kind == VALUE_UNKNOWN || b.kind == VALUE_UNKNOWN)
        return value_make_unknown(value_get_origin(a) ? value_get_origin(a) : value_get_origin(b));
    if (a.kind == VALUE_REAL && b.kind == VALUE_REAL)
        return compute_on_reals(operation, a.real, b.real);
    if (a.kind == VALUE_INTEGER && b.kind == VALUE_INTEGER)
        return compute_on_integers(operation, a.integer, b.integer, type.kind == TYPE_SIGNED);
    return compute_on_pointers(operation, a, b, type.stride);
}
