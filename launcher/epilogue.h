/* What the speaking rank says when its program has ended. */
#pragma once

#include "launcher/experiment.h"
#include "launcher/run.h"

void epilogue_print(const struct run *run, const struct experiment *experiment);
