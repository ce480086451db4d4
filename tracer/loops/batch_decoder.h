/* Decodes the words of a loop's batches into events. The target wrote them: they are untrusted. */
#pragma once

#include "off_cpu_estimator.h"
#include "wakeup_table.h"

#include <stddef.h>

struct site_key {
    uint64_t function;
    uint64_t return_address;
    uint32_t queue;
    uint32_t source;
    /* An interpreted function has these instead of addresses. They point into the batch. */
    const char *name;
    const char *file;
    uint32_t line;
    uint32_t column; /* from 1; 0 if it is unknown */
    struct script_location script_location;
};

struct batch_decoder {
    /* Set by the owner */
    uint32_t (*find_site)(void *context, const struct site_key *key);
    void (*deliver_events)(void *context, const struct event *events, size_t count);
    void *context;
    struct off_cpu_estimator *estimator; /* NULL unless the loop records its scheduler counters */
    void (*add_frame)(void *context, const struct site_key *key,
                      uint32_t defined_at); /* only with an estimator */
    struct wakeup_table *wakeups;           /* may be NULL */
    uint64_t tick_scale;                    /* nanoseconds per tick, with 32 bits of fraction */
    int64_t clock_offset_ns;                /* added to the target's times */

    uint64_t time_ns;     /* of the last event; a lower bound for later events */
    uint64_t event_count; /* the target's events that were delivered or counted as lost */
    bool is_closed;
    uint64_t event_count_at_sleep; /* event_count at the last WORD_SLEEP; 0 after a WORD_WAKE */

    /* The current batch */
    uint64_t sequence;
    uint64_t position;
    uint64_t synced_ns;
    uint32_t sites[WORD_SITE_LIMIT]; /* the site's index plus 1; 0 if undefined */
};

/*
 * Delivers the new events of `batch`, which may be partially filled or partially decoded. Events
 * in missing batches, or after a malformed word, are delivered as an EVENT_GAP.
 */
void batch_decoder_decode(struct batch_decoder *decoder, const struct batch *batch);

/* Calls find_site() again for each site in the decoded part of the current batch. */
void batch_decoder_redefine_sites(struct batch_decoder *decoder, const struct batch *batch);

/* Returns the time of the last event, and whether the loop has been polling since. */
struct loop_activity batch_decoder_get_loop_activity(const struct batch_decoder *decoder);

/* A `deliver_events` callback that does nothing. */
void batch_decoder_discard_events(void *context, const struct event *events, size_t count);
