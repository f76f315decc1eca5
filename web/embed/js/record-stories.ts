// A step of the build: has the simulator record the stories, into the folder that this script is in.

import { mkdir, writeFile } from "node:fs/promises";

import { beside, loadApi } from "./hosting.js";

await mkdir(beside("stories"), { recursive: true });
const api = await loadApi();
for (const [name, text] of api.recordStories()) await writeFile(beside(name), text);
await writeFile(beside("yarnscope-stories.js"), `export default ${JSON.stringify(Object.fromEntries(api.stories()))};\n`);
