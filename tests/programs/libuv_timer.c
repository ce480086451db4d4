/* An uninstrumented libuv program. Its timer blocks through a function table. */
#include <unistd.h>
#include <uv.h>

struct sink {
    void (*save)(void);
};

static __attribute__((noinline)) void write_out(void)
{
    usleep(120000); /* blocks here */
    __asm__ __volatile__("");
}

static void on_timer(uv_timer_t *timer)
{
    ((const struct sink *)timer->data)->save();
    __asm__ __volatile__("");
}

static void on_pool(uv_work_t *work)
{
    write_out();
}

int main(void)
{
    static struct sink disk = {write_out};
    uv_timer_t timer = {.data = &disk};
    uv_work_t work;
    uv_timer_init(uv_default_loop(), &timer);
    uv_timer_start(&timer, on_timer, 100, 0); /* after the probes are attached */
    uv_queue_work(uv_default_loop(), &work, on_pool, nullptr);
    uv_run(uv_default_loop(), UV_RUN_DEFAULT);
    usleep(50000); /* the loop is over, so this is no stall */
    return 0;
}
