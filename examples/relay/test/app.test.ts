import type { Locator, Page, WebSocketRoute } from "playwright-core";
import { describe, expect } from "vitest";
import { signIn } from "../../support/user";
import { test } from "./app";

const titles = (scope: Page | Locator) => scope.getByRole("heading", { level: 2 }).allTextContents();
const textOf = (page: Page) => page.getByRole("main").innerText();

async function open(page: Page, path: string) {
  await page.goto(path);
  await page.getByRole("heading", { level: 2 }).first().waitFor();
}

async function scrollPast(page: Page, shown: number) {
  await page.keyboard.press("End");
  await page.getByRole("heading", { level: 2 }).nth(shown).waitFor();
}

/** Stands between the page and its socket, noting each `since` that it subscribes with. */
async function tapSocket(page: Page) {
  const tap = { isCut: false, since: [] as string[], sockets: [] as WebSocketRoute[] };
  await page.routeWebSocket("**/graphql", (socket) => {
    if (tap.isCut) return socket.close({ code: 1001 });
    const server = socket.connectToServer();
    tap.sockets.push(socket);
    socket.onMessage((text) => {
      const { type, payload } = JSON.parse(String(text));
      if (type === "subscribe") tap.since.push(payload.variables.since);
      server.send(text);
    });
  });
  return tap;
}

describe("the feed", () => {
  test.for(["HOT", "TOP"] as const)(
    "shows each post once when %s is scrolled to its end while others vote",
    async (order, { page, demo, alice }) => {
      const posts = await alice.allPosts(order);
      const voters = [1, 2, 3, 4, 5].map((n) => signIn(demo.zfeed, `${order}-voter-${n}`));
      await open(page, `/?order=${order}`);

      for (let shown; (shown = (await titles(page)).length) < posts.length;) {
        // The next post climbs into what has been read, where a walk by live scores would miss it.
        for (const voter of voters) await voter.vote(posts[shown].id);
        await scrollPast(page, shown);
      }
      await page.getByText("You have seen them all.").waitFor();
      expect(await titles(page)).toEqual(posts.map((post) => post.title));
      expect(await alice.allPosts(order)).not.toEqual(posts);
    },
  );

  test("shows a post once that was made while the socket was down", async ({ page, alice }) => {
    const tap = await tapSocket(page);
    await open(page, "/");
    const earlier = await titles(page);
    await alice.post("Before the drop");
    await page.getByText("Before the drop").waitFor();
    const lastHeard = await alice.liveToken();

    tap.isCut = true;
    await tap.sockets.at(-1)!.close({ code: 1001 });
    await page.getByText("Reconnecting").waitFor();
    await alice.post("During the drop");
    tap.isCut = false;
    await page.getByText("During the drop").waitFor();
    await alice.post("After the drop");

    await expect
      .poll(() => titles(page))
      .toEqual(["After the drop", "During the drop", "Before the drop", ...earlier]);
    expect(tap.since.at(-1)).toBe(lastHeard);
  });

  test("stays on the first page's liveToken when more pages load", async ({ page, alice }) => {
    const tap = await tapSocket(page);
    const first = await alice.liveToken();
    await open(page, "/");
    await alice.post("Moves the token on");
    await page.getByText("Moves the token on").waitFor();
    await scrollPast(page, 21);
    await alice.post("Comes after any new subscription");
    await page.getByText("Comes after any new subscription").waitFor();
    expect(new Set(tap.since)).toEqual(new Set([first]));
  });

  test("starts again from a fresh page after a RESET", async ({ page, alice }) => {
    let isFirst = true;
    await page.routeWebSocket("**/graphql", (socket) =>
      socket.connectToServer().onMessage((text) => {
        const message = JSON.parse(String(text));
        if (message.type === "next" && isFirst) {
          Object.assign(message.payload.data.postsChanged, { kind: "RESET", addedEdges: [] });
          isFirst = false;
        }
        socket.send(JSON.stringify(message));
      }),
    );
    await open(page, "/");
    await alice.post("Never announced");
    await page.getByText("Never announced").waitFor();
    await alice.post("Live again");
    await expect
      .poll(async () => (await titles(page)).slice(0, 2))
      .toEqual(["Live again", "Never announced"]);
  });

  test("follows additions, votes and deletions, and keeps the total", async ({ page, alice }) => {
    await page.goto("/?tag=live");
    await page.getByText("No posts yet.").waitFor();

    const post = await alice.post("Short-lived", ["live"]);
    await page.getByText("1 post", { exact: true }).waitFor();
    await alice.vote(post.id);
    await page.getByRole("button", { name: "Vote (1)", pressed: false }).waitFor();
    await alice.deletePost(post.id);
    await expect.poll(() => textOf(page)).toMatch(/0 posts.*No posts yet/s);
  });

  test("shows a title of HTML as text, once, when it is posted by keyboard", async ({ page, alice }) => {
    const title = `<img src=x onerror="console.error('ran')"><b>bold</b>`;
    await open(page, "/");
    const earlier = await titles(page);
    await page.getByRole("textbox").fill(title);
    await page.keyboard.press("Enter");
    await page.getByRole("heading", { name: title }).waitFor();
    await alice.post("Follows its event");

    await expect.poll(() => titles(page)).toEqual(["Follows its event", title, ...earlier]);
    expect(await page.locator("h2 img, h2 b").count()).toBe(0);
  });

  test("counts a vote before the reply, and takes it back if it fails", async ({ page, alice }) => {
    await alice.post("Vote for me");
    await open(page, "/");
    const button = page.getByRole("button", { name: "Vote" }).first();
    let refuse = () => {};
    const refused = new Promise<void>((resolve) => (refuse = resolve));
    await page.route(
      "**/graphql",
      (route) => refused.then(() => route.fulfill({ json: { errors: [{ message: "Closed" }] } })),
      { times: 1 },
    );

    await button.press("Space");
    await expect.poll(() => button.innerText()).toBe("1");
    refuse();
    await page.getByText("Not counted: Closed").waitFor();
    expect(await button.innerText()).toBe("0");

    for (const count of [1, 0]) {
      await page.locator("[aria-busy=true]").waitFor({ state: "detached" });
      await Promise.all([page.waitForResponse("**/graphql"), button.press("Space")]);
      expect((await alice.request("{ posts(first: 1) { nodes { voteCount } } }")).posts.nodes).toEqual([
        { voteCount: count },
      ]);
    }
  });

  test("shows that it is loading, then an error, and recovers", async ({ page, complaints }) => {
    await page.route("**/graphql", async (route) => {
      await page.getByText("Loading…").waitFor();
      await route.fulfill({ status: 502, body: "Bad gateway" });
    });
    await page.goto("/");
    await page.getByText("The server answered 502.").waitFor();
    await page.unrouteAll();
    await page.getByRole("button", { name: "Try again" }).press("Enter");
    await expect.poll(() => titles(page)).toHaveLength(20);
    for (const complaint of complaints.splice(0)) expect(complaint).toContain("502");
  });
});

