/* Any thread that waits on an epoll instance. */
#pragma once

#include "tracer/loops/loop_kind.h"
#include "tracer/symbolize/frame_category.h"

extern const struct loop_kind_ops epoll_loop_kind;
extern const struct category_rule epoll_category_rules[];
