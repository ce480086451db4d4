/* Conversion of libclang cursors and types to the nodes and types of ir.h. */
#pragma once

#include "analyzer/frontends/c/syntax.h"
#include "ir.h"

CXType cursors_get_underlying_type(CXType type);
struct type cursors_convert_type(CXType type);

/* Returns the name of `cursor` as an interned string. */
const char *cursors_intern_name(CXCursor cursor);

/* Returns the bit offset of `field`, which may be in an anonymous member; negative if unknown. */
int64_t cursors_get_field_offset(CXType record, CXCursor field);

/* Turns `node` into a NODE_INTEGER or NODE_REAL if `expression` is a compile-time constant. */
bool cursors_fold_constant(CXCursor expression, struct node *node);

/* Returns a node with the type and source location of `cursor`. */
struct node *cursors_create_node(struct ir_program *program, CXCursor cursor, enum node_kind kind);

/* Decays an array or function type, which libclang reports as written for parameters. */
struct type cursors_decay_type(struct type type);
