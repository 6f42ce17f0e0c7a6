/* The formats of other tools. Each is one file over the model. */
#pragma once

#include "reports/render/report.h"

report_writer write_folded, write_pprof, write_cali, write_hatchet, write_chrome, write_otf2;
