#include "poll_recorder.h"

uint64_t poll_recorder_update_wake_ns(struct poll_recorder *recorder)
{
    if (recorder->is_polling)
        recorder->wake_ns =
            recorder->sleep_ns + uv_metrics_idle_time(recorder->loop) - recorder->idle_ns;
    return recorder->wake_ns;
}

void poll_recorder_record_wake(struct poll_recorder *recorder)
{
    ls__emit_wake(recorder->emitter, poll_recorder_update_wake_ns(recorder));
    recorder->is_polling = false;
}

void poll_recorder_record_sleep(struct poll_recorder *recorder)
{
    if (!recorder->loop)
        return;
    poll_recorder_flush_wake(recorder);
    ls__emit_wake(recorder->emitter, uv_hrtime());
    ls__emit_sleep(recorder->emitter);
    recorder->sleep_ns = uv_hrtime();
    recorder->idle_ns = uv_metrics_idle_time(recorder->loop);
    recorder->is_polling = true;
    recorder->running_function = nullptr;
}

void poll_recorder_exclude_shutdown(struct poll_recorder *recorder)
{
    if (!uv_loop_alive(recorder->loop))
        recorder->emitter->sched_stats_reader.background_runnable_ns +=
            uv_hrtime() - poll_recorder_update_wake_ns(recorder);
}

void poll_recorder_start(struct poll_recorder *recorder, uv_loop_t *loop, struct emitter *emitter)
{
    *recorder = (struct poll_recorder){emitter, loop, .wake_ns = uv_hrtime()};
    emitter->sched_stats_reader.has_background_threads = true;
}

void poll_recorder_stop(struct poll_recorder *recorder)
{
    if (!recorder->loop)
        return;
    poll_recorder_exclude_shutdown(recorder);
    poll_recorder_record_sleep(recorder);
    recorder->is_polling = false;
    recorder->loop = nullptr;
}
