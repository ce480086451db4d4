/* Copies parts of loops from other traces into a new one, with only the metadata that they use. */
#pragma once

#include "common/trace/trace.h"

struct trace_copier;

/* Copies the command and the caveats from `source`. */
struct trace_copier *trace_copier_new(FILE *file, const struct trace *source,
                                      uint64_t lost_kernel_events);

/* Frees `copier`. Returns 0, or the errno of a failed write. */
int trace_copier_finish(struct trace_copier *copier);

/* `resume_ns` is 0 if the loop's first chunk is included; else the start of the retained part. */
void trace_copier_begin_loop(struct trace_copier *copier, const struct trace *trace, uint32_t loop,
                             uint64_t resume_ns);

/* `compressed` is the loop's next chunk, which must be well-formed. */
void trace_copier_add_chunk(struct trace_copier *copier, GByteArray *compressed);

/* `end_ns` is 0 if the last chunk has ended the loop. */
void trace_copier_end_loop(struct trace_copier *copier, uint64_t end_ns);
