#include "reports/page/page.h"

#include "base/embed.h"

EMBED_TEXT(page_head, "reports/page/head.html");
EMBED_TEXT(page_style, "reports/page/style.css");
EMBED_TEXT(script_numbers, "reports/page/script/numbers.js");
EMBED_TEXT(script_colours, "reports/page/script/colours.js");
EMBED_TEXT(script_elements, "reports/page/script/elements.js");
EMBED_TEXT(script_state, "reports/page/script/state.js");
EMBED_TEXT(script_canvas, "reports/page/script/canvas.js");
EMBED_TEXT(script_grid, "reports/page/script/grid.js");
EMBED_TEXT(script_tables, "reports/page/script/tables.js");
EMBED_TEXT(script_amounts, "reports/page/script/amounts.js");
EMBED_TEXT(script_call_boxes, "reports/page/script/call_boxes.js");
EMBED_TEXT(script_flame, "reports/page/script/flame.js");
EMBED_TEXT(script_source, "reports/page/script/source.js");
EMBED_TEXT(script_functions, "reports/page/script/functions.js");
EMBED_TEXT(script_strip, "reports/page/script/strip.js");
EMBED_TEXT(script_heat, "reports/page/script/heat.js");
EMBED_TEXT(script_peers, "reports/page/script/peers.js");
EMBED_TEXT(script_timeline_rows, "reports/page/script/timeline_rows.js");
EMBED_TEXT(script_timeline, "reports/page/script/timeline.js");
EMBED_TEXT(script_views, "reports/page/script/views.js");
EMBED_TEXT(script_overview, "reports/page/script/overview.js");
EMBED_TEXT(script_run, "reports/page/script/run.js");
EMBED_TEXT(script_comparison, "reports/page/script/comparison.js");
EMBED_TEXT(script_page, "reports/page/script/page.js");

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
    const char *const scripts[] = {
        script_numbers,       script_colours,   script_elements, script_state,      script_canvas,
        script_grid,          script_tables,    script_amounts,  script_call_boxes, script_flame,
        script_source,        script_functions, script_strip,    script_heat,       script_peers,
        script_timeline_rows, script_timeline,  script_views,    script_overview,   script_run,
        script_comparison,    script_page};
    json_writer_close(writer, '}');
    fputs("</script>\n<main></main>\n<script>\n\"use strict\";\n", writer->out);
    TABLE_EACH (script, scripts)
        fputs(*script, writer->out);
    fputs("</script>\n</html>\n", writer->out);
}
