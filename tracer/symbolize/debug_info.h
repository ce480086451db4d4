/* Reads a module's DWARF as a recording would, to report what that would get from it. */
#pragma once

#include "module.h"

/* In ascending order of precedence, when a module and its debug file differ. */
enum debug_info_status {
    DEBUG_INFO_MISSING,
    DEBUG_INFO_TOO_LARGE,
    DEBUG_INFO_ZSTD, /* compressed in a format that this libdw cannot read */
    DEBUG_INFO_COMPLETE,
    DEBUG_INFO_SPLIT, /* it has lines, but some functions are described only in .dwo files */
};

enum debug_info_status debug_info_inspect(const struct module *module);
