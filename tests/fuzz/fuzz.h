/* Helpers for the fuzzers. Each file in this directory that is not named fuzz* is one fuzzer. */
#pragma once

#include "common/trace/reader.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* Writes `data` to the process's single temporary file, and returns its path. */
const char *fuzz_write_file(const void *data, size_t size);

/* Runs every analysis and report on the trace at `path`. Returns false if it is rejected. */
bool fuzz_run_reports(const char *path);
void fuzz_explain(FILE *out, const struct trace *trace, const char *first, const char *second);
