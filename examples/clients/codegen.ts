import type { CodegenConfig } from "@graphql-codegen/cli";

export default {
  schema: "../build/schema.graphql",
  documents: "*.test.ts",
  generates: {
    "__generated__/": {
      preset: "client",
      config: {
        scalars: { DateTime: "string", JSON: "unknown" },
        strictScalars: true,
        useTypeImports: true,
      },
    },
  },
} satisfies CodegenConfig;
