import { startDemo } from "./demo";

const { zfeed, vite } = await startDemo();
vite.printUrls();
console.log(`  GraphiQL:   ${zfeed.origin}/graphiql`);
