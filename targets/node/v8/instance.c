#include "instance.h"

#include "closures_abi.h"
#include "positions.h"

#include <string.h>
#include <sys/user.h>
#include <unistd.h>

enum {
    MAX_CACHED_BYTES = 64 << 20,
    MAX_SCRIPT_BYTES = 160 << 20,
    MAX_RETURN_ADDRESS_SEARCH_WORDS = 3,
    MAX_OPCODES = 256,
};

static const char bytecode_sizes_symbol[] =
    "_ZN2v88internal11interpreter9Bytecodes14kBytecodeSizesE";

static void find_bytecode_sizes(const char *name, uint64_t address, uint64_t size, void *range)
{
    if (strcmp(name, bytecode_sizes_symbol) == 0 && size <= (uint64_t)MAX_OPCODES * OPERAND_SCALES)
        *(struct address_range *)range = (struct address_range){address, address + size};
}

static GBytes *read_bytecode_sizes(const struct module *module)
{
    struct address_range symbol = {};
    uint8_t sizes[MAX_OPCODES * OPERAND_SCALES];
    uint64_t offset;
    module_for_each_symbol(module, false, find_bytecode_sizes, &symbol);
    ssize_t size = (ssize_t)(symbol.end - symbol.start);
    bool is_read = module_get_file_offset(module, symbol.start, &offset) &&
                   pread(module->fd, sizes, size, (off_t)offset) == size;
    return g_bytes_new(sizes, is_read ? size : 0);
}

void v8_instance_init(struct v8_instance *instance, pid_t pid, struct module *module,
                      const struct v8_layout *layout)
{
    *instance = (struct v8_instance){{pid, *layout}, module};
    if (layout->support != V8_UNSUPPORTED)
        instance->functions = function_table_new(&instance->heap);
    if (layout->support == V8_DERIVED)
        instance->heap.bytecode_sizes = read_bytecode_sizes(module);
}

void v8_instance_clear(struct v8_instance *instance)
{
    function_table_free(instance->functions);
    g_bytes_unref(instance->heap.bytecode_sizes);
}

tagged_t v8_frame_read_slot(const struct v8_frame *frame, int offset)
{
    uint64_t slot_address = frame->address->frame_pointer + offset;
    uint64_t word;
    return slot_address >= frame->address->stack_pointer &&
                   stack_copy_read_word(frame->copy, slot_address, &word)
               ? word
               : 0;
}

struct v8_function *v8_instance_find_function(struct v8_instance *instance,
                                              const struct v8_frame *frame)
{
    const struct v8_heap *heap = &instance->heap;
    tagged_t context = v8_frame_read_slot(frame, V8_FRAME_CONTEXT);
    tagged_t function = v8_frame_read_slot(frame, V8_FRAME_FUNCTION);
    if (is_function_tag(context))
        return function_table_get(instance->functions, function, context);
    /* eBPF has not resolved this stack, but no closure moves while its thread sleeps. */
    if (frame->copy->is_current && tagged_is_object(context) &&
        heap_read_type(heap, function) >= heap->layout.type_function)
        return function_table_get_current(
            instance->functions, heap_read_word(heap, function, heap->layout.function_shared));
    return nullptr;
}

/* Returns 0 unless `address` is in JIT code of `function`. */
static size_t find_jit_positions(struct v8_instance *instance, const struct code_map *code,
                                 struct v8_function *function, uint64_t address,
                                 struct source_position *positions)
{
    struct jit_code *jit_code =
        address_ranges_find(code->ranges, address)
            ? nullptr
            : jit_code_find(&instance->heap, instance->functions, function, address);
    if (!jit_code)
        return 0;
    if (jit_code_is_baseline(jit_code) && !instance->heap.bytecode_sizes)
        instance->heap.bytecode_sizes = read_bytecode_sizes(instance->module);
    return jit_code_find_positions(&instance->heap, jit_code, address, positions);
}

/* Whether a relative or register call precedes `address`. It avoids most searches for a header. */
static bool follows_call(const struct v8_heap *heap, uint64_t address)
{
    uint8_t instruction[5];
    return read_process_memory(heap->pid, address - sizeof instruction, instruction,
                               sizeof instruction) &&
           (instruction[0] == 0xe8 || (instruction[3] == 0xff && (instruction[4] & 0xf8) == 0xd0));
}

