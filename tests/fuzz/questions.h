/* Queries that suit any table, and between them use its values and its statistics in every way. */
#ifndef TOTUM_TESTS_FUZZ_QUESTIONS_H
#define TOTUM_TESTS_FUZZ_QUESTIONS_H

#include "fuzz/fuzz.h"

/* Asks one of one column; in a thorough trial, all of a few. */
void ask_questions(Trial trial, const totum_frame *table, totum_options *options);

#endif
