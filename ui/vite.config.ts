// Builds the page that the desktop shell embeds, and configures its unit tests.
import react from "@vitejs/plugin-react";
import { defineConfig } from "vitest/config";

export default defineConfig({
  plugins: [react()],
  // The page loads from the binary, so size costs little; the content security policy bars data: URLs.
  build: { assetsInlineLimit: 0, chunkSizeWarningLimit: 2000, cssCodeSplit: false },
  test: { environment: "jsdom", include: ["test/*.test.{ts,tsx}"], setupFiles: "test/setup.ts", testTimeout: 60_000 },
});
