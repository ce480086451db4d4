/* A loop that uv_run() drives, in a program without an agent. */
#pragma once

#include "tracer/loops/loop_kind.h"
#include "tracer/symbolize/frame_category.h"

extern const struct loop_kind_ops libuv_loop_kind;
extern const struct category_rule libuv_category_rules[];
