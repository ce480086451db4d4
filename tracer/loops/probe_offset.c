#include "probe_offset.h"

#include <gelf.h>
#include <string.h>
#include <unistd.h>

/* Returns the length of the x86-64 instruction at `code` if a probe may skip it, or 0. */
static size_t get_skippable_length(const uint8_t *code)
{
    static const struct {
        const char *prefix;
        size_t length;
    } instructions[] = {
        {"\xf3\x0f\x1e\xfa", 4}, /* endbr64 */
        {"\x80\x3d", 7},         /* cmpb $N, OFFSET(%rip) */
        {"\x48\x83\x7f", 5},     /* cmpq $N, OFFSET(%rdi) */
        {"\x41\x89\xca", 3},     /* mov %ecx, %r10d */
        {"\x49\x89\xca", 3},     /* mov %rcx, %r10 */
        {"\x64\x8b\x04\x25", 8}, /* mov %fs:OFFSET, %eax */
        {"\x8b\x47", 3},         /* mov OFFSET(%rdi), %eax */
        {"\x48\x85\xd2", 3},     /* test %rdx, %rdx */
        {"\x85\xc0", 2},         /* test %eax, %eax */
    };
    for (size_t i = 0; i < G_N_ELEMENTS(instructions); i++)
        if (memcmp(code, instructions[i].prefix, strlen(instructions[i].prefix)) == 0)
            return instructions[i].length;
    return 0;
}

static bool is_push_or_branch(const uint8_t *code)
{
    return (code[code[0] == 0x41] & 0xf8) == 0x50 || (code[0] & 0xf0) == 0x70;
}

bool find_emulated_instruction(const struct module *module, uint64_t *offset)
{
    GElf_Ehdr header;
    uint8_t code[4];
    uint64_t instruction_offset = *offset;
    size_t length;
    if (!gelf_getehdr(module->elf, &header) || header.e_machine != EM_X86_64)
        return false;
    do {
        if (pread(module->fd, code, sizeof code, (off_t)instruction_offset) != sizeof code)
            return false;
        instruction_offset += length = get_skippable_length(code);
    } while (length);
    *offset = is_push_or_branch(code) ? instruction_offset : *offset;
    return is_push_or_branch(code);
}
