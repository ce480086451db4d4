#include "unwind.h"

#include "elf_file.h"
#include "language.h"

#include <elfutils/libdwfl.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/user.h>
#include <unistd.h>

enum {
    ANY_THREAD = 1,          /* libdwfl requires an id for the single thread */
    DWARF_FRAME_POINTER = 6, /* on x86-64 */
    DWARF_STACK_POINTER = 7,
};

struct unwinder {
    Dwfl *dwfl;
    struct unwound_stack *stack;
};

static pid_t get_next_thread(Dwfl *dwfl, void *unwinder, void **thread)
{
    return 0;
}

static bool get_thread(Dwfl *dwfl, pid_t tid, void *unwinder, void **thread)
{
    *thread = unwinder;
    return true;
}

bool stack_copy_read_word(const struct stack_copy *copy, uint64_t address, uint64_t *word)
{
    uint64_t offset = address - copy->address;
    uint64_t size = MIN(copy->size, sizeof copy->bytes);
    if (offset >= size || size - offset < sizeof *word)
        return false;
    memcpy(word, &copy->bytes[offset], sizeof *word);
    return true;
}

static bool read_word(Dwfl *dwfl, Dwarf_Addr address, Dwarf_Word *word, void *data)
{
    return stack_copy_read_word(((const struct unwinder *)data)->stack->copy, address, word);
}

static bool set_registers(Dwfl_Thread *thread, void *data)
{
    struct user_regs_struct registers;
    memcpy(&registers, ((const struct unwinder *)data)->stack->copy->registers, sizeof registers);
#ifdef __x86_64__
    const Dwarf_Word dwarf_registers[] = {
        registers.rax, registers.rdx, registers.rcx, registers.rbx, registers.rsi, registers.rdi,
        registers.rbp, registers.rsp, registers.r8,  registers.r9,  registers.r10, registers.r11,
        registers.r12, registers.r13, registers.r14, registers.r15, registers.rip};
    return dwfl_thread_state_registers(thread, 0, G_N_ELEMENTS(dwarf_registers), dwarf_registers);
#else
    dwfl_thread_state_register_pc(thread, registers.pc);
    return dwfl_thread_state_registers(thread, 0, 32, (const Dwarf_Word *)&registers);
#endif
}

/* Symbolization is done elsewhere; libdwfl's own search would also query debuginfod servers. */
static int skip_debug_file(Dwfl_Module *module, void **user, const char *name, Dwarf_Addr base,
                           const char *file, const char *link, GElf_Word checksum, char **found)
{
    return -1;
}

static void report_module(Dwfl *dwfl, const struct address_range *range)
{
    const struct module *module = range->item;
    if (elf_file_has_changed(module->fd, &module->status) ||
        !elf_file_is_safe_for_libdw(module->elf, module->fd))
        return;
    int fd = fcntl(module->fd, F_DUPFD_CLOEXEC, 0); /* libdwfl keeps it, if it succeeds */
    if (fd >= 0 && !dwfl_report_elf(dwfl, module->path, module->path, fd, range->value, true))
        close(fd);
}

/* libdwfl drops an executable that is reported twice, as a runtime that remaps its code is. */
static void report_modules(Dwfl *dwfl, const struct code_map *code)
{
    const struct address_range *runtime = code_map_find_runtime(code);
    const struct address_range *last = nullptr;
    for (guint i = 0; i < code->ranges->len; i++) {
        const struct address_range *range = &g_array_index(code->ranges, struct address_range, i);
        if (runtime && range->item == runtime->item && range->value != runtime->value)
            continue;
        if (!last || range->item != last->item || range->value != last->value)
            report_module(dwfl, range);
        last = range;
    }
}

static struct unwinder *unwinder_new(const struct code_map *code)
{
    static const Dwfl_Callbacks file_callbacks = {.find_debuginfo = skip_debug_file};
    static const Dwfl_Thread_Callbacks thread_callbacks = {get_next_thread, get_thread, read_word,
                                                           set_registers};
    struct unwinder *unwinder = g_new0(struct unwinder, 1);
    unwinder->dwfl = dwfl_begin(&file_callbacks);
    report_modules(unwinder->dwfl, code);
    dwfl_report_end(unwinder->dwfl, nullptr, nullptr);
    dwfl_attach_state(unwinder->dwfl, nullptr, ANY_THREAD, &thread_callbacks, unwinder);
    return unwinder;
}

void unwinder_free(struct unwinder *unwinder)
{
    if (unwinder)
        dwfl_end(unwinder->dwfl);
    g_free(unwinder);
}

/*
 * A return address outside all mappings is invalid, and may be raw stack data, so it ends the walk.
 * With a JIT it may be in generated code, and such addresses are never stored in the trace.
 */
static int append_frame(Dwfl_Frame *frame, void *data)
{
    struct unwound_stack *stack = data;
    const struct code_map *code = stack->code;
    Dwarf_Addr address;
    bool was_interrupted;
    bool has_jit = code->language_instance && code->language->uses_anonymous_code;
    if (!dwfl_frame_pc(frame, &address, &was_interrupted) ||
        (stack->count > 0 && !has_jit &&
         !address_ranges_find(code->ranges, address - !was_interrupted)))
        return DWARF_CB_ABORT;
    struct stack_address *entry = &stack->addresses[stack->count++];
    *entry =
        (struct stack_address){address, was_interrupted ? ADDRESS_INSTRUCTION : ADDRESS_RETURN};
    if (has_jit) {
        dwfl_frame_reg(frame, DWARF_FRAME_POINTER, &entry->frame_pointer);
        dwfl_frame_reg(frame, DWARF_STACK_POINTER, &entry->stack_pointer);
    }
    return stack->count < MAX_STACK_FRAMES ? DWARF_CB_OK : DWARF_CB_ABORT;
}

void unwind_stack(struct code_map *code, const struct stack_copy *copy, struct unwound_stack *stack)
{
    if (!code->unwinder)
        code->unwinder = unwinder_new(code);
    stack->code = code;
    stack->copy = copy;
    stack->count = 0;
    code->unwinder->stack = stack;
    dwfl_getthread_frames(code->unwinder->dwfl, ANY_THREAD, append_frame, stack);
}

bool unwind_has_cfi(const struct code_map *code, uint64_t address)
{
    Dwfl_Module *module = dwfl_addrmodule(code->unwinder->dwfl, address);
    Dwarf_Addr bias = 0;
    Dwarf_CFI *cfi = module ? dwfl_module_eh_cfi(module, &bias) : nullptr;
    Dwarf_Frame *frame = nullptr;
    bool has_cfi = cfi && dwarf_cfi_addrframe(cfi, address - bias, &frame) == 0;
    free(frame);
    return has_cfi;
}
