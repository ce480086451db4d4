/* Writes a recording to a pipe, with a timeout so that the reader cannot block it indefinitely. */
#pragma once

#include <stdio.h>

/*
 * Returns NULL and sets errno on failure. Opening and writing fail with ETIMEDOUT after the reader
 * has been idle for 10 s, or for 1 s if SIGINT or SIGTERM is pending.
 */
FILE *pipe_output_open(const char *path);
