import type { ReactNode } from "react";
import { graphql, useFragment } from "react-relay";
import { Ago, clock } from "../ui/text";
import type { VideoCard_video$key } from "./__generated__/VideoCard_video.graphql";

const fragment = graphql`
  fragment VideoCard_video on Video {
    title
    address
    thumbnailUrl
    durationSeconds
    uploadedAt
  }
`;

export function VideoCard(props: { video: VideoCard_video$key; position?: number; children?: ReactNode }) {
  const video = useFragment(fragment, props.video);
  const duration = video.durationSeconds;
  return (
    <article className="card video">
      <div className="poster">
        {video.thumbnailUrl && <img src={video.thumbnailUrl} alt="" loading="lazy" />}
        {duration != null && <span>{clock(duration)}</span>}
        {duration != null && props.position != null && (
          <progress aria-label="Watched" value={props.position} max={duration} />
        )}
      </div>
      <h2>{video.title ?? "Untitled"}</h2>
      <p className="meta">
        <Ago time={video.uploadedAt} />
        {video.address && <span>{video.address}</span>}
      </p>
      {props.children}
    </article>
  );
}
