/* Stalls in C++: a method that spends its time in the standard library, and a lambda. */
#include <chrono>
#include <loopscope/loop.h>
#include <sched.h>
#include <thread>

static volatile int effect;

namespace shop
{
template <typename Item> struct Cart {
    __attribute__((noinline)) int total(int delay_ms) const
    {
        std::this_thread::sleep_for(std::chrono::milliseconds(delay_ms)); // totals
        return effect;
    }
};

static void on_checkout(ls_loop *, void *)
{
    effect = Cart<int>().total(70);
}
} // namespace shop

static void script(ls_loop *loop, void *)
{
    auto on_timer = [](ls_loop *, void *) {
        std::this_thread::sleep_for(std::chrono::milliseconds(40)); // in a lambda
        effect = 1;
    };
    ls_set_timeout(loop, shop::on_checkout, nullptr, 1);
    ls_set_timeout(loop, on_timer, nullptr, 1);
}

int main()
{
    sched_param priority = {1};
    sched_setscheduler(0, SCHED_FIFO, &priority);
    return ls_main(script, nullptr);
}
