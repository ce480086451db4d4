/* Finds the uprobes that the loop kinds specify in a module. */
#pragma once

#include "tracer/symbolize/module.h"

/* Returns an array of struct probe_site, owned by `module`. */
const GArray *module_get_uprobe_sites(struct module *module);

/* Returns the sites of an agent's USDT probe, as struct probe_site. The caller frees the array. */
GArray *module_find_batch_probes(const struct module *module);
