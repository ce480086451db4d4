/* Detects intervals of thread pool saturation, and the jobs that occupied the workers. */
#pragma once

#include "context.h"

struct saturation_detector;

struct saturation_detector *saturation_detector_new(const struct loop_context *context);
void saturation_detector_process_job(struct saturation_detector *detector, const struct job *job);
void saturation_detector_process_sample(struct saturation_detector *detector,
                                        const struct thread_sample *sample);

struct saturation_detector *saturation_detector_copy(const struct saturation_detector *detector,
                                                     const struct loop_context *context);

/* Whether saturation_detector_finish() could report an interval, now or later. */
bool saturation_detector_has_open_work(const struct saturation_detector *detector);

/* Evicts the intervals that ended by `until_ns`, without reporting them. */
void saturation_detector_evict_until(struct saturation_detector *detector, uint64_t until_ns);

/* Reports the open intervals, and frees `detector`. */
void saturation_detector_finish(struct saturation_detector *detector);
