/* One HTML file that opens offline: the page's own code, and the report as JSON. */
#include "base/embed.h"
#include "reports/cli/output.h"
#include "reports/compare/comparison.h"
#include "reports/page/page_data.h"

EMBED_TEXT(page_head, "reports/page/head.html");
EMBED_TEXT(page_style, "reports/page/style.css");
EMBED_TEXT(script_elements, "reports/page/elements.js");
EMBED_TEXT(script_flame, "reports/page/flame.js");
EMBED_TEXT(script_functions, "reports/page/functions.js");
EMBED_TEXT(script_heat, "reports/page/heat.js");
EMBED_TEXT(script_timeline, "reports/page/timeline.js");
EMBED_TEXT(script_comparison, "reports/page/comparison.js");
EMBED_TEXT(script_page, "reports/page/page.js");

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

struct error *write_html(const struct report *report)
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
