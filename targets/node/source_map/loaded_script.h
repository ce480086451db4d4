/* A script with its source map, and the original sources that have been needed so far. */
#pragma once

#include "source_map.h"
#include "tracer/symbolize/script.h"
#include "tracer/symbolize/source_reader.h"

/* How the text that ran relates to the file of the script's name. */
enum script_origin {
    ORIGIN_UNKNOWN, /* there is no such file, or it has changed since the process started */
    ORIGIN_FILE,
    ORIGIN_STRIPPED_FILE, /* Node has replaced its types with white space */
    ORIGIN_TRANSFORMED_FILE,
};

struct loaded_script {
    struct text *text; /* NULL if it cannot be read */
    struct script_header header;
    uint32_t wrapper_length; /* of the code that a loader has put before the file's text */
    enum script_origin origin;
    struct text *stripped_file; /* only with ORIGIN_STRIPPED_FILE */

    struct source_map *map; /* NULL if there is none, or it cannot be used */
    char *map_error;        /* why a map that is needed cannot be used; may be NULL */
    char *map_directory;
    int64_t built_us;    /* a source file that is newer does not match the map */
    GHashTable *sources; /* struct original_source -> struct loaded_source */
    size_t size;         /* of all of this, in bytes */
};

struct loaded_source {
    char *path;        /* NULL if the map does not name it */
    struct text *text; /* NULL unless it is known to be the text that was compiled */
    bool is_ignored;   /* it is not the user's code, according to the map */
};

/* Never fails. `path` is the script's name. It and `reader` may be NULL. */
struct loaded_script *loaded_script_new(const struct script *script, const char *path,
                                        struct source_reader *reader);
void loaded_script_free(struct loaded_script *script);

/* Returns the position that V8 reports for `offset`. */
struct text_position loaded_script_get_position(const struct loaded_script *script,
                                                uint32_t offset);

/* Requires a map. `segment_offset`, which may be NULL, receives the offset of the segment. */
struct mapping loaded_script_map_offset(const struct loaded_script *script, uint32_t offset,
                                        uint32_t *segment_offset);

/* `script` owns the result. */
const struct loaded_source *loaded_script_get_source(struct loaded_script *script,
                                                     const struct original_source *source,
                                                     struct source_reader *reader);
