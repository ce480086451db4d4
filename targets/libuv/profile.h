/* The loop profile of libuv. */
#pragma once

#include "analyzer/model/loop_profile.h"

/* Advice that also applies to the loops that are built on libuv. */
#define LIBUV_POOL_ADVICE "limit how many slow jobs run at once, or raise UV_THREADPOOL_SIZE."
#define LIBUV_CHILD_PROCESS_ADVICE                                                                 \
    "start the child with uv_spawn(), or wait for it on the thread pool."

extern const struct loop_profile libuv_profile;
