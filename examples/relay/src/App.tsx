import { useEffect, useRef } from "react";
import { Link, Route, Switch, useLocation } from "wouter";
import { PermalinkPage } from "./comments/PermalinkPage";
import { PostPage } from "./comments/PostPage";
import { FeedPage } from "./feed/FeedPage";
import { ProductsPage } from "./products/ProductsPage";
import { Loadable } from "./ui/Loadable";
import { Empty } from "./ui/notices";
import { ChannelPage } from "./videos/ChannelPage";
import { WatchPage } from "./videos/WatchPage";

const sections = { "/": "Feed", "/channels/dashcam": "Camera", "/watch": "Watch", "/products": "Top ten" };

export function App() {
  const [path] = useLocation();
  const main = useRef<HTMLElement>(null);
  const shownPath = useRef(path);

  // As after a page load, the keyboard carries on from the top of the new content.
  useEffect(() => {
    if (shownPath.current !== path) main.current?.focus({ preventScroll: true });
    shownPath.current = path;
  }, [path]);

  return (
    <>
      <header className="masthead">
        <span className="brand">zfeed</span>
        <nav aria-label="Sections">
          {Object.entries(sections).map(([href, name]) => (
            <Link key={href} href={href} aria-current={href === path ? "page" : undefined}>
              {name}
            </Link>
          ))}
        </nav>
      </header>
      <main ref={main} tabIndex={-1}>
        <Loadable key={path}>
          <Switch>
            <Route path="/" component={FeedPage} />
            <Route path="/posts/:key" component={PostPage} />
            <Route path="/comments/:key" component={PermalinkPage} />
            <Route path="/channels/:key" component={ChannelPage} />
            <Route path="/watch" component={WatchPage} />
            <Route path="/products" component={ProductsPage} />
            <Route>
              <Empty>There is no such page.</Empty>
            </Route>
          </Switch>
        </Loadable>
      </main>
    </>
  );
}
