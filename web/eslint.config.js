import js from "@eslint/js";
import typescript from "typescript-eslint";

export default [
  { ignores: ["dist", "test-results", "eslint.config.js"] },
  js.configs.recommended,
  ...typescript.configs.recommendedTypeChecked,
  {
    languageOptions: { parserOptions: { projectService: true } },
    rules: {
      "no-restricted-syntax": [
        "error",
        {
          selector: "[name=/^(dangerouslySetInnerHTML|innerHTML|outerHTML|insertAdjacentHTML)$/]",
          message: "Token names, labels and notes are text: never build markup from strings.",
        },
      ],
    },
  },
];
