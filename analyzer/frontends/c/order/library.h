/* Models of the functions that the translation unit does not define. */
#pragma once

#include "interpreter.h"

struct function_model {
    const char *names; /* space-separated glob patterns */
    struct value (*run)(struct interpreter *interpreter, const struct invocation *call);
    unsigned effects;
    uint64_t parameter; /* distinguishes the models that share `run` */
    bool starts_loop;   /* valid only outside a loop; other EFFECT_SCHEDULES models only inside */
};

/* Each array ends with an entry whose `names` is NULL. */
extern const struct function_model builtin_models[], clock_models[], libc_models[],
    runtime_models[];

const struct function_model *library_find_model(const struct ir_function *function);
struct value library_call_function(struct interpreter *interpreter, const struct invocation *call);

/* The model of an instant function that may write through its arguments. */
struct value library_clobber_arguments(struct interpreter *interpreter,
                                       const struct invocation *call);

/* The model of a system function of unknown duration, which can access only its arguments. */
struct value library_call_system_function(struct interpreter *interpreter,
                                          const struct invocation *call);
