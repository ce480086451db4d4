/* The state that the detectors of one loop share. It outlives them. */
#pragma once

#include "analyzer/model/markers.h"

struct loop_context {
    const struct trace *trace;
    const struct trace_loop *loop;
    uint32_t index;
    uint64_t threshold_ns;
    /* Records a stall. Returns the finding to which its delayed callbacks are added. */
    struct finding *(*report_stall)(const struct loop_context *context,
                                    const struct diagnosis *diagnosis, struct time_range range);
    void *data;
    struct callback **callbacks; /* by site */
};

static inline struct finding *loop_context_report_stall(const struct loop_context *context,
                                                        const struct diagnosis *diagnosis,
                                                        uint64_t start_ns, uint64_t end_ns)
{
    struct finding *finding =
        context->report_stall(context, diagnosis, (struct time_range){start_ns, end_ns});
    finding->loop = context->loop;
    return finding;
}
