#include "reports/output.h"

const struct output output_formats[] = {
    {"text", write_text},
    {"json", write_json},
    {"folded", write_folded},
    {0},
};

const struct output output_views[] = {
    {"profile", write_profile_view},
    {0},
};
