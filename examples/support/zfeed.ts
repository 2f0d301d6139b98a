import { execFileSync, spawn } from "node:child_process";
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";

const binary = fileURLToPath(new URL("../build/zfeed", import.meta.url));

export type Zfeed = Awaited<ReturnType<typeof startZfeed>>;

/** Starts `zfeed --demo` on a free port. */
export async function startZfeed(...flags: string[]) {
  const env = { ...process.env, ZFEED_JWT_SECRET: randomBytes(32).toString("hex") };
  const child = spawn(binary, ["--demo", "--listen=127.0.0.1:0", "--log-level=warn", ...flags], {
    env,
    stdio: ["ignore", "pipe", "inherit"],
  });
  const exited = once(child, "exit");
  process.once("exit", () => child.kill());

  const origin = await readOrigin(child.stdout);
  return {
    origin,
    url: `${origin}/graphql`,
    token: (user: string, ...flags: string[]) =>
      execFileSync(binary, ["token", "--user", user, ...flags], { env, encoding: "utf8" }).trim(),
    async stop() {
      child.kill();
      await exited;
    },
  };
}

async function readOrigin(greeting: NodeJS.ReadableStream) {
  for await (const line of createInterface(greeting)) {
    const origin = line.match(/(http:\S+)\/graphiql/)?.[1];
    if (origin) return origin;
  }
  throw new Error("zfeed stopped before it printed its address");
}
