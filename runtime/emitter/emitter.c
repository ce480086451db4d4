/*
 * A traced call costs two reads of the cycle counter and two stores. All other code here is off
 * that path: a record identifies its callback by an index into a per-batch site cache, and stores
 * its time as ticks since a read of the monotonic clock that is at most 2 ms old.
 */
#include "emitter.h"

#include "attach_handshake.h"
#include "clock.h"

#include <link.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

/* All probes share one semaphore, so an untraced loop makes one test per event. */
#define loopscope_batch_semaphore ls__semaphore
#define loopscope_enqueue_semaphore ls__semaphore
#define loopscope_dequeue_semaphore ls__semaphore
#define loopscope_complete_semaphore ls__semaphore
#define loopscope_phase_semaphore ls__semaphore
#define _SDT_HAS_SEMAPHORES 1
#define STAP_SDT_ARG_CONSTRAINT r /* libbpf rejects indexed and %rip-relative arguments */
#include <sys/sdt.h>

#define HOT static inline __attribute__((always_inline))
#define COLD static __attribute__((noinline, cold))

enum {
    /* A site, a due time, a descriptor, a sync and the record itself */
    MAX_EVENT_WORDS = 9 + SCHED_STATS_WORDS,
    MAX_SYNC_TICKS = 1000,
    MAX_SYNC_ATTEMPTS = 4,
};

volatile unsigned short ls__semaphore __attribute__((section(".probes"), used));

static const char *const phase_names[] = {PHASE_NAMES};
static const char *const queue_names[] = {QUEUE_NAMES};

/* True in a forked child while it holds its own increment of ls__semaphore. */
static bool holds_semaphore;

/* This thread's emitter if its socket transport is enabled; otherwise NULL. */
static thread_local struct emitter *current_emitter;

HOT uint64_t read_ticks(const struct emitter *emitter)
{
#ifdef __x86_64__
    if (__builtin_expect(emitter->uses_cycle_counter, 1))
        return __builtin_ia32_rdtsc();
#endif
    return ls__get_time_ns();
}

HOT void append_word(struct emitter *emitter, uint64_t word)
{
    emitter->batch->words[emitter->used_words++] = word;
}

HOT void publish_records(struct emitter *emitter)
{
    __atomic_store_n(&emitter->batch->header.used_words, emitter->used_words, __ATOMIC_RELEASE);
}

static void append_sync_with_sched_stats(struct emitter *emitter)
{
    struct sched_stats stats;
    append_word(emitter, WORD_SYNC | 1ULL << WORD_SLOT_SHIFT);
    append_word(emitter, ls__sched_stats_read(&emitter->sched_stats_reader, &stats));
    stats.transport_ns = emitter->transport.blocked_ns;
    memcpy(&emitter->batch->words[emitter->used_words], &stats, sizeof stats);
    emitter->used_words += SCHED_STATS_WORDS;
}

/* After an interrupt between the two clocks, a call would seem to start before the last poll. */
static void append_sync(struct emitter *emitter)
{
    uint64_t time_ns;
    uint64_t earlier_ticks;
    int attempt_count = 0;
    do {
        earlier_ticks = read_ticks(emitter);
        time_ns = ls__get_time_ns();
        emitter->synced_ticks = read_ticks(emitter);
    } while (emitter->synced_ticks - earlier_ticks > MAX_SYNC_TICKS &&
             ++attempt_count < MAX_SYNC_ATTEMPTS);
    append_word(emitter, WORD_SYNC);
    append_word(emitter, time_ns);
}

COLD void sync_clock(struct emitter *emitter)
{
    if (emitter->transport.is_enabled) {
        append_sync_with_sched_stats(emitter);
        emitter->synced_ticks = read_ticks(emitter);
    } else {
        append_sync(emitter);
    }
    emitter->last_end_ticks = 0;
}

HOT uint64_t encode_ticks(struct emitter *emitter)
{
    uint64_t ticks = read_ticks(emitter) - emitter->synced_ticks;
    if (__builtin_expect(ticks < WORD_TICKS_LIMIT, 1))
        return ticks << WORD_TICKS_SHIFT;
    sync_clock(emitter);
    return 0;
}

static int read_library_load_count(struct dl_phdr_info *info, size_t size, void *count)
{
    *(unsigned long long *)count = info->dlpi_adds;
    return 1;
}

