/* Tasks: the scheduled callbacks of a loop, in a table that assigns their ids. */
#pragma once

#include "list.h"
#include "runtime/emitter/emitter.h"

#include <loopscope/loop.h>

/* A request to run a callback, as the program made it. */
struct request {
    native_function function;
    const void *return_address; /* in the code that scheduled the callback */
    void *arg;
};

/* Use only in the body of a public function, whose caller is the program. */
#define REQUEST(callback, argument)                                                                \
    ((struct request){(native_function)(callback), __builtin_return_address(0), (argument)})

struct task {
    struct link link;
    struct emitter_call call; /* its `id` is generation << 32 | slot */
    void *arg;
    union {
        uint64_t start_ms; /* of a timer */
        struct watch *watch;
    };
    bool repeats;
    bool is_public; /* the program holds its id */
    bool is_referenced;
};

struct task_table {
    struct link *free_list;
    struct task **pages;
    uint32_t page_count;
};

int ls__tasks_grow(struct task_table *table);
void ls__tasks_free(struct task_table *table);

/* Returns the task whose public id is `id`, or NULL if that id has been released. */
struct task *ls__tasks_find(const struct task_table *table, ls_id id);

static inline struct task *get_task_from_link(struct link *link)
{
    return CONTAINER_OF(link, struct task, link);
}

static inline struct request task_get_request(const struct task *task)
{
    return (struct request){task->call.function, task->call.return_address, task->arg};
}

static inline struct task *tasks_allocate(struct task_table *table)
{
    if (__builtin_expect(!table->free_list, 0) && ls__tasks_grow(table) != 0)
        return nullptr;
    struct task *task = get_task_from_link(table->free_list);
    table->free_list = task->link.next;
    return task;
}

static inline void tasks_release(struct task_table *table, struct task *task)
{
    task->link.next = table->free_list;
    table->free_list = &task->link;
}

static inline ls_id task_publish(struct task *task)
{
    task->is_public = true;
    return task->call.id;
}

/* Invalidates the task's id by incrementing its generation. */
static inline void tasks_release_public(struct task_table *table, struct task *task)
{
    const ls_id one_generation = (ls_id)1 << 32;
    task->is_public = false;
    task->call.id += one_generation;
    /* A slot whose generation has wrapped is not reused, so that ids are unique. */
    if (task->call.id >= one_generation)
        tasks_release(table, task);
}
