/* Queries on libclang's cursors and types. */
#pragma once

#include "libclang.h"

/* Returns a new array of the child cursors. */
GArray *syntax_get_children(CXCursor cursor);
#define CHILD(children, index) g_array_index(children, CXCursor, index)

/* Returns the expression inside any parentheses and casts. */
CXCursor syntax_strip_casts(CXCursor cursor);

/* Both return the null cursor if there is no such child. */
CXCursor syntax_get_first_child(CXCursor cursor);
CXCursor syntax_get_last_expression(CXCursor cursor);

/* Returns the spelling of `cursor`, for g_free(). */
char *syntax_get_name(CXCursor cursor);

/* Whether clang can evaluate the expression to an integer, or to a floating-point number. */
bool syntax_evaluate_integer(CXCursor cursor, int64_t *constant);
bool syntax_evaluate_real(CXCursor cursor, double *real);

/*
 * Whether the expression names an integer or a null pointer that cannot change: an enumerator, a
 * const or constexpr variable, or a member of one.
 */
bool syntax_evaluate_named_constant(CXCursor cursor, int64_t *constant);

/* With macros expanded, for g_free(). `is_terse` omits the body and the initializer. */
char *syntax_print_declaration(CXCursor declaration, bool is_terse);

bool syntax_is_constexpr(CXCursor declaration);

bool syntax_is_in_system_header(CXCursor cursor);

/* Whether an item of an initializer begins with .field = or [index] =. */
bool syntax_is_designated(CXCursor item);

CXType syntax_get_type(CXCursor cursor);
bool type_is_array(CXType type);
bool type_is_function(CXType type); /* or a pointer to one */

/* Removes all array dimensions. Returns `type` itself if it is not an array. */
CXType type_get_element_type(CXType type);

/* Returns a new array of the fields of a struct or union, without unnamed bit-fields. */
GArray *type_get_fields(CXType type);

/* Returns a hash table whose keys are heap-allocated cursors, which it owns. */
GHashTable *syntax_create_cursor_table(void);