/* Notifies the tracer at the start and after each dlopen(), so that it can symbolize a library. */
static void report_new_libraries(struct emitter *emitter)
{
    unsigned long long load_count = 0;
    dl_iterate_phdr(read_library_load_count, &load_count);
    if (load_count + 1 == emitter->library_generation)
        return;
    if (!emitter->transport.is_enabled)
        ls__wait_for_attach(&emitter->batch->header.registration);
    else if (emitter->library_generation) /* if 0, the batch was just registered */
        ls__socket_transport_report_libraries(&emitter->transport);
    emitter->library_generation = load_count + 1;
}

static void append_interpreted_site(struct emitter *emitter,
                                    const struct interpreted_function *function, unsigned queue,
                                    uint64_t index)
{
    append_word(emitter, WORD_INTERPRETED_SITE | index << WORD_SITE_SHIFT |
                             queue << WORD_PHASE_SHIFT |
                             (uint64_t)function->size << WORD_TICKS_SHIFT |
                             (uint64_t)function->line << WORD_SLOT_SHIFT);
    memcpy(&emitter->batch->words[emitter->used_words], function->text, function->size);
    emitter->used_words += (function->size + sizeof(uint64_t) - 1) / sizeof(uint64_t);
}

static void append_site_details(struct emitter *emitter,
                                const struct interpreted_function *function, uint64_t source)
{
    append_word(emitter, WORD_EXTENSION | (SITE_DETAILS_WORDS - 1) << WORD_TICKS_SHIFT |
                             (uint64_t)EXTENSION_SITE_DETAILS << WORD_SLOT_SHIFT);
    append_word(emitter, source << 32 | function->column);
    memcpy(&emitter->batch->words[emitter->used_words], &function->script_location,
           sizeof function->script_location);
    emitter->used_words += sizeof function->script_location / sizeof(uint64_t);
}

COLD void define_site(struct emitter *emitter, const struct emitter_call *call, uint64_t index)
{
    emitter->last_end_ticks = 0; /* this function may block on the tracer */
    uint64_t source =
        call->queue == QUEUE_IO || emitter->is_interpreted ? call->source : SOURCE_OTHER;
    if (emitter->is_interpreted) {
        append_interpreted_site(emitter, call->interpreted_function, call->queue, index);
        append_site_details(emitter, call->interpreted_function, source);
        return;
    }
    report_new_libraries(emitter);
    append_word(emitter, WORD_SITE | index << WORD_SITE_SHIFT | call->queue << WORD_PHASE_SHIFT |
                             source << WORD_SLOT_SHIFT);
    append_word(emitter, (uintptr_t)call->function);
    append_word(emitter, (uintptr_t)call->return_address);
}

HOT uint64_t encode_site(struct emitter *emitter, const struct emitter_call *call)
{
    struct emitter_site site = {call->function, (uintptr_t)call->return_address << 3 | call->queue};
    uint64_t index =
        ((uintptr_t)site.function + site.return_address_and_queue) * 0x9e3779b97f4a7c15ULL >> 56;
    struct emitter_site *cached = &emitter->sites[index];
    if (__builtin_expect(cached->function != site.function ||
                             cached->return_address_and_queue != site.return_address_and_queue,
                         0)) {
        *cached = site;
        define_site(emitter, call, index);
    }
    return index << WORD_SITE_SHIFT;
}

HOT uint64_t encode_slot(const struct emitter_call *call)
{
    return (uint64_t)(uint32_t)call->id << WORD_SLOT_SHIFT;
}

static void stop_in_process_capture(void)
{
    ls__semaphore--;
}

static void submit_batch(struct emitter *emitter)
{
    __asm__ __volatile__("" ::: "memory"); /* the probe reads all that was stored */
    register struct batch *batch __asm__(BATCH_REGISTER) = emitter->batch;
    STAP_PROBE1(loopscope, batch, batch);
    __asm__ __volatile__("" ::: "memory");
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    if (emitter->transport.is_enabled &&
        !ls__socket_transport_send_batch(&emitter->transport, emitter->batch))
        pthread_once(&once, stop_in_process_capture);
}

static void reset_batch(struct emitter *emitter)
{
    memset(emitter->sites, 0, sizeof emitter->sites);
    emitter->used_words = 0;
}

