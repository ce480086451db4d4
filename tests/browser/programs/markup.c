/* A slow function with markup in its path and in its caller's line. The test renames it too. */
#include <loopscope/loop.h>
#include <time.h>

static void name_for_the_test_to_replace(ls_loop *loop, void *delay);

static void outer(ls_loop *loop, void *arg)
{
    struct timespec delay = {.tv_nsec = 150000000};
    name_for_the_test_to_replace(loop, &delay); /* </script><img src=w> */
    ls_set_immediate(loop, name_for_the_test_to_replace, NULL);
}

static void script(ls_loop *loop, void *arg)
{
    ls_set_immediate(loop, outer, NULL);
}

int main(void)
{
    return ls_main(script, NULL);
}

#line 1 "</script><img src=x onerror=alert(1)>.c"
static void name_for_the_test_to_replace(ls_loop *loop, void *delay)
{
    if (delay)
        nanosleep(delay, NULL);
}
