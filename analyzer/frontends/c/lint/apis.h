/* Models of library functions: which take callbacks, which block, and under which conditions. */
#pragma once

#include "analyzer/lint/rule.h"

#include <glib.h>
#include <stdint.h>

enum argument_test {
    TEST_NONE,
    IF_ZERO,
    UNLESS_ZERO,
    IF_FLAG,
    UNLESS_FLAG,
    UNLESS_NUMERIC_HOST, /* the argument is the hints of getaddrinfo() */
    UNLESS_ZERO_TIMEOUT, /* the argument is a timeval or timespec */
    IF_READS_BLOCK,      /* the argument is known to be a blocking descriptor */
    IF_WRITES_BLOCK,
    UNLESS_NONBLOCKING, /* the argument is known to be nonblocking for reads */
};

/* Argument positions are 1-based. */
struct condition {
    enum argument_test test;
    int argument_position;
    uint64_t flag;
};

enum api_effect {
    EFFECT_NONE,
    EFFECT_ALLOCATES,
    EFFECT_OPENS_FILE,
    EFFECT_OPENS_SOCKET,
    EFFECT_ACCEPTS, /* the socket is blocking, unless argument 4 has SOCK_NONBLOCK */
    EFFECT_OPENS_PIPE,
    EFFECT_OPENS_MEMORY,
    EFFECT_SETS_NONBLOCKING, /* the operand becomes nonblocking, or a loop polls it */
    EFFECT_RETURNS_OPERAND,  /* or an equivalent of it */
    EFFECT_COPIES,           /* from the operand to the first argument */
    EFFECT_SETS_DATA,        /* of the handle in the first argument */
    EFFECT_GETS_DATA,
    EFFECT_FORKS,
    EFFECT_QUEUES, /* its callback runs before the loop's next phase */
    EFFECT_EXITS,  /* stops the loop or the process */
};

/* Such a function returns the descriptor, or stores it through its operand if it has one. */
static inline bool effect_opens_descriptor(enum api_effect effect)
{
    return effect == EFFECT_OPENS_FILE || effect == EFFECT_OPENS_SOCKET ||
           effect == EFFECT_ACCEPTS || effect == EFFECT_OPENS_PIPE || effect == EFFECT_OPENS_MEMORY;
}

#define UV_DATA_FIELD "uv_handle_s.data"

#define ARG(number) (UINT64_C(1) << ((number) - 1))
#define ANY_ARGUMENT UINT64_MAX

enum {
    LAST_ARGUMENT = 64,
};

struct api {
    const char *names;             /* space-separated; a store to STRUCT.FIELD counts as a call */
    uint64_t registered_arguments; /* mask of the callbacks that a loop calls later */
    uint64_t called_arguments;     /* mask of the callbacks that it calls synchronously */
    enum lint_rule rule;
    enum api_effect effect;
    int operand_position;
    struct condition conditions[2];  /* of `rule` if that is set, otherwise of `effect` */
    const char *forbidden_registrar; /* glob: in its callbacks, `rule` applies unconditionally */
};

/* Both end with a row whose `names` is NULL. */
extern const struct api loop_apis[];
extern const struct api libc_apis[];

struct apis;

struct apis *apis_new(void);
void apis_free(struct apis *apis);

/* Returns the project's entry for the glob `name`, and creates a zeroed one if there is none. */
struct api *apis_configure(struct apis *apis, const char *name);

/* Lists the project's entries that apis_find() never returned. `apis` owns the strings. */
GPtrArray *apis_list_unused(const struct apis *apis);

enum definition_kind {
    DEFINED_NOWHERE,
    DEFINED_PUBLIC, /* overrides libc's function, but may be a vendored loop library */
    DEFINED_STATIC,
};

/* Returns the model that replaces the body of the function `name`, or NULL. */
const struct api *apis_find(const struct apis *apis, const char *name,
                            enum definition_kind definition);