/* The order of the stores lets a reader detect a torn header: the word count is 0 meanwhile. */
static void end_batch(struct emitter *emitter)
{
    struct batch_header *header = &emitter->batch->header;
    submit_batch(emitter);
    __atomic_store_n(&header->used_words, 0, __ATOMIC_RELEASE);
    __atomic_store_n(&header->first_event, emitter->event_count, __ATOMIC_RELEASE);
    __atomic_store_n(&header->sequence, header->sequence + 1, __ATOMIC_RELEASE);
    __atomic_thread_fence(__ATOMIC_RELEASE);
    reset_batch(emitter);
}

static void rotate_batch(struct emitter *emitter)
{
    end_batch(emitter);
    sync_clock(emitter);
}

COLD bool acquire_empty_batch(struct emitter *emitter)
{
    if (emitter->batch)
        rotate_batch(emitter);
    else
        ls__emitter_open(emitter);
    return emitter->batch != nullptr;
}

/* Returns whether the batch has capacity for an event. Counts the event in both cases. */
HOT bool begin_event(struct emitter *emitter, enum word_kind kind)
{
    bool has_capacity = __builtin_expect(emitter->used_words <= BATCH_WORDS - MAX_EVENT_WORDS, 1) ||
                        acquire_empty_batch(emitter);
    emitter->event_count += word_get_event_count(kind);
    return has_capacity;
}

HOT void append_due(struct emitter *emitter, const struct emitter_call *call, uint64_t time_ns)
{
    uint64_t delay_ms = call->queue == QUEUE_TIMERS ? call->delay_ms : 0;
    append_word(emitter, WORD_DUE | encode_slot(call) | delay_ms << WORD_PHASE_SHIFT);
    append_word(emitter, time_ns);
}

/* Writes a one-word event that consists of `kind`, `fields` and the current ticks. */
HOT void log_timed_event(struct emitter *emitter, enum word_kind kind, uint64_t fields)
{
    if (!begin_event(emitter, kind))
        return;
    append_word(emitter, kind | fields | encode_ticks(emitter));
    publish_records(emitter);
}

/* Writes the records that precede a call's record. Returns that record without its ticks. */
HOT uint64_t begin_call_record(struct emitter *emitter, enum word_kind kind,
                               const struct emitter_call *call, enum phase phase, uint64_t ready_ns)
{
    if (ready_ns)
        append_due(emitter, call, ready_ns);
    if (kind != WORD_NEXT && call->queue == QUEUE_IO && source_has_descriptor(call->source))
        append_word(emitter, WORD_DESCRIPTOR | (uint64_t)call->fd << WORD_SLOT_SHIFT);
    return kind | phase << WORD_PHASE_SHIFT | encode_slot(call) | encode_site(emitter, call);
}

HOT void log_call_event(struct emitter *emitter, enum word_kind kind,
                        const struct emitter_call *call, enum phase phase, uint64_t ready_ns)
{
    if (!begin_event(emitter, kind))
        return;
    uint64_t word = begin_call_record(emitter, kind, call, phase, ready_ns);
    append_word(emitter, word | encode_ticks(emitter));
    publish_records(emitter);
}

HOT void append_work(struct emitter *emitter, enum word_kind kind, const struct emitter_call *call,
                     native_function work)
{
    struct emitter_call work_call = {.function = work,
                                     .return_address = call->return_address,
                                     .source = SOURCE_WORK,
                                     .queue = QUEUE_IO};
    append_word(emitter, kind | encode_slot(call) | encode_site(emitter, &work_call));
}

HOT void fire_enqueue(const struct emitter_call *call, uint64_t ready_ns)
{
    STAP_PROBE4(loopscope, enqueue, call->id, queue_names[call->queue], call->function, ready_ns);
}

HOT void fire_dequeue(struct emitter *emitter, const struct emitter_call *call)
{
    STAP_PROBE3(loopscope, dequeue, call->id, queue_names[call->queue], call->function);
    emitter->running_id = call->id;
}

HOT void fire_complete(const struct emitter *emitter)
{
    STAP_PROBE1(loopscope, complete, emitter->running_id);
}

static void fire_phase(struct emitter *emitter, enum phase phase)
{
    STAP_PROBE2(loopscope, phase, (int64_t)phase, phase_names[phase]);
    emitter->phase = phase;
}

