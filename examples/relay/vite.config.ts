import react from "@vitejs/plugin-react";
import { defineConfig, withFilter } from "vite";
import relay from "vite-plugin-relay";

export default defineConfig({
  plugins: [withFilter(relay, { transform: { id: { exclude: /node_modules/ } } }), react()],
  server: {
    // The page and the API share an origin, so zfeed needs no --cors-origin.
    proxy: { "/graphql": { target: process.env.ZFEED_ORIGIN ?? "http://127.0.0.1:8080", ws: true } },
  },
});
