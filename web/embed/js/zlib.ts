// Packs and unpacks links and recordings with the browser's own zlib, which spares the viewer one.

/** The keys that hold files. See crates/view/src/link.rs. */
const FILES = /^(files|left|right)=(.*)/;
const MOST_BYTES = 32 << 20;

async function pack(text: string): Promise<string> {
  const compressed = new Blob([text]).stream().pipeThrough(new CompressionStream("deflate"));
  const bytes = new Uint8Array(await new Response(compressed).arrayBuffer());
  const base64 = btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(""));
  return base64.replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "");
}

/** Takes base64 in either alphabet. */
export async function unpack(packed: string): Promise<Uint8Array> {
  const bytes = Uint8Array.from(atob(packed.replaceAll("-", "+").replaceAll("_", "/")), (letter) => letter.charCodeAt(0));
  let size = 0;
  const limit = new TransformStream<Uint8Array, Uint8Array>({
    transform(chunk, output) {
      if ((size += chunk.length) > MOST_BYTES) throw new RangeError();
      output.enqueue(chunk);
    },
  });
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate")).pipeThrough(limit);
  return new Uint8Array(await new Response(stream).arrayBuffer());
}

async function withFiles(fragment: string, change: (files: string) => Promise<string>): Promise<string> {
  const pairs = fragment.split("&").map(async (pair) => {
    const [, key, value = ""] = FILES.exec(pair) ?? [];
    return key ? `${key}=${await change(value)}` : pair;
  });
  return (await Promise.all(pairs)).join("&");
}

export const packFiles = (fragment: string): Promise<string> => withFiles(fragment, (files) => pack(decodeURIComponent(files)));

export const unpackFiles = (link: string): Promise<string> =>
  withFiles(link, async (files) => encodeURIComponent(new TextDecoder().decode(await unpack(files)))).catch(() => {
    throw new Error("This link is damaged, or unpacks to more than 32 MB. Was all of it copied?");
  });
