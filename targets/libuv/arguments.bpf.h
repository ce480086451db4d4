/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* Reads the arguments of the probed functions: libuv's timers, requests and handles. */
#pragma once

#include "bpf/target_hooks.bpf.h"

enum {
    /* These are part of libuv's ABI. */
    TIMER_CALLBACK_OFFSET = 96,   /* uv_timer_t.timer_cb */
    TIMER_DEADLINE_OFFSET = 128,  /* uv_timer_t.timeout */
    WORK_JOB_OFFSET = 88,         /* uv_work_t.work_req */
    HANDLE_LOOP_OFFSET = 8,       /* uv_handle_t.loop */
    MAX_POOL_HANDLE_OFFSET = 256, /* uv_loop_t.wq_async, the only such handle inside the loop */
};

/* Valid only at a function's entry. */
static __always_inline __u64 get_return_address(struct pt_regs *registers)
{
#ifdef __TARGET_ARCH_arm64
    return PT_REGS_RET(registers);
#else
    return read_user_value(PT_REGS_SP(registers), 8);
#endif
}

static __always_inline void read_uprobe_arguments(struct uprobe_event *event,
                                                  struct pt_regs *registers)
{
    __u64 first_argument = PT_REGS_PARM1(registers);
    if (uprobe_submits_job(event->kind))
        event->value =
            PT_REGS_PARM2(registers) + (event->kind == UPROBE_QUEUE_WORK ? WORK_JOB_OFFSET : 0);
    else if (event->kind == UPROBE_TIMERS || event->kind == UPROBE_TIMER)
        event->value = read_user_value(first_argument + TIMER_DEADLINE_OFFSET, 8);
    else
        event->value = first_argument;
    if (event->kind == UPROBE_WAKE_LOOP &&
        first_argument - read_user_value(first_argument + HANDLE_LOOP_OFFSET, 8) <
            MAX_POOL_HANDLE_OFFSET)
        event->kind = UPROBE_END_WORK;
    if (event->kind == UPROBE_TIMER) {
        event->callback = read_user_value(first_argument + TIMER_CALLBACK_OFFSET, 8);
        event->caller = get_return_address(registers);
    }
}
