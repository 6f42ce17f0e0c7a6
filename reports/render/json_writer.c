#include "reports/render/json_writer.h"

#include "base/text.h"

static void start_line(const struct json_writer *writer)
{
    if (writer->is_in_html)
        return;
    fputc_unlocked('\n', writer->out);
    for (int i = 0; i < writer->depth; i++)
        fputc_unlocked(' ', writer->out);
}

/* Only Jansson's indenting gives a bare line break, and only a string can hold a '<'. */
static int write_piece(const char *text, size_t size, void *context)
{
    const struct json_writer *writer = context;
    for (size_t i = 0; i < size; i++)
        if (text[i] == '\n')
            start_line(writer);
        else if (text[i] == '<' && writer->is_in_html)
            fputs("\\u003c", writer->out);
        else
            fputc_unlocked(text[i], writer->out);
    return 0;
}

static void encode(struct json_writer *writer, json_t *value)
{
    size_t style = writer->is_in_html ? JSON_COMPACT | JSON_REAL_PRECISION(10)
                                      : JSON_INDENT(1) | JSON_REAL_PRECISION(13);
    json_dump_callback(value, write_piece, writer, style | JSON_ENCODE_ANY);
    json_decref(value);
}

static void start_item(struct json_writer *writer, const char *key)
{
    if (writer->has_items)
        fputc(',', writer->out);
    if (writer->depth)
        start_line(writer);
    if (key) {
        encode(writer, text_to_json(key));
        fputs(writer->is_in_html ? ":" : ": ", writer->out);
    }
    writer->has_items = true;
}

void json_writer_open(struct json_writer *writer, const char *key, char bracket)
{
    start_item(writer, key);
    fputc(bracket, writer->out);
    writer->depth++;
    writer->has_items = false;
}

void json_writer_close(struct json_writer *writer, char bracket)
{
    writer->depth--;
    if (writer->has_items)
        start_line(writer);
    fputc(bracket, writer->out);
    writer->has_items = true;
    if (!writer->depth)
        start_line(writer);
}

void json_writer_put(struct json_writer *writer, const char *key, json_t *value)
{
    start_item(writer, key);
    encode(writer, value ? value : json_null());
}

void json_writer_put_members(struct json_writer *writer, json_t *object)
{
    const char *key;
    json_t *value;
    json_object_foreach (object, key, value)
        json_writer_put(writer, key, json_incref(value));
    json_decref(object);
}
