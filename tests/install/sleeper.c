#include <loopscope/loop.h>
#include <stdio.h>
#include <unistd.h>

static void on_timeout(ls_loop *loop, void *arg)
{
    puts("timeout");
}

static void block_loop(ls_loop *loop, void *arg)
{
    ls_set_timeout(loop, on_timeout, NULL, 1);
    usleep(200000);
}

static void run_script(ls_loop *loop, void *arg)
{
    ls_set_immediate(loop, block_loop, NULL);
}

int main(void)
{
    return ls_main(run_script, NULL) != 0;
}