/* Without eBPF, this is the only record of how long a callback had run when it called exit(). */
static void record_exit(void)
{
    struct emitter *emitter = current_emitter;
    if (emitter && begin_event(emitter, WORD_SYNC)) {
        sync_clock(emitter);
        publish_records(emitter);
    }
}

/* No uprobe is attached, so the kernel does not increment the semaphore. */
static void start_in_process_capture(void)
{
    ls__semaphore++;
    atexit(record_exit);
}

void ls__emitter_open(struct emitter *emitter)
{
    if (holds_semaphore) {
        holds_semaphore = false;
        ls__semaphore--;
    }
    emitter->phase = PHASE_COUNT;
    emitter->used_words = BATCH_WORDS;
    emitter->batch = ls__batch_file_open(&emitter->settings, &emitter->transport);
    if (!emitter->batch)
        return;
    if (emitter->transport.is_enabled) {
        static pthread_once_t once = PTHREAD_ONCE_INIT;
        pthread_once(&once, start_in_process_capture);
        current_emitter = emitter;
    }
    emitter->uses_cycle_counter = emitter->batch->header.clock == BATCH_CLOCK_CYCLES;
    emitter->event_count = emitter->library_generation = 0;
    report_new_libraries(emitter);
    reset_batch(emitter);
    sync_clock(emitter);
}

void ls__emitter_close(struct emitter *emitter)
{
    if (!emitter->batch)
        return;
    current_emitter = nullptr;
    /* Written even when untraced: a tracer that is attaching may have the batch open already. */
    log_timed_event(emitter, WORD_CLOSE, 0);
    /*
     * If eBPF detects the polls, it would report an unregistered thread that polls again during its
     * shutdown as a new loop. The tracer has the file open, and reads the rest when the thread
     * exits.
     */
    if (emitter->settings.counts_polls || emitter->transport.is_enabled) {
        emitter->batch->header.is_last = true;
        submit_batch(emitter);
    }
    ls__batch_file_close(emitter->batch, &emitter->settings);
}

/*
 * Most children call exec at once, so a child opens its batch only when it runs a callback. The
 * incremented semaphore makes it reach that code even if the parent's probe is detached by then.
 */
void ls__emitter_reset_after_fork(struct emitter *emitter)
{
    current_emitter = nullptr;
    emitter->sched_stats_reader.thread_count = 0;
    emitter->batch = nullptr;
    emitter->used_words = BATCH_WORDS;
    if (!holds_semaphore)
        ls__semaphore++;
    holds_semaphore = true;
}

void ls__emitter_reserve_interpreted_site(struct emitter *emitter)
{
    if (emitter->used_words > BATCH_WORDS - MAX_EVENT_WORDS - SITE_DETAILS_WORDS -
                                  MAX_INTERPRETED_TEXT_BYTES / sizeof(uint64_t))
        acquire_empty_batch(emitter);
}

void ls__emit_schedule(struct emitter *emitter, const struct emitter_call *call)
{
    log_call_event(emitter, WORD_SCHEDULE, call, 0, 0);
    if (queue_is_ready_when_scheduled(call->queue))
        fire_enqueue(call, 0);
}

void ls__emit_job(struct emitter *emitter, const struct emitter_call *call, native_function work)
{
    if (!begin_event(emitter, WORD_JOB))
        return;
    append_work(emitter, WORD_JOB, call, work);
    publish_records(emitter);
}

void ls__emit_work(struct emitter *emitter, const struct emitter_call *call, native_function work,
                   uint64_t start_ns, uint64_t end_ns)
{
    if (!begin_event(emitter, WORD_WORK))
        return;
    append_due(emitter, call, end_ns);
    append_work(emitter, WORD_WORK, call, work);
    append_word(emitter, start_ns);
    publish_records(emitter);
}

void ls__emit_hangup(struct emitter *emitter, int fd)
{
    log_timed_event(emitter, WORD_HANGUP, (uint64_t)fd << WORD_SLOT_SHIFT);
}

void ls__emit_cancel(struct emitter *emitter, const struct emitter_call *call)
{
    log_timed_event(emitter, WORD_CANCEL, encode_slot(call));
}

void ls__emit_arm(struct emitter *emitter, const struct emitter_call *call, uint64_t deadline_ns)
{
    if (begin_event(emitter, WORD_DUE)) {
        append_due(emitter, call, deadline_ns);
        publish_records(emitter);
    }
    fire_enqueue(call, deadline_ns);
}

