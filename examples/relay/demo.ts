import { createServer, type LogLevel } from "vite";
import { startZfeed } from "../support/zfeed";

/** Starts `zfeed --demo` and, in front of it, the app signed in as the demo user. */
export async function startDemo(logLevel?: LogLevel) {
  const zfeed = await startZfeed();
  process.env.ZFEED_ORIGIN = zfeed.origin;
  process.env.VITE_ZFEED_TOKEN = zfeed.token("demo");
  // Relay's Babel plugin looks for its settings in the working directory.
  process.chdir(import.meta.dirname);
  const vite = await createServer({ logLevel, server: { host: "127.0.0.1" } });
  await vite.listen();
  return { zfeed, vite };
}
