import { createServer } from "vite";
import { startZfeed } from "../support/zfeed.ts";
import { inFrontOf } from "./demo.ts";

const zfeed = await startZfeed("--demo");
// Relay's Babel plugin looks for its settings in the working directory.
process.chdir(import.meta.dirname);
const vite = await createServer(inFrontOf(zfeed));
await vite.listen();
vite.printUrls();
console.log(`  GraphiQL:   ${zfeed.origin}/graphiql`);