describe("comments", () => {
  test("load page by page and level by level until all are shown", async ({ page }) => {
    await open(page, "/posts/post-120");
    const more = page.getByRole("button", { name: /^(More|Show) / });
    const comments = page.locator(".comment");
    for (let shown; (shown = await comments.count()) < 60;) {
      await more.first().click();
      await comments.nth(shown).waitFor();
    }
    expect(await comments.count()).toBe(60);
    await expect.poll(() => more.count()).toBe(0);
  });

  test("a reply opens at its permalink, under its ancestors", async ({ page, demo }) => {
    await signIn(demo.zfeed, "editor", "--admin").request(
      `mutation { createPost(input: { title: "Discuss", key: "news/100%?a" }) { post { id } } }`,
    );
    await open(page, "/");
    await page.getByRole("link", { name: "Discuss" }).press("Enter");
    await page.getByText("No comments yet.").waitFor();
    await page.getByLabel("Add a comment").fill("First");
    await page.keyboard.press("Enter");

    for (const body of ["Second", "Third"]) {
      await page.getByRole("button", { name: "Reply" }).last().press("Enter");
      await page.keyboard.type(body);
      await page.keyboard.press("Enter");
      await page.locator("[aria-current=true]", { hasText: body }).waitFor();
    }
    await open(page, page.url());
    expect(await page.locator(".comment .text").allTextContents()).toEqual(["First", "Second", "Third"]);
    expect(await textOf(page)).toMatch(/Discuss.*3 comments/s);
  });
});

describe("videos", () => {
  test("a camera's come in numbered pages", async ({ page }) => {
    await open(page, "/channels/dashcam");
    expect((await titles(page))[0]).toBe("Clip 64");
    await page.getByRole("link", { name: "6", exact: true }).press("Enter");
    await expect.poll(() => titles(page)).toEqual(["Clip 4", "Clip 3", "Clip 2", "Clip 1"]);
    expect(await page.locator(":focus").innerText()).toBe("6");
  });

  test("someone else's camera stays hidden", async ({ page }) => {
    await page.goto("/channels/doorbell");
    await expect.poll(() => textOf(page)).toBe("This channel is private, or does not exist.");
  });

  test("watching moves a series to the front of the history, once", async ({ page }) => {
    await open(page, "/watch");
    const history = page.getByRole("region", { name: "Continue watching" });
    const [first, second, third] = await titles(history);

    await history.getByRole("button", { name: "Resume at 1:10" }).click();
    await expect.poll(() => titles(history)).toEqual([third, first, second]);
    expect(await history.getByRole("button").first().innerText()).toBe("Resume at 1:25");

    await page
      .getByRole("article")
      .filter({ hasText: "Night Shift, episode 12" })
      .getByRole("button")
      .click();
    await expect.poll(() => titles(history)).toEqual(["Night Shift, episode 12", third, second]);
  });
});

test("the top ten reorders after a vote", async ({ page, demo, alice }) => {
  const board = async () =>
    (await alice.request("{ products(first: 10) { nodes { id name voteCount } } }")).products.nodes;
  const [leader, runnerUp] = await board();
  for (let votes = runnerUp.voteCount; votes < leader.voteCount; votes++) {
    await signIn(demo.zfeed, `fan-${votes}`).vote(runnerUp.id);
  }
  await open(page, "/products");
  const [first, second, ...rest] = await titles(page);
  expect(rest).toHaveLength(8);

  await page.getByRole("button", { name: "Vote" }).nth(1).click();
  await expect.poll(() => titles(page)).toEqual([second, first, ...rest]);
});

test("every page fits a phone", async ({ page, alice }) => {
  await alice.post("unbroken".repeat(30), ["long".repeat(30)]);
  await page.setViewportSize({ width: 320, height: 640 });
  for (const path of [
    "/",
    "/posts/post-120",
    "/comments/post-120-comment-8",
    "/channels/dashcam?page=4",
    "/watch",
    "/products",
  ]) {
    await open(page, path);
    expect(await page.evaluate(() => document.documentElement.scrollWidth), path).toBeLessThanOrEqual(320);
  }
});
