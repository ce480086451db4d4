/* Runs libclang's parser. Several threads may each parse their own file. */
#pragma once

#include "common/base/error.h"

#include <clang-c/Index.h>

struct parsed_unit {
    CXIndex index;
    CXTranslationUnit unit; /* NULL unless `status` is CXError_Success */
    enum CXErrorCode status;
    GStrv arguments;
};

/* Copies `arguments`. Never NULL. A stack overflow in the parser gives CXError_Crashed. */
struct parsed_unit *libclang_parse(const char *path, char **arguments);
void parsed_unit_free(struct parsed_unit *parsed_unit);

bool libclang_is_error(CXDiagnostic diagnostic);

/* Returns UINT_MAX if there is no translation unit. */
unsigned libclang_count_errors(const struct parsed_unit *parsed_unit);

/* Disposes of `string`, and returns a copy for g_free(). Never NULL. */
char *libclang_steal_string(CXString string);

typedef struct parsed_unit parsed_unit_t;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(parsed_unit_t, parsed_unit_free)
