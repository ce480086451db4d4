/* Encodes the "mappings" of a source map. */
#pragma once

#include "targets/node/source_map/mappings.h"

/* `segments` must be sorted by generated line. The result is freed at teardown. */
const char *encode_mappings(const struct segment *segments, size_t count);
