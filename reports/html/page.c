/* One HTML file that opens offline: the page's own code, and the report as JSON. */
#include "format/embed.h"
#include "reports/compare/comparison.h"
#include "reports/html/page_data.h"
#include "reports/output.h"

EMBED_TEXT(page_head, "reports/html/head.html");
EMBED_TEXT(page_style, "reports/html/style.css");
EMBED_TEXT(script_elements, "reports/html/elements.js");
EMBED_TEXT(script_flame, "reports/html/flame.js");
EMBED_TEXT(script_functions, "reports/html/functions.js");
EMBED_TEXT(script_heat, "reports/html/heat.js");
EMBED_TEXT(script_timeline, "reports/html/timeline.js");
EMBED_TEXT(script_comparison, "reports/html/comparison.js");
EMBED_TEXT(script_page, "reports/html/page.js");

/* Only strings can hold a '<', and escaped it cannot end the script. */
static int write_escaped(const char *text, size_t size, void *out)
{
    for (size_t i = 0; i < size; i++)
        if (text[i] == '<')
            fputs("\\u003c", out);
        else
            fputc_unlocked(text[i], out);
    return 0;
}

static void write_page(FILE *out, const json_t *data)
{
    const char *const scripts[] = {script_elements, script_flame,    script_functions,
                                   script_heat,     script_timeline, script_comparison,
                                   script_page};
    fprintf(out, "%s<style>\n%s</style>\n<script id=\"data\" type=\"application/json\">", page_head,
            page_style);
    json_dump_callback(data, write_escaped, out, JSON_COMPACT | JSON_REAL_PRECISION(10));
    fputs("</script>\n<main></main>\n<script>\n\"use strict\";\n", out);
    TABLE_EACH (script, scripts)
        fputs(*script, out);
    fputs("</script>\n</html>\n", out);
}

char *write_html(const struct report *report)
{
    json_auto_t *data = page_data(report->model);
    write_page(report->out, data);
    return NULL;
}

void write_html_comparison(FILE *out, const struct comparison *comparison,
                           const struct report_settings *settings)
{
    (void)settings;
    json_auto_t *data = json_pack("{sO}", "comparison", comparison->result);
    write_page(out, data);
}
