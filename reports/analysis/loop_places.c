#include "reports/analysis/loop_places.h"

#include <inttypes.h>

char *loop_place_text(const struct model *model, const struct loop_row *loop)
{
    const struct site *site = loop_site(model, loop);
    if (!site->file)
        return formatted("0x%" PRIx64, loop->address);
    return loop->last_line > site->line
               ? formatted("%s:%u-%u", file_name(site->file), site->line, loop->last_line)
               : formatted("%s:%u", file_name(site->file), site->line);
}

char *loop_contents_text(const struct loop_row *loop)
{
    const struct {
        double amount;
        const char *word;
    } kinds[] = {{loop->divisions, "divisions"},
                 {loop->gathers, "gathers"},
                 {loop->calls, "calls"},
                 {loop->undecoded, "unknown instructions"}};
    char *text = xstrdup("");
    TABLE_EACH (kind, kinds)
        if (kind->amount > 0)
            text = reconcat(text, text, *text ? ", " : "", kind->word, NULL);
    return text;
}
