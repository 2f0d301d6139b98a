import { Client, fetchExchange } from "@urql/core";
import { cacheExchange, type UpdatesConfig } from "@urql/exchange-graphcache";
import { relayPagination } from "@urql/exchange-graphcache/extras";
import { expect } from "vitest";
import { test } from "../support/test";
import type { Zfeed } from "../support/zfeed";
import { graphql } from "./__generated__";

const Feed = graphql(`
  query UrqlFeed($order: PostOrder, $after: String) {
    posts(order: $order, first: 25, after: $after) {
      edges {
        node {
          id
        }
      }
      pageInfo {
        hasNextPage
        endCursor
      }
    }
  }
`);

const CreatePost = graphql(`
  mutation UrqlCreatePost($title: String!) {
    createPost(input: { title: $title }) {
      post {
        id
      }
    }
  }
`);

const dropPagesOnPost: UpdatesConfig = {
  Mutation: {
    createPost(_result, _args, cache) {
      for (const { fieldName, fieldKey } of cache.inspectFields("Query")) {
        if (fieldName === "posts") cache.invalidate("Query", fieldKey);
      }
    },
  },
};

function connect(zfeed: Zfeed, updates?: UpdatesConfig) {
  const client = new Client({
    url: zfeed.url,
    fetchOptions: { headers: { Authorization: `Bearer ${zfeed.token("demo")}` } },
    exchanges: [
      cacheExchange({ resolvers: { Query: { posts: relayPagination() } }, updates }),
      fetchExchange,
    ],
  });

  /** Fetches one page, and returns all the pages that the cache then holds. */
  async function load(order: "NEW" | "TOP", after?: string | null) {
    const { data, error } = await client.query(Feed, { order, after }, { requestPolicy: "network-only" });
    if (!data) throw error;
    return { ids: data.posts.edges.map((edge) => edge.node.id), ...data.posts.pageInfo };
  }
  return { client, load };
}

test("relayPagination shows each post once while votes reorder the feed", async ({ zfeed, alice }) => {
  const ids = (await alice.allPosts("TOP")).map((post) => post.id);
  const { load } = connect(zfeed);
  let feed = await load("TOP");
  for (let i = 1; feed.hasNextPage; i++) {
    await alice.vote(ids.at(-i)!);
    feed = await load("TOP", feed.endCursor);
  }
  expect(feed.ids).toEqual(ids);
  expect((await alice.allPosts("TOP")).map((post) => post.id)).not.toEqual(ids);
});

test("a refetch keeps the stale later pages", async ({ zfeed, alice }) => {
  const { load } = connect(zfeed);
  const { ids } = await load("NEW", (await load("NEW")).endCursor);
  await alice.post("Pushes a post off the first page");

  const refetched = await load("NEW");
  expect(refetched.ids).toHaveLength(50);
  expect(refetched.ids).not.toContain(ids[24]);
});

test("a refetch starts afresh once the field is invalidated", async ({ zfeed, alice }) => {
  const { client, load } = connect(zfeed, dropPagesOnPost);
  await load("NEW", (await load("NEW")).endCursor);
  await client.mutation(CreatePost, { title: "Pushes a post off the first page" });

  const firstPage = (await alice.allPosts("NEW")).slice(0, 25);
  expect((await load("NEW")).ids).toEqual(firstPage.map((post) => post.id));
});
