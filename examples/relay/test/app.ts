import type { Browser, Page } from "playwright-core";
import { expect, test as base } from "vitest";
import { launchChromium } from "../../support/browser";
import { signIn, type User } from "../../support/user";
import { startDemo } from "../demo";

type Fixtures = {
  demo: Awaited<ReturnType<typeof startDemo>>;
  browser: Browser;
  alice: User;
  /** What the page has logged as a warning or an error. Those that a test leaves here fail it. */
  complaints: string[];
  page: Page;
};

/** A test of what `npm start` runs. */
export const test = base.extend<Fixtures>({
  demo: [
    async ({}, use) => {
      // The proxy would log a reset for each socket of a closed page.
      const demo = await startDemo("silent");
      await use(demo);
      await demo.vite.close();
      await demo.zfeed.stop();
    },
    { scope: "file" },
  ],
  browser: [
    async ({}, use) => {
      const browser = await launchChromium();
      await use(browser);
      await browser.close();
    },
    { scope: "file" },
  ],
  alice: ({ demo }, use) => use(signIn(demo.zfeed, "alice")),
  complaints: ({}, use) => use([]),
  async page({ demo, browser, complaints }, use) {
    const page = await browser.newPage({ baseURL: demo.vite.resolvedUrls!.local[0] });
    page.on("console", (line) => ["warning", "error"].includes(line.type()) && complaints.push(line.text()));
    page.on("pageerror", (error) => complaints.push(error.message));
    await use(page);
    await page.close();
    expect(complaints).toEqual([]);
  },
});
