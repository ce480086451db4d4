/*
 * explain_random SEED PROGRAMS TIMINGS: runs random scheduling programs, each under many timings
 * and each time on a new loop. For every run it prints the callbacks' numbers in the order that
 * they ran, which is the order of that loop's calls in a trace.
 */
#include <loopscope/loop.h>
#include <loopscope/tcp.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    NODE_COUNT = 14,
    INTERVAL_RUN_COUNT = 2,
};

enum kind {
    TICK,
    MICROTASK,
    IMMEDIATE,
    TIMEOUT,
    INTERVAL,
    CLEARED,
    JOB,
    CLOSE
};

struct node {
    int parent;
    enum kind kind;
    unsigned delay_ms;
    unsigned work_us;
    int runs;
    ls_id id;
};

static struct node nodes[NODE_COUNT];
static unsigned timing_seed;
static unsigned block_period;

static unsigned choose_index(unsigned *seed, unsigned count)
{
    return (unsigned)rand_r(seed) / 16 % count;
}

static void generate_program(unsigned seed)
{
    static const enum kind kinds[] = {TICK,     MICROTASK, IMMEDIATE, IMMEDIATE, IMMEDIATE,
                                      TIMEOUT,  TIMEOUT,   TIMEOUT,   TIMEOUT,   TIMEOUT,
                                      INTERVAL, CLEARED,   JOB,       CLOSE,     CLOSE};
    for (unsigned i = 1; i < NODE_COUNT; i++) {
        int parent = choose_index(&seed, 4) ? (int)choose_index(&seed, i) : 0;
        nodes[i] = (struct node){nodes[parent].kind == CLEARED ? 0 : parent};
        nodes[i].kind = kinds[choose_index(&seed, sizeof kinds / sizeof *kinds)];
        nodes[i].delay_ms = 1 + choose_index(&seed, 3);
    }
}

static void maybe_block(void)
{
    if (choose_index(&timing_seed, block_period) == 0)
        usleep(choose_index(&timing_seed, 3500));
}

static void work(void *arg)
{
    const struct node *node = arg;
    if (node->work_us)
        usleep(node->work_us);
}

static void run_node(ls_loop *loop, void *arg);

static void on_connection(ls_loop *loop, ls_tcp *tcp, int status, void *arg)
{
}

static void schedule_node(ls_loop *loop, struct node *node)
{
    ls_tcp *tcp;
    node->runs = 0;
    node->work_us = choose_index(&timing_seed, 2) ? choose_index(&timing_seed, 5000) : 0;
    if (node->kind == TICK)
        ls_next_tick(loop, run_node, node);
    else if (node->kind == MICROTASK)
        ls_queue_microtask(loop, run_node, node);
    else if (node->kind == IMMEDIATE)
        ls_set_immediate(loop, run_node, node);
    else if (node->kind == INTERVAL)
        node->id = ls_set_interval(loop, run_node, node, node->delay_ms);
    else if (node->kind == JOB)
        ls_queue_work(loop, work, run_node, node);
    else if (node->kind != CLOSE)
        node->id = ls_set_timeout(loop, run_node, node, node->delay_ms);
    else if (ls_tcp_listen(loop, &tcp, "127.0.0.1", 0, on_connection, nullptr) == 0)
        ls_tcp_close(tcp, run_node, node);
}

static void run_node(ls_loop *loop, void *arg)
{
    struct node *node = arg;
    int number = (int)(node - nodes);
    printf("%d ", number + NODE_COUNT * node->runs);
    maybe_block();
    if (++node->runs == INTERVAL_RUN_COUNT) {
        ls_clear(loop, node->id);
        return;
    }
    for (int i = number + 1; i < NODE_COUNT; i++) {
        if (nodes[i].parent == number) {
            schedule_node(loop, &nodes[i]);
            maybe_block();
        }
    }
    for (int i = number + 1; i < NODE_COUNT; i++)
        if (nodes[i].parent == number && nodes[i].kind == CLEARED)
            ls_clear(loop, nodes[i].id);
}

int main(int argc, char **argv)
{
    if (argc != 4)
        return 2;
    timing_seed = strtoul(argv[1], nullptr, 10);
    for (unsigned program = 0; program < strtoul(argv[2], nullptr, 10); program++) {
        generate_program(strtoul(argv[1], nullptr, 10) * 7919 + program * 104729UL);
        for (unsigned run = 0; run < strtoul(argv[3], nullptr, 10); run++) {
            block_period = 3 << run % 4;
            nodes[0].runs = 0;
            if (ls_main(run_node, nodes) != 0)
                return 1;
            putchar('\n');
        }
    }
    return 0;
}
