import { existsSync } from "node:fs";
import { join } from "node:path";

import { files, listen } from "../../../web/embed/js/server";
import { DIST } from "./paths";

/** Serves dist/ on a free port for the whole run. Workers read the configuration again, and so see the address. */
export default async function serveDist() {
  if (!existsSync(join(DIST, "index.html"))) throw new Error(`${DIST} is not built: run \`cargo xtask dist\``);
  const server = await listen(files(DIST));
  process.env.YARNSCOPE_URL = server.url;
  return () => server.close();
}
