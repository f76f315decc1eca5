// A step of the build: has the simulator record the stories, into the folder that this script is in.

import { mkdir, writeFile } from "node:fs/promises";

import { beside, loadApi } from "./hosting.js";

await mkdir(beside("stories"), { recursive: true });
for (const [name, text] of (await loadApi()).recordStories()) await writeFile(beside(name), text);
