#include "stack_walker.h"

#include "language.h"

struct stack_walk {
    struct frame_table *table;
    struct unwound_stack stack;
    uint32_t frame_ids[MAX_STACK_FRAMES];
    size_t frame_count;
};

static void append_frame_id(struct stack_walk *walk, uint32_t id)
{
    if (walk->frame_count < MAX_STACK_FRAMES)
        walk->frame_ids[walk->frame_count++] = id;
}

static uint32_t intern_native_frame(const struct stack_walk *walk,
                                    const struct stack_address *address)
{
    const struct code_map *code = walk->stack.code;
    if (address->address - code->label.start < code->label.size)
        return frame_table_intern_named(walk->table, code->label.frame);
    return frame_table_intern_address(walk->table, code, address->address, address->role);
}

static uint32_t intern_language_frame(const struct stack_walk *walk,
                                      const struct script_frame *frame)
{
    return frame->frame.language
               ? frame_table_intern_interpreted(walk->table, walk->stack.code, frame)
               : frame_table_intern_named(walk->table, &frame->frame);
}

static void append_frames(struct stack_walk *walk, size_t index)
{
    const struct code_map *code = walk->stack.code;
    struct frame_list list;
    list.count = 0;
    if (!code->language_instance ||
        code->language->symbolize_frame(code->language_instance, &walk->stack, index, &list) ==
            FRAME_KEEP_NATIVE)
        append_frame_id(walk, intern_native_frame(walk, &walk->stack.addresses[index]));
    for (size_t i = 0; i < list.count; i++)
        append_frame_id(walk, intern_language_frame(walk, &list.frames[i]));
}

static void walk_stack(struct stack_walk *walk, struct frame_table *table, struct code_map *code,
                       const struct stack_copy *copy)
{
    walk->table = table;
    walk->frame_count = 0;
    unwind_stack(code, copy, &walk->stack);
    for (size_t index = 0; index < walk->stack.count; index++)
        append_frames(walk, index);
}

struct interned_stack stack_walker_intern(struct frame_table *table, struct code_map *code,
                                          const struct stack_copy *copy)
{
    struct stack_walk walk;
    if (!copy->size)
        return (struct interned_stack){};
    walk_stack(&walk, table, code, copy);
    if (!walk.frame_count)
        return (struct interned_stack){};
    return (struct interned_stack){
        frame_table_intern_stack(table, walk.frame_ids, walk.frame_count),
        code->language_instance
            ? code->language->compute_invocation_hash(code->language_instance, &walk.stack)
            : 0};
}

void stack_walker_prefetch(struct frame_table *table, struct code_map *code,
                           const struct stack_copy *copy)
{
    struct stack_walk walk;
    if (!code->language_instance)
        return;
    code->language->prefetch_stack(code->language_instance, copy);
    walk_stack(&walk, table, code, copy);
}
