// Lint rules for the page and its tests.
import js from "@eslint/js";
import reactHooks from "eslint-plugin-react-hooks";
import { defineConfig } from "eslint/config";
import typescript from "typescript-eslint";

export default defineConfig(
  { ignores: ["dist", "src/backend/model.ts"] },
  js.configs.recommended,
  {
    files: ["{src,test}/**/*.{ts,tsx}"],
    extends: [typescript.configs.recommendedTypeChecked, reactHooks.configs.flat.recommended],
    languageOptions: { parserOptions: { projectService: true } },
    rules: {
      "@typescript-eslint/explicit-module-boundary-types": "error",
      // It warns that the React Compiler would skip a component, and the build does not use the compiler.
      "react-hooks/incompatible-library": "off",
    },
  },
  {
    files: ["src/**"],
    ignores: ["src/backend/**"],
    rules: {
      "no-restricted-imports": [
        "error",
        { patterns: [{ group: ["@tauri-apps/*"], message: "Only src/backend talks to Tauri." }] },
      ],
    },
  },
);
