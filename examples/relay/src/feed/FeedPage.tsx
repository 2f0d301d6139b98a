import { Link, useSearchParams } from "wouter";
import { Loadable } from "../ui/Loadable";
import { PostList } from "./PostList";

const orders = ["NEW", "HOT", "TOP"] as const;

export function FeedPage() {
  const [search] = useSearchParams();
  const order = orders.find((name) => name === search.get("order")) ?? "NEW";
  const tag = search.get("tag");
  return (
    <>
      <div className="heading">
        <h1>{tag ? `Posts tagged ${tag}` : "Posts"}</h1>
        <nav className="tabs" aria-label="Order">
          {orders.map((name) => (
            <Link
              key={name}
              href={`/?${new URLSearchParams({ order: name, ...(tag && { tag }) })}`}
              aria-current={name === order ? "page" : undefined}
            >
              {name}
            </Link>
          ))}
        </nav>
      </div>
      <Loadable key={`${order} ${tag}`}>
        <PostList order={order} tag={tag} />
      </Loadable>
    </>
  );
}
