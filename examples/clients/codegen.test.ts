import type { ResultOf, VariablesOf } from "@graphql-typed-document-node/core";
import { print } from "graphql";
import { expect, expectTypeOf } from "vitest";
import { test } from "../support/test";
import { graphql } from "./__generated__";

const Latest = graphql(`
  query Latest($order: PostOrder) {
    posts(order: $order, first: 1) {
      nodes {
        title
        createdAt
        url
        author {
          name
        }
      }
    }
  }
`);

test("the generated types describe what the server sends", async ({ alice }) => {
  type Post = ResultOf<typeof Latest>["posts"]["nodes"][number];
  expectTypeOf<Post["createdAt"]>().toEqualTypeOf<string>();
  expectTypeOf<Post["url"]>().toEqualTypeOf<string | null>();
  expectTypeOf<NonNullable<VariablesOf<typeof Latest>["order"]>>().toEqualTypeOf<"NEW" | "HOT" | "TOP">();

  await alice.post("Typed");
  const expected: Post = {
    title: "Typed",
    createdAt: expect.stringMatching(/Z$/),
    url: null,
    author: { name: "Alice" },
  };
  expect(await alice.request(print(Latest))).toEqual({ posts: { nodes: [expected] } });
});
