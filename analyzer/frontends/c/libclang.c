#include "libclang.h"

#include <signal.h>

char *libclang_steal_string(CXString string)
{
    char *copy = g_strdup(clang_getCString(string) ?: "");
    clang_disposeString(string);
    return copy;
}

/* libclang's crash handler can recover from a stack overflow only on an alternate stack. */
static CXIndex create_index(void)
{
    static GMutex mutex; /* creating an index fills LLVM's global tables */
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&mutex);
    CXIndex index = clang_createIndex(false, false);
    struct sigaction action;
    sigaction(SIGSEGV, nullptr, &action);
    action.sa_flags |= SA_ONSTACK;
    sigaction(SIGSEGV, &action, nullptr);
    return index;
}

struct parsed_unit *libclang_parse(const char *path, char **arguments)
{
    constexpr size_t signal_stack_bytes = 256 << 10;
    g_autofree char *signal_stack = g_malloc(signal_stack_bytes);
    stack_t previous_stack;
    sigaltstack(&(stack_t){.ss_sp = signal_stack, .ss_size = signal_stack_bytes}, &previous_stack);
    struct parsed_unit parsed_unit = {create_index(), .arguments = g_strdupv(arguments)};
    parsed_unit.status = clang_parseTranslationUnit2(
        parsed_unit.index, path, (const char **)arguments, (int)g_strv_length(arguments), nullptr,
        0, CXTranslationUnit_None, &parsed_unit.unit);
    sigaltstack(&previous_stack, nullptr);
    return g_memdup2(&parsed_unit, sizeof parsed_unit);
}

void parsed_unit_free(struct parsed_unit *parsed_unit)
{
    if (!parsed_unit)
        return;
    clang_disposeTranslationUnit(parsed_unit->unit);
    clang_disposeIndex(parsed_unit->index);
    g_strfreev(parsed_unit->arguments);
    g_free(parsed_unit);
}

bool libclang_is_error(CXDiagnostic diagnostic)
{
    enum CXDiagnosticSeverity severity = clang_getDiagnosticSeverity(diagnostic);
    return severity == CXDiagnostic_Error || severity == CXDiagnostic_Fatal;
}

unsigned libclang_count_errors(const struct parsed_unit *parsed_unit)
{
    if (parsed_unit->status != CXError_Success)
        return UINT_MAX;
    unsigned error_count = 0;
    for (unsigned i = 0; i < clang_getNumDiagnostics(parsed_unit->unit); i++) {
        CXDiagnostic diagnostic = clang_getDiagnostic(parsed_unit->unit, i);
        error_count += libclang_is_error(diagnostic);
        clang_disposeDiagnostic(diagnostic);
    }
    return error_count;
}
