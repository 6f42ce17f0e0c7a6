/* Tables as text. */
#pragma once

#include "reports/analysis/table.h"

/* Each with its title and notes, in its layout. Those that are only for programs are passed over.
 */
void print_tables(FILE *out, const table_list *tables);
