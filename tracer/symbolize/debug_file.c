#include "debug_file.h"

#include "elf_file.h"
#include "tracer/os/target_file.h"

#include <elfutils/libdwelf.h>
#include <glib.h>
#include <string.h>
#include <unistd.h>
#include <zlib.h>

enum {
    MAX_BUILD_ID_BYTES = 64,
    MAX_CHECKSUM_FILE_BYTES = 1 << 30,
};

static char *read_build_id(Elf *elf)
{
    const void *bytes;
    ssize_t size = elf ? dwelf_elf_gnu_build_id(elf, &bytes) : 0;
    GString *build_id = g_string_new(nullptr);
    for (ssize_t i = 0; i < MIN(size, MAX_BUILD_ID_BYTES); i++)
        g_string_append_printf(build_id, "%02x", ((const guchar *)bytes)[i]);
    return g_string_free(build_id, false);
}

static bool has_checksum(int fd, GElf_Word expected)
{
    unsigned char bytes[1 << 14];
    uLong checksum = 0;
    if (lseek(fd, 0, SEEK_END) > MAX_CHECKSUM_FILE_BYTES)
        return false;
    for (ssize_t size, offset = 0; (size = pread(fd, bytes, sizeof bytes, offset)) > 0;
         offset += size)
        checksum = crc32(checksum, bytes, size);
    return checksum == expected;
}

/* If `build_id` is empty, the .gnu_debuglink `checksum` identifies the file. */
static int open_matching_file(const char *root, const char *path, const char *build_id,
                              GElf_Word checksum)
{
    g_autofree char *full_path = g_strconcat(root, path, nullptr);
    int fd = target_file_open(full_path);
    if (fd < 0)
        return -1;
    Elf *elf = elf_file_open(fd, ELF_C_READ);
    g_autofree char *file_build_id = read_build_id(elf);
    bool is_elf = elf != nullptr;
    elf_end(elf);
    if (is_elf && (*build_id ? g_str_equal(build_id, file_build_id) : has_checksum(fd, checksum)))
        return fd;
    close(fd);
    return -1;
}

static GPtrArray *list_candidate_paths(Elf *elf, const char *path, const char *build_id)
{
    GPtrArray *candidates = g_ptr_array_new_with_free_func(g_free);
    g_autofree char *directory = g_path_get_dirname(path);
    const char *link = dwelf_elf_gnu_debuglink(elf, &(GElf_Word){0});
    if (*build_id)
        g_ptr_array_add(candidates, g_strdup_printf("/usr/lib/debug/.build-id/%.2s/%s.debug",
                                                    build_id, build_id + 2));
    if (link && !strchr(link, '/')) {
        g_ptr_array_add(candidates, g_strdup_printf("%s/%s", directory, link));
        g_ptr_array_add(candidates, g_strdup_printf("%s/.debug/%s", directory, link));
        g_ptr_array_add(candidates, g_strdup_printf("/usr/lib/debug%s/%s", directory, link));
    }
    return candidates;
}

int debug_file_open(Elf *elf, const char *path, pid_t pid)
{
    g_autofree char *build_id = read_build_id(elf);
    GElf_Word checksum = 0;
    dwelf_elf_gnu_debuglink(elf, &checksum);
    g_autofree char *root = g_strdup_printf("/proc/%d/root", pid);
    g_autoptr(GPtrArray) candidates = list_candidate_paths(elf, path, build_id);
    int fd = -1;
    for (guint i = 0; fd < 0 && i < 2 * candidates->len; i++)
        fd = open_matching_file(i % 2 ? "" : root, candidates->pdata[i / 2], build_id, checksum);
    return fd;
}
