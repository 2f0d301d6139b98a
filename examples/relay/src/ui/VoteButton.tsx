import { useState } from "react";
import { graphql, useFragment, useMutation } from "react-relay";
import type { VoteButton_subject$key } from "./__generated__/VoteButton_subject.graphql";
import type { VoteButtonMutation } from "./__generated__/VoteButtonMutation.graphql";
import type { VoteButtonUndoMutation } from "./__generated__/VoteButtonUndoMutation.graphql";

const fragment = graphql`
  fragment VoteButton_subject on Votable {
    __typename
    id
    voteCount
    viewerHasVoted
  }
`;

const vote = graphql`
  mutation VoteButtonMutation($id: ID!) {
    result: vote(subjectId: $id) {
      subject {
        id
        voteCount
        viewerHasVoted
      }
    }
  }
`;

const unvote = graphql`
  mutation VoteButtonUndoMutation($id: ID!) {
    result: unvote(subjectId: $id) {
      subject {
        id
        voteCount
        viewerHasVoted
      }
    }
  }
`;

export function VoteButton(props: { subject: VoteButton_subject$key; onVoted?: () => void }) {
  const { __typename, id, voteCount, viewerHasVoted } = useFragment(fragment, props.subject);
  const [commitVote, isVoting] = useMutation<VoteButtonMutation>(vote);
  const [commitUnvote, isUnvoting] = useMutation<VoteButtonUndoMutation>(unvote);
  const isPending = isVoting || isUnvoting;
  const [error, setError] = useState<Error>();

  function toggle() {
    // Two requests in flight could reach the server in either order.
    if (isPending) return;
    const up = !viewerHasVoted;
    const subject = { __typename, id, voteCount: voteCount + (up ? 1 : -1), viewerHasVoted: up };
    setError(undefined);
    const commit = up ? commitVote : commitUnvote;
    commit({
      variables: { id },
      optimisticResponse: { result: { subject } },
      onCompleted: props.onVoted,
      onError: setError,
    });
  }

  return (
    <span className="vote">
      <button
        onClick={toggle}
        aria-pressed={viewerHasVoted}
        aria-busy={isPending}
        aria-label={`Vote (${voteCount})`}
      >
        {voteCount}
      </button>
      {error && (
        <span className="failure" role="alert">
          Not counted: {error.message}
        </span>
      )}
    </span>
  );
}
