/* The names and descriptions of the ordering rules, for `explain`, `order` and the replay. */
#pragma once

#include "analyzer/model/order_rules.h"

struct rule_description {
    const char *rule; /* the rule's name */
    const char *text;
};

/*
 * Describes why one call ran before another. The text is a template: $A is the call that ran first,
 * $B the other, and $P an ancestor of $B. $a and $b are their kinds, $p and $q their phases, $r and
 * $s their enqueue times, and $t is the start time of the phase of $A.
 */
struct rule_description get_rule_description(enum order_rule rule);

/* Describes why the loop ran a call next, for a reader who is new to event loops. */
struct rule_description get_dispatch_description(enum dispatch_reason reason);
