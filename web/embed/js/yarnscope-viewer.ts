// The viewer's script: the bindings of its wasm, its style sheet, and what it leaves to the browser.

export { Mounted, default } from "../../../target/bindings/yarnscope-viewer.js";
export { default as css } from "../../../target/bindings/viewer.css";
export { packFiles, unpack, unpackFiles } from "./zlib.js";
