/* A loop on libloopscope, which is its own agent. */
#pragma once

#include "tracer/loops/loop_kind.h"
#include "tracer/symbolize/frame_category.h"

extern const struct loop_kind_ops libloopscope_loop_kind;
extern const struct category_rule libloopscope_category_rules[];
