/* Metadata records: the lines of JSON in a trace that declare its loops, sites and frames. */
#pragma once

#include "trace.h"

/* Adds the records in `lines` to `trace`. Returns false if one is malformed or exceeds a limit. */
bool metadata_apply(struct trace *trace, const GByteArray *lines);
