/* Diagnoses the part of a stall that the program's code caused. */
#pragma once

#include "analyzer/model/loop_profile.h"
#include "diagnose.h"

/* The arguments of one diagnosis. */
struct diagnosis_context {
    const struct trace *trace;
    const struct loop_profile *loop_profile;
    const struct busy_interval *interval;
    GArray *line_times; /* struct line_time */
};

/* Sets the kind, cause frame, phase and callback of `diagnosis`, whose `breakdown` is set. */
void diagnose_code(const struct diagnosis_context *context, struct diagnosis *diagnosis);
