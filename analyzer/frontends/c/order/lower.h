/* Lowering of libclang's AST to the IR of ir.h. */
#pragma once

#include "analyzer/frontends/c/libclang.h"
#include "ir.h"

/*
 * Lowers main() and all that it references. Free the result with ir_program_free(). Its `main` is
 * NULL if the file has none. Returns NULL if the AST is too deep for the stack.
 */
struct ir_program *ir_lower_program(const struct parsed_unit *parsed);
