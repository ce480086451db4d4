/* Why one call of a trace ran before another, and whether it always would. */
#pragma once

#include "analyzer/model/order_rules.h"
#include "history.h"

enum {
    MAX_ORDER_LINKS = 6,
};

/* One rule, applied to the two calls or to calls that they descend from. */
struct order_link {
    enum order_rule rule;
    struct history_entry first;
    struct history_entry second;
    /* For the parent rules, what the second descends from. For RULE_ROOT, the second's root. */
    struct history_entry ancestor;
};

enum order_verdict {
    ORDER_GUARANTEED,
    ORDER_RACE,     /* that of the last link */
    ORDER_UNKNOWN,  /* it depends on calls that the trace does not hold */
    ORDER_NO_RULES, /* the loop's ordering model is unknown, so there is no link */
};

/* The timing change that would reverse a race, if it were as large as `margin_ns`. */
enum order_flip {
    FLIP_FIRST_READY_LATER,
    FLIP_PHASE_SOONER,      /* the first would not have been ready for it */
    FLIP_PHASE_LATER,       /* the second would have been ready for its own */
    FLIP_SHARED_TIMER_LIST, /* the second would have run with an older timer of its duration */
    FLIP_LOOP_SLOWER,
    FLIP_COUNT,
};

struct order_explanation {
    struct order_link links[MAX_ORDER_LINKS];
    int link_count;
    enum order_verdict verdict;
    enum order_flip flip;
    uint64_t margin_ns;
};

/* `first` started first. Only their calls, queues and loops are read. `history` is the second's. */
void order_explain(struct history *history, const struct history_entry *first,
                   const struct history_entry *second, struct order_explanation *order);
