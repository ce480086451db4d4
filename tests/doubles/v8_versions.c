/*
 * Linked with --wrap=v8_get_versions into a copy of the command. It hides the entries of
 * Node $HIDDEN_NODE_MAJOR and later, so that those versions are traced as a future one would be.
 */
#include "targets/node/v8/versions.h"

#include <stdlib.h>

const struct v8_version *__real_v8_get_versions(size_t *count);
const struct v8_version *__wrap_v8_get_versions(size_t *count);

const struct v8_version *__wrap_v8_get_versions(size_t *count)
{
    const struct v8_version *versions = __real_v8_get_versions(count);
    long hidden_major = strtol(getenv("HIDDEN_NODE_MAJOR") ?: "0", nullptr, 10);
    while (*count > 1 && versions[*count - 1].node_major >= hidden_major)
        --*count;
    return versions;
}
