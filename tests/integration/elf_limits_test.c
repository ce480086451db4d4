/* Oversized programs and debug files are rejected or skipped within a memory limit. */
#include "tests/support/support.h"

#include <elf.h>
#include <fcntl.h>
#include <unistd.h>

SUITE(elf_limits);

static const char *get_callback_name_after(const char *change)
{
    run_ok("sh -c 'cp " PROGRAM("chain") " app && %s'", change);
    run_ok(MEMORY_LIMITED_LOOPSCOPE " record -o t -- ./app tick 3");
    return get_json_string(get_json_report("t"), "callbacks.queue=tick.name");
}

static void inflate_section_sizes(uint32_t type)
{
    Elf64_Ehdr header;
    Elf64_Shdr section;
    run_ok("cp " PROGRAM("chain") " huge");
    int fd = open("huge", O_RDWR | O_CLOEXEC);
    cr_assert_eq(pread(fd, &header, sizeof header, 0), sizeof header);
    for (off_t offset = (off_t)header.e_shoff; pread(fd, &section, sizeof section, offset) > 0;
         offset += sizeof section) {
        section.sh_size =
            section.sh_type == type ? (uint64_t)section.sh_entsize << 28 : section.sh_size;
        cr_assert_eq(pwrite(fd, &section, sizeof section, offset), sizeof section);
    }
    cr_assert(ftruncate(fd, (off_t)8 << 30) == 0 && close(fd) == 0);
}

Test(elf_limits, oversized_program_or_one_without_probes_is_rejected)
{
    run_ok("sh -c 'cp " PROGRAM(
        "chain") " long; objcopy -R .note.stapsdt long bare; truncate -s 1T long'");
    inflate_section_sizes(SHT_SYMTAB);
    static const char *const programs[] = {"long", "huge", "bare"};
    for (size_t i = 0; i < G_N_ELEMENTS(programs); i++) {
        struct command_result result =
            run_command(MEMORY_LIMITED_LOOPSCOPE " record -o t -- ./%s tick 3", programs[i]);
        expect_substring(expect_status(result, 3).err, "cannot find libloopscope's probes");
    }
}

Test(elf_limits, oversized_or_fifo_debug_file_is_skipped)
{
#define LINK_TO_DEBUG                                                                              \
    "objcopy --only-keep-debug app debug && "                                                      \
    "objcopy -S -R .note.gnu.build-id --add-gnu-debuglink=debug app 2>/dev/null"
    cr_assert_str_eq(get_callback_name_after(LINK_TO_DEBUG), "step");
    expect_substring(get_callback_name_after(LINK_TO_DEBUG " && truncate -s 15G debug"), "+0x");
    expect_substring(
        get_callback_name_after("rm debug && " LINK_TO_DEBUG " && rm debug && mkfifo debug"),
        "+0x");
}
