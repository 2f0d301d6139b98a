import {
  buildClientSchema,
  buildSchema,
  getIntrospectionQuery,
  lexicographicSortSchema,
  printType,
  type GraphQLSchema,
} from "graphql";
import { auditServer } from "graphql-http";
import { readFileSync } from "node:fs";
import { expect } from "vitest";
import { test } from "../support/test";

test("passes every MUST and SHOULD of the graphql-http audit", async ({ zfeed }) => {
  const required = (await auditServer({ url: zfeed.url })).filter(({ name }) => /^(MUST|SHOULD) /.test(name));
  expect(required.length).toBeGreaterThan(30);
  expect(
    required.flatMap((audit) => (audit.status === "ok" ? [] : `${audit.name}: ${audit.reason}`)),
  ).toEqual([]);
});

test("introspection gives the types that zfeed schema prints", async ({ alice }) => {
  const types = (schema: GraphQLSchema) =>
    Object.values(lexicographicSortSchema(schema).getTypeMap()).map(printType);
  const served = buildClientSchema(await alice.request(getIntrospectionQuery()));
  const printed = buildSchema(readFileSync(new URL("../build/schema.graphql", import.meta.url), "utf8"));
  expect(types(served)).toEqual(types(printed));
});

const query = "{ posts(first: 100) { nodes { title content } } }";

test("an anonymous GET is compressed, and revalidates by ETag", async ({ zfeed }) => {
  const url = `${zfeed.url}?${new URLSearchParams({ query })}`;
  const reply = await fetch(url);
  expect(reply.headers.get("Content-Encoding")).toBe("gzip");
  expect((await reply.json()).data.posts.nodes).toHaveLength(100);

  const again = await fetch(url, { headers: { "If-None-Match": reply.headers.get("ETag")! } });
  expect(again.status).toBe(304);
});

test("a reply to a token may not be stored", async ({ zfeed }) => {
  const headers = { Authorization: `Bearer ${zfeed.token("demo")}` };
  const reply = await fetch(`${zfeed.url}?${new URLSearchParams({ query })}`, { headers });
  expect((await reply.json()).data.posts.nodes).toHaveLength(100);
  expect(reply.headers.get("Cache-Control")).toContain("no-store");
});
