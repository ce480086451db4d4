#include "json_stream.h"

#define MEMBER_LINE_BREAK "\n  "
#define ITEM_LINE_BREAK "\n    "

struct indented_output {
    FILE *out;
    const char *line_break;
};

static int write_indented(const char *text, size_t size, void *data)
{
    const struct indented_output *output = data;
    for (size_t i = 0; i < size; i++) {
        if (text[i] == '\n')
            fputs_unlocked(output->line_break, output->out);
        else
            fputc_unlocked(text[i], output->out);
    }
    return 0;
}

static void print_indented(FILE *out, const json_t *json, const char *line_break)
{
    json_dump_callback(json, write_indented, &(struct indented_output){out, line_break},
                       JSON_INDENT(2) | JSON_ENSURE_ASCII | JSON_ENCODE_ANY |
                           JSON_REAL_PRECISION(6));
}

void json_print(FILE *out, const json_t *json)
{
    print_indented(out, json, "\n");
    fputc('\n', out);
}

struct json_stream json_stream_begin(FILE *out)
{
    fputc('{', out);
    return (struct json_stream){out};
}

static void end_list(const struct json_stream *stream)
{
    if (stream->is_in_list)
        fputs(stream->has_items ? MEMBER_LINE_BREAK "]" : "]", stream->out);
}

static void begin_member(struct json_stream *stream, const char *key, bool is_list)
{
    end_list(stream);
    fprintf(stream->out, "%s" MEMBER_LINE_BREAK "\"%s\": ", stream->has_members ? "," : "", key);
    *stream = (struct json_stream){stream->out, .has_members = true, is_list};
}

void json_stream_add(struct json_stream *stream, const char *key, json_t *value)
{
    begin_member(stream, key, false);
    print_indented(stream->out, value, MEMBER_LINE_BREAK);
    json_decref(value);
}

void json_stream_begin_list(struct json_stream *stream, const char *key)
{
    begin_member(stream, key, true);
    fputc('[', stream->out);
}

void json_stream_append(struct json_stream *stream, json_t *item)
{
    fputs(stream->has_items ? "," ITEM_LINE_BREAK : ITEM_LINE_BREAK, stream->out);
    stream->has_items = true;
    print_indented(stream->out, item, ITEM_LINE_BREAK);
    json_decref(item);
}

void json_stream_end(struct json_stream *stream)
{
    end_list(stream);
    fputs("\n}\n", stream->out);
}
