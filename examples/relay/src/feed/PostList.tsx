import { graphql, usePaginationFragment } from "react-relay";
import { useFreshQuery } from "../ui/Loadable";
import { LoadMore } from "../ui/LoadMore";
import { Empty } from "../ui/notices";
import { plural } from "../ui/text";
import type { PostList_query$key } from "./__generated__/PostList_query.graphql";
import type { PostListQuery, PostOrder } from "./__generated__/PostListQuery.graphql";
import { LivePosts } from "./LivePosts";
import { NewPost } from "./NewPost";
import { PostCard } from "./PostCard";

const query = graphql`
  query PostListQuery($order: PostOrder!, $tag: String) {
    ...PostList_query
  }
`;

const fragment = graphql`
  fragment PostList_query on Query
  @refetchable(queryName: "PostListNextQuery")
  @argumentDefinitions(first: { type: "Int", defaultValue: 20 }, after: { type: "String" }) {
    posts(order: $order, tag: $tag, first: $first, after: $after) @connection(key: "PostList_posts") {
      __id
      totalCount
      liveToken
      edges {
        node {
          id
          ...PostCard_post
        }
      }
    }
  }
`;

export function PostList({ order, tag }: { order: PostOrder; tag: string | null }) {
  const root: PostList_query$key = useFreshQuery<PostListQuery>(query, { order, tag });
  const pagination = usePaginationFragment(fragment, root);
  const { posts } = pagination.data;
  return (
    <>
      {order === "NEW" && <NewPost connectionId={posts.__id} tag={tag} />}
      <p className="meta">
        <LivePosts connectionId={posts.__id} liveToken={posts.liveToken} prepend={order === "NEW"} />
        <span>{plural(posts.totalCount, "post")}</span>
      </p>
      <div className="stack">
        {posts.edges.map(({ node }) => (
          <PostCard key={node.id} post={node} />
        ))}
      </div>
      <LoadMore pagination={pagination} onScroll>
        More posts
      </LoadMore>
      {!pagination.hasNext && (
        <Empty>{posts.edges.length ? "You have seen them all." : "No posts yet."}</Empty>
      )}
    </>
  );
}
