#pragma once

#include <glib.h>

/* Whether an empty file parses with `flag` after `earlier_flags`, which may be NULL. Memoized. */
bool libclang_accepts_flag(const GPtrArray *earlier_flags, const char *flag);
