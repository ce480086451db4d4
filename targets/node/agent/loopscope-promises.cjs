// The preload that NODE_OPTIONS names for --promises.
"use strict";

require("./loopscope-entry.cjs").startAgent(__filename, true);
