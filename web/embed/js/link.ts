// Finishes a link to the playground with the browser's own zlib, which spares the viewer a compressor.

/** The keys that hold files. See crates/view/src/link.rs. */
const FILES = /^(files|left|right)=(.*)/;

async function pack(text: string): Promise<string> {
  const compressed = new Blob([text]).stream().pipeThrough(new CompressionStream("deflate"));
  const bytes = new Uint8Array(await new Response(compressed).arrayBuffer());
  const base64 = btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(""));
  return base64.replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "");
}

export async function packFiles(fragment: string): Promise<string> {
  const pairs = fragment.split("&").map(async (pair) => {
    const [, key, value = ""] = FILES.exec(pair) ?? [];
    return key ? `${key}=${await pack(decodeURIComponent(value))}` : pair;
  });
  return (await Promise.all(pairs)).join("&");
}
