/* Blocks for 60 ms in each of two libuv callbacks that bypass libloopscope. */
#include <loopscope/loop.h>
#include <unistd.h>
#include <uv.h>

static uv_timer_t timer;
static uv_async_t async;

static void on_async(uv_async_t *handle)
{
    usleep(60000);
    uv_close((uv_handle_t *)handle, nullptr);
}

static void wake_async(ls_loop *loop, void *arg)
{
    uv_async_send(&async);
}

static void on_timer(uv_timer_t *handle)
{
    usleep(60000);
}

static void script(ls_loop *loop, void *arg)
{
    uv_timer_init(ls_uv_loop(loop), &timer);
    uv_timer_start(&timer, on_timer, 50, 0);
    uv_async_init(ls_uv_loop(loop), &async, on_async);
    ls_set_timeout(loop, wake_async, nullptr, 300);
}

int main(void)
{
    return ls_main(script, nullptr);
}
