/* The budgets of a program: a global scope, and overrides for callbacks, paths and processes. */
#pragma once

#include "analyzer/model/findings.h"

struct wait_budget {
    enum queue queue; /* QUEUE_COUNT for each that has none of its own */
    unsigned percent; /* up to MAX_PERCENTILE */
    uint64_t limit_ns;
};

struct order_budget {
    char *first;
    char *second;
    uint32_t line; /* of the config file; 0 for a flag */
};

enum scope_kind {
    SCOPE_ALL,
    SCOPE_CALLBACK,
    SCOPE_PATH,
    SCOPE_PROCESS,
    SCOPE_KIND_COUNT,
};
#define SCOPE_NAMES "check", "callback", "path", "process"

struct budget_scope {
    enum scope_kind kind;
    char *pattern;
    uint32_t line;
    uint64_t max_block_ns; /* 0 if it sets none */
    GArray *waits;         /* struct wait_budget */
    bool sets_forbidden;
    uint32_t forbidden; /* a bit for each kind of finding */
    char *exemption;    /* its reason, or NULL */
};

struct budgets {
    char *root;        /* of the repository */
    char *config_path; /* NULL if there is none */
    GPtrArray *scopes; /* the first is global; a later one overrides an earlier one */
    GArray *orders;    /* struct order_budget */
};

/* The default: no block over 50 ms. */
struct budgets *budgets_new(void);
void budgets_free(struct budgets *budgets);

typedef struct budgets budgets_t;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(budgets_t, budgets_free)

struct budget_scope *budgets_add_scope(struct budgets *budgets, enum scope_kind kind,
                                       const char *pattern, uint32_t line);
void budget_scope_set_wait(struct budget_scope *scope, struct wait_budget budget);

/* Returns the budget of `scope` for `queue` at `percent`, or NULL. */
const struct wait_budget *budget_scope_find_wait(const struct budget_scope *scope, enum queue queue,
                                                 unsigned percent);

/* Returns the scopes that match either frame, in order. Both frames may be NULL. */
GPtrArray *budgets_find_scopes(const struct budgets *budgets, const struct frame *callback,
                               const struct frame *cause_frame);

/* The scope that exempts a loop's whole process, or NULL. */
const struct budget_scope *budgets_find_loop_scope(const struct budgets *budgets,
                                                   const struct trace_loop *loop);

uint64_t budgets_get_min_block_ns(const struct budgets *budgets);
