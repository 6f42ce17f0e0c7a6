#include "reports/output.h"

const struct output output_formats[] = {
    {"text", write_text},
    {"json", write_json},
    {"folded", write_folded},
    {0},
};

const struct output output_views[] = {
    {"profile", write_profile_view},   {"mpi", write_calls_view},
    {"omp", write_calls_view},         {"pthread", write_calls_view},
    {"io", write_calls_view},          {"heap", write_calls_view},
    {"counters", write_counters_view}, {"threads", write_threads_view},
    {"now", write_now_view},           {0},
};
