/* The labelled details of a finding. */
#pragma once

#include "analyzer/pipeline/analysis.h"

/* Returns alternating labels and texts: all details but stack, delayed callbacks and advice. */
GStrv format_finding_facts(const struct analysis *analysis, const struct finding *finding);
