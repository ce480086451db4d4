/* Static analysis of the side effects that each IR node may have. */
#pragma once

#include "ir.h"

/* Sets `effects` in every node, and `model` in every function without a body. */
void effects_annotate_program(struct ir_program *program);

/* Whether no ORDER_EFFECTS occur in `node` or in any enclosing node that it can jump out of. */
bool effects_are_contained(const struct node *node);

/* Returns a higher score for the more likely side of a branch. `node` may be NULL. */
int effects_estimate_branch_likelihood(const struct node *node);
