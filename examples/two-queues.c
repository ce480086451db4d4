/*
 * Two callbacks in two queues wait behind one slow function.
 *
 * The timer is due after a millisecond and the file is read almost as soon, but neither callback
 * can start until the main script returns. To see how long each waited, and behind which line:
 *
 *     loopscope run -- build/examples/two-queues
 */
#include <loopscope/file.h>
#include <stdio.h>
#include <uv.h>

static void print_hello(ls_loop *loop, void *arg)
{
    puts("hello");
}

static void use_file(ls_loop *loop, int status, const char *data, size_t size, void *arg)
{
    if (status == 0)
        puts("file");
    else
        fprintf(stderr, "two-queues: cannot read its own executable: %s\n", uv_strerror(status));
}

static void last_in_line(ls_loop *loop, void *arg)
{
    puts("immediate");
}

/* Not inlined, so that the stall is attributed to its own stack frame. */
static __attribute__((noinline)) void block_for_500ms(void)
{
    uint64_t until_ns = uv_hrtime() + 500000000;
    while (uv_hrtime() < until_ns)
        continue;
}

static void script(ls_loop *loop, void *arg)
{
    ls_set_timeout(loop, print_hello, NULL, 0);
    ls_read_file(loop, "/proc/self/exe", use_file, NULL);
    block_for_500ms();
    puts("main done");
    ls_set_immediate(loop, last_in_line, NULL);
}

int main(void)
{
    return ls_main(script, NULL) != 0;
}
