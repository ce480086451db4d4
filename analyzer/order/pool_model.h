/* The thread pool of the loop model. */
#pragma once

#include "loop_model.h"

/* Waits for the jobs whose callbacks have not run, as the runtime does when its loop exits. */
void pool_model_join_jobs(struct loop_model *loop);
