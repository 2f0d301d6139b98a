import { useState, type ReactNode } from "react";
import { graphql, useFragment } from "react-relay";
import { Link } from "wouter";
import { Ago } from "../ui/text";
import { VoteButton } from "../ui/VoteButton";
import type { Comment_comment$key } from "./__generated__/Comment_comment.graphql";
import { NewComment, permalink } from "./NewComment";

const fragment = graphql`
  fragment Comment_comment on Comment {
    id
    key
    body
    createdAt
    isDeleted
    author {
      name
    }
    subject {
      id
    }
    ...VoteButton_subject
  }
`;

export function Comment(props: { comment: Comment_comment$key; isCurrent?: boolean; children: ReactNode }) {
  const comment = useFragment(fragment, props.comment);
  const [isReplying, setReplying] = useState(false);
  return (
    <article className="comment" aria-current={props.isCurrent}>
      <div className="said">
        <p className="meta">
          {comment.author && <b>{comment.author.name}</b>}
          <Link href={permalink(comment.key)}>
            <Ago time={comment.createdAt} />
          </Link>
        </p>
        <p className="text">{comment.isDeleted ? <i>Deleted</i> : comment.body}</p>
        {!comment.isDeleted && (
          <p className="meta">
            <VoteButton subject={comment} />
            <button className="quiet" aria-expanded={isReplying} onClick={() => setReplying(!isReplying)}>
              Reply
            </button>
          </p>
        )}
        {isReplying && <NewComment subjectId={comment.subject.id} parentId={comment.id} />}
      </div>
      <div className="replies">{props.children}</div>
    </article>
  );
}
