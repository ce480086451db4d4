// The preload that NODE_OPTIONS names.
"use strict";

require("./loopscope-entry.cjs").startAgent(__filename, false);
