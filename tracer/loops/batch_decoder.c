#include "batch_decoder.h"

#include <glib.h>
#include <string.h>

enum {
    EVENT_BUFFER_CAPACITY = 512, /* few enough to stay in the first-level cache */
};

constexpr uint64_t MAX_EVENT_COUNT = UINT64_C(1) << 52; /* takes years, and sums cannot overflow */

static_assert((int)WORD_NEXT == EVENT_NEXT && (int)WORD_CLOSE == EVENT_CLOSE &&
                  (int)WORD_WORK == EVENT_WORK,
              "a word's kind is its event's kind");

static inline uint8_t get_word_kind(uint64_t word)
{
    return word % WORD_KIND_LIMIT;
}

static inline uint8_t get_word_phase(uint64_t word)
{
    return (word >> WORD_PHASE_SHIFT) % WORD_PHASE_LIMIT;
}

static inline uint32_t get_word_site(uint64_t word)
{
    return (word >> WORD_SITE_SHIFT) % WORD_SITE_LIMIT;
}

static inline uint32_t get_word_slot(uint64_t word)
{
    return word >> WORD_SLOT_SHIFT;
}

static inline uint64_t get_word_ticks(uint64_t word)
{
    return (word >> WORD_TICKS_SHIFT) % WORD_TICKS_LIMIT;
}

static inline uint64_t get_word_time_ns(const struct batch_decoder *decoder, uint64_t word)
{
    return decoder->synced_ns + (get_word_ticks(word) * decoder->tick_scale >> 32);
}

static inline bool is_extension(uint64_t word)
{
    return word % (1 << WORD_SITE_SHIFT) == WORD_EXTENSION;
}

/* Returns the length of an extension record in words, or 0 if it exceeds `remaining_words`. */
static size_t get_extension_length(uint64_t word, size_t remaining_words)
{
    return get_word_ticks(word) < remaining_words ? 1 + get_word_ticks(word) : 0;
}

/* A later emitter may know more sources. */
static enum source decode_source(uint32_t source)
{
    return source < SOURCE_COUNT ? source : SOURCE_OTHER;
}

static bool read_time(const struct batch_decoder *decoder, uint64_t word, uint64_t *time_ns)
{
    *time_ns = word + (uint64_t)decoder->clock_offset_ns;
    return *time_ns < TIME_LIMIT_NS / 2;
}

static void define_site(struct batch_decoder *decoder, uint64_t word, const struct site_key *key)
{
    decoder->sites[get_word_site(word)] = 1 + decoder->find_site(decoder->context, key);
}

static void decode_native_site(struct batch_decoder *decoder, const __u64 *words)
{
    struct site_key key = {words[1], words[2], get_word_phase(words[0]),
                           decode_source(get_word_slot(words[0]))};
    define_site(decoder, words[0], &key);
}

/* Completes `key` if the record at `words` is an EXTENSION_SITE_DETAILS. */
static void read_site_details(struct site_key *key, const __u64 *words, size_t remaining_words)
{
    if (!remaining_words || !is_extension(words[0]) ||
        get_word_slot(words[0]) != EXTENSION_SITE_DETAILS ||
        get_extension_length(words[0], remaining_words) < 2)
        return;
    enum source source = decode_source(words[1] >> 32);
    bool is_applicable = key->queue == (source == SOURCE_JOIN ? QUEUE_MICROTASK : QUEUE_IO);
    key->source = is_applicable ? source : SOURCE_OTHER;
    key->column = (uint32_t)words[1];
    if (get_extension_length(words[0], remaining_words) >= SITE_DETAILS_WORDS)
        memcpy(&key->script_location, &words[2], sizeof key->script_location);
}

/* Returns the record's length in words, or 0 if it is malformed. */
static size_t decode_interpreted_site(struct batch_decoder *decoder, const __u64 *words,
                                      size_t remaining_words)
{
    size_t size = get_word_ticks(words[0]);
    bool is_frame = get_word_phase(words[0]) == INTERPRETED_FRAME_QUEUE;
    size_t length = 1 + (size + sizeof *words - 1) / sizeof *words + is_frame;
    const char *name = (const char *)&words[1];
    if (size > MAX_INTERPRETED_TEXT_BYTES || length > remaining_words ||
        (is_frame && !decoder->estimator))
        return 0;
    size_t name_size = strnlen(name, size) + 1;
    if (name_size >= size || name[size - 1] != '\0')
        return 0;
    struct site_key key = {.queue = get_word_phase(words[0]),
                           .name = name,
                           .file = name + name_size,
                           .line = get_word_slot(words[0])};
    read_site_details(&key, &words[length], remaining_words - length);
    if (is_frame)
        decoder->add_frame(decoder->context, &key, (uint32_t)words[length - 1] % WORD_SLOT_LIMIT);
    else
        define_site(decoder, words[0], &key);
    return length;
}