/* Frameless code leaves its return address near the top of the stack. */
static size_t find_caller_positions(struct v8_instance *instance, const struct v8_frame *frame,
                                    struct v8_function *function, struct source_position *positions)
{
    uint64_t slot_address = frame->address->stack_pointer;
    uint64_t word;
    for (int i = 0; i < MAX_RETURN_ADDRESS_SEARCH_WORDS &&
                    stack_copy_read_word(frame->copy, slot_address, &word);
         i++, slot_address += V8_WORD) {
        if (address_ranges_find(frame->code->ranges, word))
            break;
        if (jit_code_is_cached(function, word - 1) || follows_call(&instance->heap, word))
            return find_jit_positions(instance, frame->code, function, word - 1, positions);
    }
    return 0;
}

/* A bytecode's handler runs in the function's frame, or in a stub's frame just above that. */
static const struct stack_address *find_bytecode_handler(const struct v8_instance *instance,
                                                         const struct v8_frame *frame)
{
    const struct v8_frame callee = {frame->code, frame->copy, frame->innermost};
    if (frame->address->role == ADDRESS_INSTRUCTION)
        return frame->address;
    return frame->innermost + 1 == frame->address &&
                   v8_frame_read_slot(&callee, V8_FRAME_CONTEXT) ==
                       (tagged_t)instance->heap.layout.frame_stub << 1
               ? frame->innermost
               : nullptr;
}

/* Returns 0 unless the registers are the interpreter's, and it is executing `bytecode`. */
static uint64_t read_offset_register(const struct v8_frame *handler, tagged_t bytecode)
{
#ifdef __x86_64__
    struct user_regs_struct registers;
    memcpy(&registers, handler->copy->registers, sizeof registers);
    if (handler->address->role == ADDRESS_INSTRUCTION && registers.r12 == bytecode)
        return registers.r9;
#endif
    return 0;
}

/*
 * The bytecode offset is stored in the function's frame only before a call to other V8 code. Until
 * then the handler has it: in a register, or during a C call, in the handler's own frame.
 */
static int64_t find_bytecode_offset(const struct v8_instance *instance,
                                    const struct v8_frame *frame,
                                    const struct v8_function *function)
{
    const struct v8_frame handler = {frame->code, frame->copy,
                                     find_bytecode_handler(instance, frame)};
    uint64_t first_offset = instance->heap.layout.bytecode_data - 1;
    uint64_t offset = handler.address ? read_offset_register(&handler, function->bytecode) : 0;
    if (offset - first_offset >= function->bytecode_size && handler.address &&
        handler.address != frame->address)
        offset = v8_frame_read_slot(&handler, V8_HANDLER_OFFSET);
    if (offset - first_offset >= function->bytecode_size)
        offset = tagged_to_integer(v8_frame_read_slot(frame, V8_FRAME_BYTECODE_OFFSET));
    return (int64_t)(offset - first_offset);
}

static int32_t find_interpreted_position(struct v8_instance *instance, const struct v8_frame *frame,
                                         struct v8_function *function)
{
    tagged_t bytecode = v8_frame_read_slot(frame, V8_FRAME_BYTECODE);
    if (bytecode != function->bytecode || !function->positions)
        function_refresh(function, &instance->heap);
    if (bytecode != function->bytecode)
        return -1;
    return function_find_position(function, find_bytecode_offset(instance, frame, function));
}

size_t v8_instance_find_positions(struct v8_instance *instance, const struct v8_frame *frame,
                                  struct v8_function *function, struct source_position *positions)
{
    bool is_return = frame->address->role == ADDRESS_RETURN;
    size_t count = find_jit_positions(instance, frame->code, function,
                                      frame->address->address - is_return, positions);
    if (!count && !is_return)
        count = find_caller_positions(instance, frame, function, positions);
    if (!count)
        positions[count++] = (struct source_position){
            function, find_interpreted_position(instance, frame, function)};
    return count;
}

void v8_instance_begin_stack(struct v8_instance *instance)
{
    instance->heap.quota_used_bytes = 0;
    if (instance->heap.cached_bytes < MAX_CACHED_BYTES &&
        instance->heap.script_bytes < MAX_SCRIPT_BYTES)
        return;
    function_table_free(instance->functions);
    instance->functions = function_table_new(&instance->heap);
    instance->heap.cached_bytes = instance->heap.script_bytes = 0;
}
