/* The container of a trace file, as in docs/trace-format.md. Numbers are little-endian. */
#pragma once

#include <stddef.h>
#include <stdint.h>
#include <zlib.h>

static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "headers are written in host byte order");

#define TRACE_MAGIC "\x89loopscope\r\n"

enum {
    TRACE_VERSION = 2,
    MAX_CHUNK_BYTES = 4 << 20, /* of a payload, before and after compression */
    MAX_METADATA_RECORD_BYTES = 1 << 20,
};

struct file_header {
    [[gnu::nonstring]] char magic[12];
    uint32_t version;
};
static_assert(sizeof(struct file_header) == 16, "file header layout");

enum chunk_type {
    CHUNK_METADATA = 1,
    CHUNK_EVENTS,
    CHUNK_END,
    CHUNK_WATERMARK, /* only in a live stream; its payload is an uncompressed timestamp */
};

/* A reader skips a chunk of an unknown type if the type has this bit. */
constexpr uint32_t CHUNK_OPTIONAL_BIT = 1U << 31;

/* One zstd frame follows. */
struct chunk_header {
    uint32_t checksum;
    uint32_t type;
    uint32_t loop;
    uint32_t size;
};
static_assert(sizeof(struct chunk_header) == 16, "chunk header layout");

/* The seed is `chunk_index`, so that a missing or repeated chunk fails the check too. */
static inline uint32_t
chunk_compute_checksum(uint32_t chunk_index, const struct chunk_header *header, const void *payload)
{
    uLong sum =
        crc32(chunk_index, (const Bytef *)&header->type, sizeof *header - sizeof header->checksum);
    return (uint32_t)crc32(sum, payload, header->size);
}
