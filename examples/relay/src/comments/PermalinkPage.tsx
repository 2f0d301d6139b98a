import { graphql } from "react-relay";
import { PostCard } from "../feed/PostCard";
import { useFreshQuery } from "../ui/Loadable";
import { Empty } from "../ui/notices";
import { useKey } from "../ui/useKey";
import type { PermalinkPageQuery } from "./__generated__/PermalinkPageQuery.graphql";
import { Comment } from "./Comment";
import { Replies } from "./Replies";

const query = graphql`
  query PermalinkPageQuery($key: String!) {
    comment(key: $key) {
      subject {
        ...PostCard_post @alias(as: "post")
      }
      ancestors {
        ...Comment_comment
      }
      ...Comment_comment
      ...Replies_comment
    }
  }
`;

/** One comment, inside the chain of comments that led to it. */
export function PermalinkPage() {
  const key = useKey();
  const { comment } = useFreshQuery<PermalinkPageQuery>(query, { key });
  if (!comment) return <Empty>This comment is gone, or never was.</Empty>;
  const thread = comment.ancestors.reduceRight(
    (inner, ancestor) => <Comment comment={ancestor}>{inner}</Comment>,
    <Comment comment={comment} isCurrent>
      <Replies comment={comment} />
    </Comment>,
  );
  return (
    <>
      {comment.subject.post && <PostCard post={comment.subject.post} />}
      <div className="card">{thread}</div>
    </>
  );
}
