/*
 * Recognizes the text that names a JavaScript or TypeScript function. There is no parser here: a
 * form that is not recognized gives no name.
 */
#pragma once

#include "text.h"

/* The text before the parameters of a generated function, such as "const f = async function". */
struct function_head {
    uint32_t start;
    bool has_name;
    uint32_t name_offset;
};

/* `definition` is V8's start of the function, and `name` its unqualified name. */
struct function_head find_generated_head(const struct text *text, uint32_t definition,
                                         const char *name);

/* Returns the name of the function whose head contains `offset`, or NULL. The caller frees it. */
char *read_declared_name(const struct text *text, uint32_t offset);

/*
 * Returns the name of the innermost declared function around `offset`, according to the
 * indentation, or NULL. Searches only from `first_line` on. `name_offset` receives its offset.
 */
char *find_enclosing_declaration(const struct text *text, uint32_t offset, uint32_t first_line,
                                 uint32_t *name_offset);
