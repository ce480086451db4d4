/* Two handles that run before and after each poll. They keep `thread->phase`. */
#pragma once

#include "thread.h"

/* Returns false if there is no memory. */
bool phase_hooks_install(struct thread *thread);
void phase_hooks_remove(struct thread *thread);
