/*
 * libclang omits the empty clauses of a `for` from its children, and does not say which they are.
 * The tokens cannot either, once macros are involved. But clang can print a function with its
 * macros expanded, and there the loops appear in the order of the syntax tree.
 */
#pragma once

#include "analyzer/frontends/c/syntax.h"

/* Returns one entry for each `for` in `function`; none if the printed text and the AST disagree. */
GArray *for_clauses_scan(CXCursor function);

/* Returns one bit for each enum loop_clause that `loop` has, or 0 if `scanned_loops` lacks it. */
unsigned for_clauses_find(const GArray *scanned_loops, CXCursor loop);
