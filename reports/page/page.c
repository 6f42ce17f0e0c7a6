#include "reports/page/page.h"

#include "base/embed.h"

EMBED_TEXT(page_head, "reports/page/head.html");
EMBED_TEXT(page_style, "reports/page/style.css");
EMBED_TEXT(script_elements, "reports/page/elements.js");
EMBED_TEXT(script_flame, "reports/page/flame.js");
EMBED_TEXT(script_functions, "reports/page/functions.js");
EMBED_TEXT(script_heat, "reports/page/heat.js");
EMBED_TEXT(script_tables, "reports/page/tables.js");
EMBED_TEXT(script_timeline, "reports/page/timeline.js");
EMBED_TEXT(script_comparison, "reports/page/comparison.js");
EMBED_TEXT(script_page, "reports/page/page.js");

struct json_writer page_begin(FILE *out)
{
    fprintf(out, "%s<style>\n%s</style>\n<script id=\"data\" type=\"application/json\">", page_head,
            page_style);
    struct json_writer writer = {.out = out, .is_in_html = true};
    json_writer_open(&writer, NULL, '{');
    return writer;
}

void page_end(struct json_writer *writer)
{
    const char *const scripts[] = {script_elements,   script_flame,  script_functions,
                                   script_heat,       script_tables, script_timeline,
                                   script_comparison, script_page};
    json_writer_close(writer, '}');
    fputs("</script>\n<main></main>\n<script>\n\"use strict\";\n", writer->out);
    TABLE_EACH (script, scripts)
        fputs(*script, writer->out);
    fputs("</script>\n</html>\n", writer->out);
}
