/* The timers of the loop model. */
#pragma once

#include "loop_model.h"

#define NO_DEADLINE UINT64_MAX

/* Replaces a timer->call.delay_ms that is out of range by 1, as the runtime does. */
void timer_model_start_timer(struct loop_model *loop, struct task *timer);

/* Runs the timers phase. */
void timer_model_run_phase(struct loop_model *loop);
