/* Running a plan. */
#ifndef TOTUM_EXEC_EXECUTE_H
#define TOTUM_EXEC_EXECUTE_H

#include "column/table.h"
#include "plan/cut.h"

/* The table borrows nothing from the plan. */
Status execute_plan(const Plan *plan, Run *run, Table **out, Error *error);

/* Gives the rows of the state, as yet without metadata. */
Status execute_to_cut(const Cut *cut, Run *run, Table **out, Error *error);

#endif
