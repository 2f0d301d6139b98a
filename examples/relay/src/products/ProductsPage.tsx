import { fetchQuery, graphql, useRelayEnvironment } from "react-relay";
import { useFreshQuery, useReload } from "../ui/Loadable";
import { Empty } from "../ui/notices";
import { VoteButton } from "../ui/VoteButton";
import type { ProductsPageQuery } from "./__generated__/ProductsPageQuery.graphql";

const query = graphql`
  query ProductsPageQuery {
    products(first: 10) {
      edges {
        rank
        node {
          id
          name
          price
          ...VoteButton_subject
        }
      }
    }
  }
`;

export function ProductsPage() {
  const { products } = useFreshQuery<ProductsPageQuery>(query, {});
  const environment = useRelayEnvironment();
  const reload = useReload();

  // A vote can reorder the board. Fetching it outside React updates it without a loading state.
  const refresh = () => fetchQuery(environment, query, {}).subscribe({ error: reload });

  return (
    <>
      <h1>Most liked products</h1>
      {products.edges.length === 0 && <Empty>No products yet.</Empty>}
      <ol className="stack">
        {products.edges.map(({ rank, node }) => (
          <li key={node.id} className="card row product">
            <span className="rank">{rank}</span>
            <div>
              <h2>{node.name}</h2>
              <p className="meta">{node.price}</p>
            </div>
            <VoteButton subject={node} onVoted={refresh} />
          </li>
        ))}
      </ol>
    </>
  );
}
