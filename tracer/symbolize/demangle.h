#pragma once

/*
 * Returns `symbol` without mangling, parameters, version or compiler suffix. The caller frees it.
 */
char *demangle_symbol(const char *symbol);
