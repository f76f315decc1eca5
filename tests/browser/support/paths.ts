import { join } from "node:path";

export const ROOT = join(import.meta.dirname, "../../..");
export const DIST = join(ROOT, "dist");
export const TARGET = process.env.CARGO_TARGET_DIR ?? join(ROOT, "target");
