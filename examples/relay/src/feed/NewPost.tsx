import { graphql, useMutation } from "react-relay";
import { Composer } from "../ui/Composer";
import type { NewPostMutation } from "./__generated__/NewPostMutation.graphql";

// The subscription brings the same post. @prependEdge skips a node that is already in the list.
const mutation = graphql`
  mutation NewPostMutation($input: CreatePostInput!, $connections: [ID!]!) {
    createPost(input: $input) {
      edge @prependEdge(connections: $connections) {
        cursor
        node {
          ...PostCard_post
        }
      }
    }
  }
`;

export function NewPost({ connectionId, tag }: { connectionId: string; tag: string | null }) {
  const [commit] = useMutation<NewPostMutation>(mutation);

  function send(title: string, idempotencyKey: string) {
    const input = { title, tags: tag ? [tag] : [], idempotencyKey };
    return new Promise((onCompleted, onError) =>
      commit({ variables: { input, connections: [connectionId] }, onCompleted, onError }),
    );
  }

  return <Composer label="Share something" action="Post" onSend={send} />;
}
