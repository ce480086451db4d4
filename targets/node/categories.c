/* Distinguishes the user's code from Node's and from installed packages. */
#include "target.h"

#include <string.h>

#define PACKAGE_DIRECTORY "/node_modules/"

const struct category_rule node_category_rules[] = {
    {SCOPE_MODULE_NAME, "node", FRAME_LOOP},
    {SCOPE_MODULE_NAME_PREFIX, "libnode.so", FRAME_LOOP},
    {SCOPE_MODULE_PATH_PART, PACKAGE_DIRECTORY, FRAME_PACKAGE},
    /* The dependencies of a shared build, under any prefix */
    {SCOPE_MODULE_NAME_PREFIX, "libcrypto.so", FRAME_SYSTEM},
    {SCOPE_MODULE_NAME_PREFIX, "libssl.so", FRAME_SYSTEM},
    {SCOPE_MODULE_NAME_PREFIX, "libicu", FRAME_SYSTEM},
    {SCOPE_MODULE_NAME_PREFIX, "libz.so", FRAME_SYSTEM},
    {SCOPE_MODULE_NAME_PREFIX, "libzstd.so", FRAME_SYSTEM},
    {SCOPE_MODULE_NAME_PREFIX, "libbrotli", FRAME_SYSTEM},
    {SCOPE_MODULE_NAME_PREFIX, "libcares.so", FRAME_SYSTEM},
    {SCOPE_MODULE_NAME_PREFIX, "libnghttp", FRAME_SYSTEM},
    {SCOPE_MODULE_NAME_PREFIX, "libsqlite3.so", FRAME_SYSTEM},
    {SCOPE_MODULE_NAME_PREFIX, "libabsl_", FRAME_SYSTEM},
    {},
};

static bool is_agent_file(const char *path)
{
    return g_str_has_suffix(path, ".cjs") &&
           (strstr(path, "/node/loopscope") || strstr(path, "/lib/loopscope/loopscope"));
}

enum frame_category node_categorize_script(const char *path)
{
    if (g_str_has_prefix(path, "node:") || is_agent_file(path))
        return FRAME_LOOP;
    return strstr(path, PACKAGE_DIRECTORY) || g_str_has_prefix(path, &PACKAGE_DIRECTORY[1])
               ? FRAME_PACKAGE
               : FRAME_USER;
}
