/* The interface through which the loop model and the race search execute a program. */
#pragma once

struct simulation;
struct task;

struct order_frontend_ops {
    /* Returns the state of one run of `program`, which must depend only on `simulation`. */
    void *(*start_execution)(const void *program, struct simulation *simulation);
    /*
     * Runs the callback of `task`. If `task` is NULL, runs the program's entry point, which creates
     * a loop_model and calls loop_model_run().
     */
    void (*invoke_task)(void *execution, struct task *task);
    /* Frees `execution` and its tasks. */
    void (*finish_execution)(void *execution);
};

/* A program that a front end has loaded. */
struct order_program {
    const struct order_frontend_ops *ops;
    const void *data; /* passed to ops->start_execution() */
};
