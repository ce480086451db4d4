/* Reads a live recorder's pipe, and adds its chunks to a flight recorder. */
#pragma once

#include "common/trace/live_handlers.h"
#include "flight_recorder.h"

struct live_reader;

/* `pipe` and `flight_recorder` must outlive the reader. */
struct live_reader *live_reader_new(FILE *pipe, struct flight_recorder *flight_recorder,
                                    struct live_handlers handlers);
void live_reader_free(struct live_reader *reader);

/* Blocks until one chunk is read and handled. Returns false at end of file. */
bool live_reader_read(struct live_reader *reader);
