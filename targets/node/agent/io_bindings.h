/* The functions that the preload calls for I/O callbacks and event listeners. */
#pragma once

#include "thread.h"

void io_bindings_export(napi_env env, napi_value exports, struct thread *thread);
