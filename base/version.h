#pragma once

#define PRUN_VERSION "0.1.0"