/* Fills in an event that is neither a schedule nor a start. event->time_ns is already set. */
static bool finish_event(struct batch_decoder *decoder, uint64_t word, struct event *event)
{
    event->slot = get_word_slot(word);
    if (event->kind == EVENT_DUE)
        event->delay_ms = (uint32_t)(word >> WORD_PHASE_SHIFT);
    if (event_has_site(event->kind) &&
        (event->site = decoder->sites[get_word_site(word)] - 1) == UINT32_MAX)
        return false;
    if (!event_is_out_of_order(event->kind))
        event->time_ns = decoder->time_ns = MAX(event->time_ns, decoder->time_ns);
    decoder->event_count += word_get_event_count(get_word_kind(word));
    decoder->is_closed |= event->kind == EVENT_CLOSE;
    if (event->kind == EVENT_SLEEP || event->kind == EVENT_WAKE)
        decoder->event_count_at_sleep = event->kind == EVENT_SLEEP ? decoder->event_count : 0;
    return true;
}

struct loop_activity batch_decoder_get_loop_activity(const struct batch_decoder *decoder)
{
    return (struct loop_activity){decoder->time_ns,
                                  decoder->event_count_at_sleep == decoder->event_count};
}

/* A WORD_WAKE directly follows the reading that covers it. Returns the record's length, or 0. */
static size_t decode_sched_stats(struct batch_decoder *decoder, const __u64 *words,
                                 size_t remaining_words)
{
    constexpr size_t length = 2 + SCHED_STATS_WORDS;
    struct sched_stats_reading reading = {decoder->synced_ns};
    struct loop_activity activity = batch_decoder_get_loop_activity(decoder);
    if (length > remaining_words ||
        (remaining_words >= length + 2 && get_word_kind(words[length]) == WORD_WAKE &&
         !read_time(decoder, words[length + 1], &activity.wake_ns)))
        return 0;
    memcpy(&reading.stats, &words[2], sizeof reading.stats);
    if (decoder->estimator)
        off_cpu_estimator_process_reading(decoder->estimator, reading, activity);
    return length;
}

/* Decodes a record that carries no call. Returns its length in words, or 0 if it is malformed. */
static size_t decode_non_call_record(struct batch_decoder *decoder, const __u64 *words,
                                     size_t remaining_words, struct event **out)
{
    static const struct {
        uint8_t length; /* 2 if the second word is its time */
        bool has_ticks;
    } record_layouts[WORD_KIND_LIMIT] = {
        [WORD_END] = {1, true},    [WORD_CANCEL] = {1, true}, [WORD_CLOSE] = {1, true},
        [WORD_HANGUP] = {1, true}, [WORD_SLEEP] = {1},        [WORD_DESCRIPTOR] = {1},
        [WORD_JOB] = {1},          [WORD_WAKE] = {2},         [WORD_DUE] = {2},
        [WORD_WORK] = {2},         [WORD_SYNC] = {2},         [WORD_SITE] = {3},
    };
    uint8_t kind = get_word_kind(words[0]);
    size_t length = record_layouts[kind].length;
    uint64_t time_ns = record_layouts[kind].has_ticks ? get_word_time_ns(decoder, words[0]) : 0;
    if (length == 0 || length > remaining_words ||
        (length == 2 && !read_time(decoder, words[1], &time_ns)))
        return 0;
    if (kind == WORD_SITE) {
        decode_native_site(decoder, words);
        return length;
    }
    if (kind == WORD_SYNC) {
        decoder->synced_ns = time_ns;
        return get_word_slot(words[0]) ? decode_sched_stats(decoder, words, remaining_words)
                                       : length;
    }
    **out = (struct event){.time_ns = time_ns, .kind = kind};
    if (!finish_event(decoder, words[0], *out))
        return 0;
    ++*out;
    return length;
}

/* Returns the slot that holds the ready time, or 0 if the kernel did not report it. */
static uint32_t decode_wakeup(struct batch_decoder *decoder, const __u64 *words, struct event **out)
{
    struct time_range range = {};
    if (!decoder->wakeups || (words[2] && !read_time(decoder, words[2], &range.start_ns)) ||
        !read_time(decoder, words[3], &range.end_ns))
        return 0;
    struct wakeup wakeup = wakeup_table_pop(decoder->wakeups, words[1], range);
    decoder->time_ns = MAX(decoder->time_ns, wakeup.time_ns);
    if (wakeup.slot || !wakeup.time_ns)
        return wakeup.slot;
    *(*out)++ = (struct event){wakeup.time_ns, .slot = SYNTHETIC_WAKEUP_SLOT, .kind = EVENT_DUE};
    return SYNTHETIC_WAKEUP_SLOT;
}

