import { useState } from "react";
import { graphql, useFragment, useMutation } from "react-relay";
import { Failure } from "../ui/notices";
import { clock } from "../ui/text";
import type { WatchButton_video$key } from "./__generated__/WatchButton_video.graphql";
import type { WatchButtonMutation } from "./__generated__/WatchButtonMutation.graphql";

const stepSeconds = 15;

const fragment = graphql`
  fragment WatchButton_video on Video {
    id
    durationSeconds
  }
`;

// @prependEdge alone leaves an entry where it is. Relay runs the inner @deleteEdge first, so the two move it.
const mutation = graphql`
  mutation WatchButtonMutation($input: RecordWatchInput!, $connections: [ID!]!) {
    recordWatch(input: $input) {
      edge @prependEdge(connections: $connections) {
        cursor
        node {
          id @deleteEdge(connections: $connections)
          positionSeconds
          video {
            ...VideoCard_video
            ...WatchButton_video
          }
        }
      }
    }
  }
`;

/** Reports progress as a player would every few seconds. The demo's videos have no files to play. */
export function WatchButton(props: { video: WatchButton_video$key; from: number; historyId: string }) {
  const video = useFragment(fragment, props.video);
  const [commit] = useMutation<WatchButtonMutation>(mutation);
  const [error, setError] = useState<Error>();

  function watch() {
    const positionSeconds = Math.min(props.from + stepSeconds, video.durationSeconds ?? Infinity);
    setError(undefined);
    commit({
      variables: { input: { videoId: video.id, positionSeconds }, connections: [props.historyId] },
      onError: setError,
    });
  }

  return (
    <>
      <button onClick={watch}>{props.from ? `Resume at ${clock(props.from)}` : "Watch"}</button>
      <Failure error={error} />
    </>
  );
}
