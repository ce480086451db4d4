/*
 * map_stack SCRIPT OFFSET...
 * Resolves a frame at each offset of SCRIPT, as the tracer's writer thread does, and prints the
 * elapsed time and the original positions. The time includes reading the script's file and its map.
 */
#include "common/base/clock.h"
#include "targets/node/target.h"

#include <jansson.h>
#include <stdlib.h>
#include <unistd.h>

int main(int argc, char **argv)
{
    char *code;
    size_t size;
    if (argc < 2 || !g_file_get_contents(argv[1], &code, &size, nullptr))
        return EXIT_FAILURE;
    struct source_reader *reader = source_reader_new(getpid(), INT64_MAX);
    json_t *positions = json_array();
    GData *caches = nullptr;

    uint64_t start_ns = clock_now_ns();
    struct script *script = script_new((struct script_header){}, g_bytes_new_take(code, size));
    for (int i = 2; i < argc; i++) {
        struct frame frame = {g_strdup(ANONYMOUS_FUNCTION), g_strdup(argv[1])};
        int32_t offset = (int32_t)strtol(argv[i], nullptr, 10);
        node_resolve_source(&frame, &(struct script_reference){script, {offset, offset}}, reader,
                            &caches);
        json_array_append_new(positions,
                              json_pack("[s, i, i]", frame.file, frame.line, frame.column));
    }
    json_t *result = json_pack("{s:I, s:o}", "elapsed_ns", (json_int_t)(clock_now_ns() - start_ns),
                               "positions", positions);
    return json_dumpf(result, stdout, JSON_COMPACT) == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
