#include "html.h"

#include "page_data.h"

static const char page_markup[] = {
#embed "../page/page.html" suffix(, 0)
};

static const char page_style[] = {
#embed "../page/page.css" suffix(, 0)
};

/* mk/page.mk generates it, and passes its directory with --embed-dir. */
static const char page_script[] = {
#embed "page.mjs" suffix(, 0)
};

enum {
    MAX_LOOPS = 64,
    MAX_MARKERS = 5000,
    MAX_SPANS = 80000,
    MAX_WINDOW_SPANS = 2000000,
};

static_assert((int)MAX_PAGE_FINDINGS <= MAX_LOOPS); /* each worst stall needs its loop */

struct timeline_selection *html_select_timeline(const struct analysis *analysis,
                                                const struct time_range *window, GError **error)
{
    struct selection_limits limits = {MAX_LOOPS, MAX_PAGE_FINDINGS, MAX_MARKERS,
                                      window ? MAX_WINDOW_SPANS : MAX_SPANS};
    return timeline_selection_new(analysis, window ? *window : TIME_RANGE_ALL, limits, error);
}

/* Escapes '<', so that no string in `json` can close the script element that contains it. */
static int write_escaped_json(const char *json, size_t size, void *out)
{
    for (size_t i = 0; i < size; i++) {
        if (json[i] == '<')
            fputs_unlocked("\\u003c", out);
        else
            fputc_unlocked(json[i], out);
    }
    return 0;
}

/* The content security policy allows only the page's own style and script, by their hashes. */
static void write_hash(FILE *out, const char *text)
{
    g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_SHA256);
    guint8 digest[32];
    gsize size = sizeof digest;
    g_checksum_update(checksum, (const guchar *)text, -1);
    g_checksum_get_digest(checksum, digest, &size);
    g_autofree char *encoded = g_base64_encode(digest, size);
    fprintf(out, "sha256-%s", encoded);
}

bool html_print(FILE *out, const struct timeline_selection *selection, GError **error)
{
    json_auto_t *data = page_serialize(selection, error);
    if (!data)
        return false;
    g_auto(GStrv) parts = g_strsplit(page_markup, "@@", -1);
    for (char **part = parts; *part; part++) {
        if (g_str_equal(*part, "STYLE"))
            fputs(page_style, out);
        else if (g_str_equal(*part, "STYLE_HASH"))
            write_hash(out, page_style);
        else if (g_str_equal(*part, "SCRIPT"))
            fputs(page_script, out);
        else if (g_str_equal(*part, "SCRIPT_HASH"))
            write_hash(out, page_script);
        else if (g_str_equal(*part, "DATA"))
            json_dump_callback(data, write_escaped_json, out,
                               JSON_COMPACT | JSON_REAL_PRECISION(6));
        else
            fputs(*part, out);
    }
    return true;
}