void ls__emit_start(struct emitter *emitter, const struct emitter_call *call, enum phase phase,
                    uint64_t ready_ns)
{
    if (phase != emitter->phase)
        fire_phase(emitter, phase);
    if (call->queue == QUEUE_IO)
        fire_enqueue(call, ready_ns);
    log_call_event(emitter, WORD_START, call, phase, ready_ns);
    fire_dequeue(emitter, call);
}

void ls__emit_consecutive_start(struct emitter *emitter, const struct emitter_call *call,
                                enum phase phase, uint64_t ready_ns)
{
    if (begin_event(emitter, WORD_START)) {
        uint64_t word = begin_call_record(emitter, WORD_START, call, phase, ready_ns);
        append_word(emitter, word | (emitter->last_end_ticks ?: encode_ticks(emitter)));
        publish_records(emitter);
    }
    fire_dequeue(emitter, call);
}

void ls__emit_next(struct emitter *emitter, const struct emitter_call *call, enum phase phase)
{
    fire_complete(emitter);
    log_call_event(emitter, WORD_NEXT, call, phase, 0);
    fire_dequeue(emitter, call);
}

void ls__emit_end(struct emitter *emitter)
{
    if (begin_event(emitter, WORD_END)) {
        emitter->last_end_ticks = encode_ticks(emitter);
        append_word(emitter, WORD_END | emitter->last_end_ticks);
        publish_records(emitter);
    }
    fire_complete(emitter);
}

static void log_call_extension(struct emitter *emitter, enum extension_type type,
                               const struct emitter_call *call, const uint64_t *words, size_t count)
{
    if (!begin_event(emitter, WORD_SITE))
        return;
    append_word(emitter, WORD_EXTENSION | encode_site(emitter, call) | count << WORD_TICKS_SHIFT |
                             (uint64_t)type << WORD_SLOT_SHIFT);
    for (size_t i = 0; i < count; i++)
        append_word(emitter, words[i]);
    publish_records(emitter);
}

void ls__emit_identify(struct emitter *emitter, const struct emitter_call *call)
{
    log_call_extension(emitter, EXTENSION_IDENTIFY, call, &(uint64_t){(uint32_t)call->id}, 1);
}

void ls__emit_wakeup(struct emitter *emitter, const struct emitter_call *call, uint64_t key,
                     uint64_t after_ns)
{
    log_call_extension(emitter, EXTENSION_WAKEUP, call,
                       (uint64_t[]){key, after_ns, ls__get_time_ns()}, 3);
}

void ls__emit_stack(struct emitter *emitter, const struct interpreted_frame *frames, size_t count,
                    uint64_t wake_ns)
{
    constexpr size_t max_words =
        (MAX_INTERPRETED_STACK_BYTES + MAX_INTERPRETED_TEXT_BYTES) / sizeof(uint64_t) +
        (3 + SITE_DETAILS_WORDS) * MAX_INTERPRETED_FRAMES + MAX_EVENT_WORDS;
    if (emitter->used_words > BATCH_WORDS - max_words)
        end_batch(emitter); /* no sync yet: the one after the frames must cover the last sleep */
    for (size_t i = 0; i < count; i++) {
        append_interpreted_site(emitter, &frames[i].location, INTERPRETED_FRAME_QUEUE, 0);
        append_word(emitter, frames[i].defined_at);
        append_site_details(emitter, &frames[i].location, SOURCE_OTHER);
    }
    sync_clock(emitter);
    if (wake_ns) {
        append_word(emitter, WORD_WAKE);
        append_word(emitter, wake_ns);
    }
    publish_records(emitter);
}

void ls__emit_sleep(struct emitter *emitter)
{
    if (begin_event(emitter, WORD_SLEEP)) {
        append_word(emitter, WORD_SLEEP);
        emitter->batch->header.poll_count++;
        publish_records(emitter);
    }
    fire_phase(emitter, PHASE_POLL);
}

void ls__emit_wake(struct emitter *emitter, uint64_t time_ns)
{
    if (!begin_event(emitter, WORD_WAKE))
        return;
    if (emitter->transport.is_enabled)
        encode_ticks(emitter); /* reads the scheduler counters if a sync is due */
    append_word(emitter, WORD_WAKE);
    append_word(emitter, time_ns);
    publish_records(emitter);
}
