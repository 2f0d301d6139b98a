import { graphql } from "react-relay";
import { useFreshQuery } from "../ui/Loadable";
import { Empty } from "../ui/notices";
import type { WatchPageQuery } from "./__generated__/WatchPageQuery.graphql";
import { VideoCard } from "./VideoCard";
import { WatchButton } from "./WatchButton";

const query = graphql`
  query WatchPageQuery {
    viewer {
      watchHistory(first: 12) @connection(key: "WatchPage_watchHistory") {
        __id
        edges {
          node {
            id
            positionSeconds
            video {
              ...VideoCard_video
              ...WatchButton_video
            }
          }
        }
      }
    }
    videos(first: 8) {
      nodes {
        id
        ...VideoCard_video
        ...WatchButton_video
      }
    }
  }
`;

export function WatchPage() {
  const { viewer, videos } = useFreshQuery<WatchPageQuery>(query, {});
  if (!viewer) return <Empty>Sign in to see what you were watching.</Empty>;
  const history = viewer.watchHistory;
  return (
    <>
      <h1 id="history">Continue watching</h1>
      {history.edges.length === 0 && <Empty>What you watch will show up here.</Empty>}
      <section className="grid" aria-labelledby="history">
        {history.edges.map(
          ({ node: { id, video, positionSeconds } }) =>
            video && (
              <VideoCard key={id} video={video} position={positionSeconds}>
                <WatchButton video={video} from={positionSeconds} historyId={history.__id} />
              </VideoCard>
            ),
        )}
      </section>
      <h1 id="latest">Latest episodes</h1>
      {videos.nodes.length === 0 && <Empty>No videos yet.</Empty>}
      <section className="grid" aria-labelledby="latest">
        {videos.nodes.map((video) => (
          <VideoCard key={video.id} video={video}>
            <WatchButton video={video} from={0} historyId={history.__id} />
          </VideoCard>
        ))}
      </section>
    </>
  );
}
