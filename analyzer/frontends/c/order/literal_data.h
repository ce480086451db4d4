/* The bytes of string literals and of #embed directives, which libclang does not return. */
#pragma once

#include "analyzer/frontends/c/syntax.h"

/* Each run copies the data, so more than this is treated as unknown. */
constexpr size_t MAX_LITERAL_BYTES = 64 << 10;

/* Without the terminator. NULL for a wide string, or above MAX_LITERAL_BYTES. */
GString *literal_data_decode_string(CXCursor literal);

/* Whether the initializer `item` represents all the bytes of an #embed directive. */
bool literal_data_is_embed(CXCursor item);

/*
 * `arguments` are libclang's, for --embed-dir. NULL if the file name or a limit or offset is not a
 * plain literal, or above MAX_LITERAL_BYTES.
 */
GString *literal_data_read_embed(CXCursor item, char *const *arguments);
