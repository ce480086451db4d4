/*
 * An immediate that is scheduled first and runs last. Both timers come due while the main script
 * is busy, and the loop visits its timers before its immediates. To have that explained:
 *
 *     loopscope record -o order.trace -- build/examples/immediate-last
 *     loopscope explain order.trace after_one_second immediate
 */
#include <loopscope/loop.h>
#include <stdio.h>
#include <uv.h>

static void immediate(ls_loop *loop, void *arg)
{
    puts("immediate");
}

static void after_one_second(ls_loop *loop, void *arg)
{
    puts("1 s");
}

static void after_zero(ls_loop *loop, void *arg)
{
    puts("0 s");
}

/* Not inlined, so that the stall is attributed to its own stack frame. */
static __attribute__((noinline)) void busy(void)
{
    uint64_t until_ns = uv_hrtime() + 1500000000;
    while (uv_hrtime() < until_ns)
        continue;
}

static void script(ls_loop *loop, void *arg)
{
    ls_set_immediate(loop, immediate, NULL);
    ls_set_timeout(loop, after_one_second, NULL, 1000);
    ls_set_timeout(loop, after_zero, NULL, 0);
    busy();
}

int main(void)
{
    return ls_main(script, NULL) != 0;
}
