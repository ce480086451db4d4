/* The supported versions of Node. This is the only list of them: mk/nodes.mk reads it too. */
#pragma once

#include "layout.h"

struct v8_version {
    int node_major;
    int major;
    int minor;
    struct v8_layout changes; /* the fields that differ from the previous version; 0 elsewhere */
};

/* Returns the versions in ascending order, and stores their number in `*count`. */
const struct v8_version *v8_get_versions(size_t *count);
