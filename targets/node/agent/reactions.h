/* The functions that the promise hooks of loopscope-reactions.cjs call. */
#pragma once

#include "thread.h"

/* Adds them to `exports`. Their state is freed with the environment, before `thread` is. */
void reactions_export(napi_env env, napi_value exports, struct thread *thread);
