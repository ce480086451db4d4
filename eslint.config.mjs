import js from "@eslint/js";
import globals from "globals";

const page = "reports/page/**/*.js";
const markupSinks = ["innerHTML", "outerHTML", "insertAdjacentHTML"];

export default [
  { ignores: ["build/"] },
  js.configs.recommended,
  { ignores: [page], languageOptions: { globals: globals.node } },
  { files: ["tests/browser/*.js", "tests/bench/programs/page_times.mjs"], languageOptions: { globals: globals.browser } },
  {
    files: [page],
    languageOptions: { globals: globals.browser },
    rules: {
      "no-restricted-properties": [
        "error",
        ...markupSinks.map((property) => ({ property, message: "Names must stay text." })),
      ],
    },
  },
];
