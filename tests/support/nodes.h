/* The Node binaries that TEST_NODES lists, and the paths of the JavaScript fixtures. */
#pragma once

#include "support.h"

#define NODE_FIXTURE(name) "'" SOURCE_DIR "/tests/programs/node/" name "'"
#define FOR_EACH_NODE(node) for (char **node = list_nodes(); *node; node++)

static inline char **list_nodes(void)
{
    const char *list = g_getenv("TEST_NODES");
    cr_assert(list && *list, "TEST_NODES must list Node binaries, with colons between them");
    return defer_free(g_strsplit(list, ":", -1), (GDestroyNotify)g_strfreev);
}
