/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/* The registry of loop threads. System-wide hooks call find_thread() first. */
#pragma once

#include "bpf/tasks.bpf.h"

enum {
    MAX_LOOP_THREADS = 16384,
    FILTER_SIZE = 16384,
    SLEEP_BUFFER_COUNT = 64,
    MAX_SLEEP_BUFFER_ATTEMPTS = 8,
};

/* A counting filter, indexed by tid modulo FILTER_SIZE: it rejects other threads in one load. */
__u32 thread_filter[FILTER_SIZE];

struct {
    __uint(type, BPF_MAP_TYPE_HASH);
    __uint(max_entries, MAX_LOOP_THREADS);
    __uint(map_flags, BPF_F_NO_PREALLOC);
    __type(key, __u32); /* the tid in the initial PID namespace */
    __type(value, struct loop_thread);
} threads SEC(".maps");

struct {
    __uint(type, BPF_MAP_TYPE_HASH);
    __uint(max_entries, MAX_LOOP_THREADS);
    __uint(map_flags, BPF_F_NO_PREALLOC);
    __type(key, __u64); /* the address of a struct eventpoll */
    __type(value, struct message);
} epoll_instances SEC(".maps");

/* Each buffer holds a sleeping thread's stack until the duration of the sleep is known. */
__u64 sleep_buffer_in_use[SLEEP_BUFFER_COUNT];
struct {
    __uint(type, BPF_MAP_TYPE_ARRAY);
    __uint(max_entries, SLEEP_BUFFER_COUNT);
    __uint(key_size, sizeof(__u32));
    __uint(value_size, sizeof(struct sleep_message));
} sleep_buffers SEC(".maps");

static __always_inline struct loop_thread *find_thread(__u32 kernel_tid)
{
    return thread_filter[kernel_tid % FILTER_SIZE] ? bpf_map_lookup_elem(&threads, &kernel_tid)
                                                   : nullptr;
}

static struct sleep_message *get_sleep_buffer(const struct loop_thread *thread)
{
    __u32 index = thread->sleep_buffer_id - 1;
    return bpf_map_lookup_elem(&sleep_buffers, &index);
}

static void acquire_sleep_buffer(struct loop_thread *thread)
{
    for (__u32 i = 0; i < MAX_SLEEP_BUFFER_ATTEMPTS && !thread->sleep_buffer_id; i++) {
        __u32 index = (thread->off_cpu.message.tid + i) % SLEEP_BUFFER_COUNT;
        if (__sync_val_compare_and_swap(&sleep_buffer_in_use[index], 0, 1) == 0)
            thread->sleep_buffer_id = index + 1;
    }
}

static void release_sleep_buffer(struct loop_thread *thread)
{
    if (thread->sleep_buffer_id)
        sleep_buffer_in_use[(thread->sleep_buffer_id - 1) % SLEEP_BUFFER_COUNT] = 0;
    thread->sleep_buffer_id = 0;
}

static void unregister_thread(__u32 kernel_tid)
{
    struct loop_thread *thread = find_thread(kernel_tid);
    if (!thread)
        return;
    release_sleep_buffer(thread);
    bpf_map_delete_elem(&epoll_instances, &thread->epoll_address);
    bpf_map_delete_elem(&threads, &kernel_tid);
    __sync_fetch_and_add(&thread_filter[kernel_tid % FILTER_SIZE], -1);
}

static __u64 get_epoll_address(const struct task_struct *task, __u32 fd)
{
    struct file *file = find_file(task, fd);
    return (__u64)BPF_CORE_READ(file, private_data);
}

static void set_epoll_instance(struct loop_thread *thread, const struct task_struct *task, int fd)
{
    bpf_map_delete_elem(&epoll_instances, &thread->epoll_address);
    thread->off_cpu.message.poll_fd = thread->registration.poll_fd = fd;
    thread->epoll_address = get_epoll_address(task, fd);
    if (thread->epoll_address)
        bpf_map_update_elem(&epoll_instances, &thread->epoll_address, &thread->off_cpu.message,
                            BPF_ANY);
}

static struct loop_thread *register_thread(struct task_struct *task,
                                           const struct loop_registration *registration)
{
    __u32 kernel_tid = task->pid;
    struct loop_thread *registered = find_thread(kernel_tid);
    if (registered &&
        registered->registration.poll_count_address == registration->poll_count_address &&
        registered->registration.poll_fd == registration->poll_fd)
        return registered;
    unregister_thread(kernel_tid);
    struct loop_thread thread = {
        .off_cpu.message = {MESSAGE_OFF_CPU, get_namespace_tid(task->group_leader),
                            get_namespace_tid(task)},
        .registration = *registration,
        .poll_stack_pointer = registration->is_provisional ? 0 : -1,
        .busy_since_ns = bpf_ktime_get_ns(),
        .code_pages = task->mm->exec_vm,
    };
    if (bpf_map_update_elem(&threads, &kernel_tid, &thread, BPF_NOEXIST) != 0) {
        count_drop();
        return nullptr;
    }
    __sync_fetch_and_add(&thread_filter[kernel_tid % FILTER_SIZE], 1);
    registered = bpf_map_lookup_elem(&threads, &kernel_tid);
    if (registered)
        set_epoll_instance(registered, task, registration->poll_fd);
    return registered;
}
