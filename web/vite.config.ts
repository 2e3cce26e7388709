import { defineConfig } from "vite";

export default defineConfig({
  base: "./",
  logLevel: "warn",
  build: {
    modulePreload: false,
    chunkSizeWarningLimit: 800,
    // src/server/files.cpp embeds the files by these names.
    rolldownOptions: {
      output: {
        entryFileNames: "app.js",
        assetFileNames: "app[extname]",
        comments: { legal: true },
      },
    },
  },
});
