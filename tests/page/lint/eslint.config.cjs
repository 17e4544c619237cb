// .ci/page says where these packages are, with NODE_PATH.
const { configs } = require("@eslint/js");
const { browser } = require("globals");

module.exports = [
  configs.recommended,
  {
    languageOptions: { globals: browser },
    rules: {
      eqeqeq: "error",
      "prefer-const": "error",
      "no-var": "error",
      "no-eval": "error",
      "no-restricted-properties": [
        "error",
        ...["innerHTML", "outerHTML", "insertAdjacentHTML"].map((property) => ({ property })),
      ],
    },
  },
];
