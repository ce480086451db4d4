/*
 * Ticks and microtasks run after every callback, ahead of everything that waits for a phase. To
 * see the rule for each step:
 *
 *     loopscope order examples/ticks-first.c
 */
#include <loopscope/loop.h>
#include <stdio.h>

static void print_text(ls_loop *loop, void *text)
{
    puts(text);
}

static void microtask(ls_loop *loop, void *arg)
{
    puts("microtask");
    ls_next_tick(loop, print_text, "tick of the microtask");
    ls_queue_microtask(loop, print_text, "microtask of the microtask");
}

static void immediate(ls_loop *loop, void *arg)
{
    puts("immediate");
    ls_next_tick(loop, print_text, "tick of the immediate");
}

static void script(ls_loop *loop, void *arg)
{
    ls_set_immediate(loop, immediate, NULL);
    ls_set_immediate(loop, print_text, "second immediate");
    ls_queue_microtask(loop, microtask, NULL);
    ls_next_tick(loop, print_text, "tick");
    puts("script");
}

int main(void)
{
    return ls_main(script, NULL) != 0;
}
