/* SPDX-License-Identifier: MIT OR GPL-2.0-only */
/*
 * The text that a language runtime compiled can differ from the file of the same name. So an agent
 * copies each script that it refers to into the script area, which follows the batch in its memfd.
 * The tracer reads it from there, even after the process has exited.
 */
#pragma once

#include <linux/types.h>

enum {
    SCRIPT_AREA_BYTES = 256 << 20, /* sparse: only the pages that are written use memory */
    MAX_SCRIPT_UNITS = 64 << 20,
};

/* Followed by the text. */
struct script_header {
    __u64 hash;          /* from compute_script_hash() */
    __u32 unit_count;    /* at most MAX_SCRIPT_UNITS */
    __u32 is_wide;       /* the units are UTF-16 rather than Latin-1 */
    __s32 line_offset;   /* added to every line number */
    __s32 column_offset; /* added to the columns of the first line */
};

#define UNKNOWN_SCRIPT_OFFSET (-1)

/* In code units from the start of a script. */
struct script_offsets {
    __s32 position;   /* of the executing code */
    __s32 definition; /* of its function */
};

static inline __u64 script_header_get_text_size(const struct script_header *header)
{
    return (__u64)header->unit_count << (header->is_wide != 0);
}

/*
 * A script without a name is useful only through its source map. Others are not kept: a program can
 * evaluate an unbounded number, and each would give its functions frames of their own.
 */
static inline int script_may_have_map(const struct script_header *header, const void *text)
{
    static const char key[] = "sourceMappingURL=";
    __u64 matched_count = 0;
    for (__u32 i = 0; i < header->unit_count && key[matched_count]; i++) {
        int unit = header->is_wide ? ((const __u16 *)text)[i] : ((const __u8 *)text)[i];
        matched_count = unit == key[matched_count] ? matched_count + 1 : unit == key[0];
    }
    return !key[matched_count];
}

static inline __u64 mix_script_hash(__u64 hash, __u64 word)
{
    hash = (hash ^ word) * 0x9e3779b97f4a7c15ULL;
    return hash ^ hash >> 32;
}

/* Identifies a script across threads and processes. It covers every other field of `header`. */
static inline __u64 compute_script_hash(const struct script_header *header, const void *text)
{
    __u64 size = script_header_get_text_size(header);
    __u64 hash = mix_script_hash(mix_script_hash(size << 1 | header->is_wide, header->line_offset),
                                 header->column_offset);
    __u64 word = 0;
    const char *bytes = text;
    for (; size >= sizeof word; size -= sizeof word, bytes += sizeof word) {
        __builtin_memcpy(&word, bytes, sizeof word);
        hash = mix_script_hash(hash, word);
    }
    __builtin_memcpy(&word, bytes, size);
    return mix_script_hash(hash, word);
}