/* Returns the record's length in words, or 0 if it is malformed. */
static size_t decode_extension(struct batch_decoder *decoder, const __u64 *words,
                               size_t remaining_words, struct event **out)
{
    size_t length = get_extension_length(words[0], remaining_words);
    uint32_t site = decoder->sites[get_word_site(words[0])];
    bool is_wakeup = get_word_slot(words[0]) == EXTENSION_WAKEUP;
    if (!is_wakeup && get_word_slot(words[0]) != EXTENSION_IDENTIFY)
        return length;
    if (!site || length < (is_wakeup ? 4 : 2))
        return 0;
    uint32_t slot =
        is_wakeup ? decode_wakeup(decoder, words, out) : words[1] % FIRST_SYNTHETIC_SLOT;
    if (slot || !is_wakeup)
        *(*out)++ =
            (struct event){decoder->time_ns, .slot = slot, .site = site - 1, EVENT_IDENTIFY};
    return length;
}

/* Decodes a run of schedules and starts, which is nearly all of a busy loop's batch. */
static inline size_t decode_calls(struct batch_decoder *restrict decoder, const __u64 *words,
                                  size_t max_words, struct event *restrict out)
{
    uint64_t time_ns = decoder->time_ns;
    uint64_t event_count = 0;
    size_t i = 0;
    for (; i < max_words; i++) {
        uint64_t word = words[i];
        uint32_t site = decoder->sites[get_word_site(word)];
        if (get_word_kind(word) > WORD_NEXT || !site || get_word_phase(word) >= PHASE_COUNT)
            break;
        time_ns = MAX(time_ns, get_word_time_ns(decoder, word));
        event_count += word_get_event_count(get_word_kind(word));
        out[i] = (struct event){time_ns, .slot = get_word_slot(word), .site = site - 1,
                                .kind = get_word_kind(word), .phase = get_word_phase(word)};
    }
    decoder->time_ns = time_ns;
    decoder->event_count += event_count;
    return i;
}

/* Decodes and delivers up to EVENT_BUFFER_CAPACITY events. Returns false at a malformed word. */
static bool decode_event_buffer(struct batch_decoder *decoder, const __u64 *words,
                                size_t used_words)
{
    struct event events[EVENT_BUFFER_CAPACITY + 1]; /* the last record may give two */
    struct event *out = events;
    size_t position = decoder->position;
    size_t end = MIN(used_words, position + EVENT_BUFFER_CAPACITY);
    size_t length = 1;
    for (; position < end && length && !decoder->is_closed; position += length) {
        if (get_word_kind(words[position]) <= WORD_NEXT) {
            length = decode_calls(decoder, &words[position], end - position, out);
            out += length;
        } else if (get_word_kind(words[position]) == WORD_INTERPRETED_SITE) {
            length = decode_interpreted_site(decoder, &words[position], used_words - position);
        } else if (is_extension(words[position])) {
            length = decode_extension(decoder, &words[position], used_words - position, &out);
        } else {
            length = decode_non_call_record(decoder, &words[position], used_words - position, &out);
        }
    }
    decoder->position = position;
    decoder->deliver_events(decoder->context, events, out - events);
    return length != 0;
}

static void deliver_gap(struct batch_decoder *decoder, uint64_t lost_count)
{
    struct event gap = {.time_ns = decoder->time_ns, .lost_count = lost_count, .kind = EVENT_GAP};
    decoder->event_count += lost_count;
    decoder->deliver_events(decoder->context, &gap, 1);
}

void batch_decoder_decode(struct batch_decoder *decoder, const struct batch *batch)
{
    const struct batch_header *header = &batch->header;
    size_t used_words = MIN(header->used_words, BATCH_WORDS);
    if (header->sequence < decoder->sequence || decoder->is_closed)
        return;
    if (header->sequence > decoder->sequence) {
        decoder->sequence = header->sequence;
        decoder->position = 0;
        memset(decoder->sites, 0, sizeof decoder->sites);
        if (header->first_event > decoder->event_count && header->first_event < MAX_EVENT_COUNT)
            deliver_gap(decoder, header->first_event - decoder->event_count);
    }
    while (decoder->position < used_words && !decoder->is_closed) {
        if (!decode_event_buffer(decoder, batch->words, used_words)) {
            decoder->position = BATCH_WORDS;
            deliver_gap(decoder, 1); /* the next batch's header gives the remaining count */
        }
    }
}

void batch_decoder_discard_events(void *context, const struct event *events, size_t count)
{
}

void batch_decoder_redefine_sites(struct batch_decoder *decoder, const struct batch *batch)
{
    struct batch_decoder replay = *decoder;
    size_t used_words = MIN(decoder->position, batch->header.used_words);
    replay.deliver_events = batch_decoder_discard_events;
    replay.wakeups = nullptr;
    replay.position = 0;
    memset(replay.sites, 0, sizeof replay.sites);
    while (replay.position < used_words && !replay.is_closed &&
           decode_event_buffer(&replay, batch->words, used_words))
        ;
    memcpy(decoder->sites, replay.sites, sizeof replay.sites);
}
