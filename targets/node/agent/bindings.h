/* The conversions and the registration that the functions exported to JavaScript share. */
#pragma once

#include "thread.h"

enum {
    MAX_ARGUMENTS = 5,
};

struct arguments {
    struct thread *thread;
    napi_value values[MAX_ARGUMENTS];
};

struct binding {
    const char *name;
    napi_callback callback;
};

/* Copies each value by itself: a wide load of what Node has just stored would stall. */
static inline struct arguments read_arguments(napi_env env, napi_callback_info info, size_t count)
{
    napi_value values[MAX_ARGUMENTS];
    void *thread;
    napi_get_cb_info(env, info, &(size_t){count}, values, nullptr, &thread);
    struct arguments arguments = {thread};
    for (size_t i = 0; i < count; i++)
        arguments.values[i] = ((volatile napi_value *)values)[i];
    poll_recorder_flush_wake(&arguments.thread->poll_recorder);
    return arguments;
}

static inline uint32_t read_uint32(napi_env env, napi_value value)
{
    uint32_t number = 0;
    napi_get_value_uint32(env, value, &number);
    return number;
}

static inline napi_value create_uint32(napi_env env, uint32_t number)
{
    napi_value value = nullptr;
    napi_create_uint32(env, number, &value);
    return value;
}

static inline uint32_t read_slot(const struct thread *thread, napi_env env, napi_value value)
{
    uint32_t slot = read_uint32(env, value);
    return slot < thread->capacity && thread->slots[slot].function ? slot : NO_SLOT;
}

/* `bindings` ends with a NULL name. read_arguments() gives each function `thread`. */
static inline void export_bindings(napi_env env, napi_value exports, const struct binding *bindings,
                                   struct thread *thread)
{
    for (const struct binding *binding = bindings; binding->name; binding++) {
        napi_value value;
        if (napi_create_function(env, binding->name, NAPI_AUTO_LENGTH, binding->callback, thread,
                                 &value) == napi_ok)
            napi_set_named_property(env, exports, binding->name, value);
    }
}
