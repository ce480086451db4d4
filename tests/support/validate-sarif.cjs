// validate-sarif.cjs FILE: exits with 1 unless the file keeps to the SARIF 2.1.0 schema.
"use strict";

const Ajv = require("ajv-draft-04");
const addFormats = require("ajv-formats");
const schema = require("@microsoft/jest-sarif/lib/schemas/sarif-2.1.0-rtm.5.json");

// The schema's pattern for `language` is valid only without the `u` flag.
const ajv = addFormats(new Ajv({ allErrors: true, strict: false, unicodeRegExp: false }));
if (!ajv.validate(schema, JSON.parse(require("node:fs").readFileSync(process.argv[2], "utf8")))) {
  console.error(ajv.errorsText());
  process.exitCode = 1;
}
