#include "reports/model/facts_text.h"

#include "base/support.h"
#include "base/text.h"

enum { LONGEST_COMMAND = 2000 };

char *command_text(const json_t *words)
{
    char *command = xstrdup("");
    size_t index;
    const json_t *word;
    json_array_foreach (words, index, word) {
        if (strlen(command) > LONGEST_COMMAND)
            return reconcat(command, command, " ...", NULL);
        AUTO_FREE char *quoted =
            text_shell_word(json_is_string(word) ? json_string_value(word) : "");
        command = reconcat(command, command, index ? " " : "", quoted, NULL);
    }
    return command;
}
