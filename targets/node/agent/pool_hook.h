/* Records the completion of each job on libuv's thread pool as a dispatch. */
#pragma once

#include "thread.h"

void pool_hook_install(struct thread *thread);
void pool_hook_remove(struct thread *thread);
