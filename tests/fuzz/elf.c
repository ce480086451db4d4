/* Fuzzes the ELF readers: probes, exports, symbols, line tables and .eh_frame. */
#include "fuzz.h"
#include "targets/node/v8/layout.h"
#include "tracer/loops/uprobe_sites.h"
#include "tracer/symbolize/debug_info.h"
#include "tracer/symbolize/frame_table.h"
#include "tracer/symbolize/unwind.h"

#include <unistd.h>

enum {
    MAX_ADDRESSES = 32,
};

static void find_probes(struct module *module)
{
    g_autoptr(GArray) sites = g_array_new(false, false, sizeof(struct probe_site));
    module_find_probes(module, "loopscope", "batch", BATCH_REGISTER, sites);
    module_has_import_prefix(module, "epoll_");
    module_has_section(module, ".debug_info");
    module_get_uprobe_sites(module);
    v8_inspect_build(module);
    debug_info_inspect(module);
}

static void append_address(const char *name, uint64_t address, uint64_t size, void *addresses)
{
    if (((GArray *)addresses)->len < MAX_ADDRESSES)
        g_array_append_val(addresses, address);
}

static void symbolize_addresses(struct module *module, FILE *out)
{
    struct trace_writer *writer = trace_writer_new(out, "fuzzer");
    struct frame_table *frames = frame_table_new(writer);
    g_autoptr(GArray) addresses = g_array_new(false, false, sizeof(uint64_t));
    struct code_map code;
    code_map_init(&code, getpid());
    address_ranges_add(code.ranges, (struct address_range){0, UINT32_MAX, module});
    module_for_each_symbol(module, false, append_address, addresses);
    for (guint i = 0; i < addresses->len; i++) {
        static struct stack_copy copy = {.size = 256};
        uint64_t address = g_array_index(addresses, uint64_t, i) + i;
        for (size_t j = 0; j < STACK_REGISTERS; j++)
            copy.registers[j] = address;
        copy.address = address;
        unwind_stack(&code, &copy, &(struct unwound_stack){});
        frame_table_intern_address(frames, &code, address, ADDRESS_FUNCTION);
        frame_table_intern_address(frames, &code, address, ADDRESS_INSTRUCTION);
    }
    trace_writer_finish(writer);
    frame_table_free(frames);
    code_map_clear(&code);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static FILE *out;
    out = out ?: fopen("/dev/null", "w");
    struct module_cache *cache = module_cache_new();
    struct module *module = module_cache_get(cache, getpid(), fuzz_write_file(data, size),
                                             size % 2 ? "/libc.so.6" : "/app");
    if (module) {
        find_probes(module);
        symbolize_addresses(module, out);
    }
    module_cache_free(cache);
    return 0;
}
