/* The page of a comparison. */
#include "reports/page/page.h"

void write_html_comparison(FILE *out, const struct comparison *comparison,
                           const struct report_settings *settings)
{
    (void)settings;
    struct json_writer writer = page_begin(out);
    json_writer_put(&writer, "comparison", json_incref(comparison->result));
    page_end(&writer);
}
