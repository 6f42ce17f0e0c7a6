/* A compiler gives each kernel a function of the same name on the host, which only launches it
 * through further stubs. Those say nothing to the user. */
#pragma once

#include "reports/model/catalog.h"

bool function_is_launch_stub(const struct function *function, const struct function *kernel);
