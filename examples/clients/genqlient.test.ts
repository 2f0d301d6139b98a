import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { expect } from "vitest";
import { test } from "../support/test";

const go = (args: string[], env?: object) =>
  promisify(execFile)("go", args, { cwd: new URL("go", import.meta.url), env: { ...process.env, ...env } });

test("the Go client posts, then walks the whole feed", async ({ zfeed, alice }) => {
  const before = (await alice.allPosts("NEW")).map((post) => post.title);
  await go(["vet"]);
  const { stdout } = await go(["run", ".", "-url", zfeed.url, "-post", "Hello from Go"], {
    ZFEED_TOKEN: zfeed.token("demo"),
  });
  const titles = stdout
    .trimEnd()
    .split("\n")
    .map((line) => line.split("\t")[1]);
  expect(titles).toEqual(["Hello from Go", ...before]);
});
