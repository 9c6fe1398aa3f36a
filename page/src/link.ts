// A file as the end of a link. Gzip's checksum tells a damaged one.
import { fromBase64, toBase64 } from "./bytes";
import type { Document } from "./documents";

const PREFIX = "#file=";
const MOST_BYTES = 1 << 20;

export async function linkTo({ name, text }: Document): Promise<string> {
  const plain = new Blob([`${name}\n${text}`]);
  if (plain.size > MOST_BYTES) throw new Error("This file is too large for a link. Save it, and send the file.");
  const packed = await new Response(plain.stream().pipeThrough(new CompressionStream("gzip"))).arrayBuffer();
  const data = toBase64(new Uint8Array(packed)).replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "");
  // The folders of a page on disk are nobody else's business.
  const address = location.protocol === "file:" ? "" : location.href.split("#")[0];
  return address + PREFIX + data;
}

export const isLink = (address: string): boolean => address.includes(PREFIX);

export async function readLink(address: string): Promise<Document> {
  try {
    const data = address.slice(address.indexOf(PREFIX) + PREFIX.length).trim();
    const packed = fromBase64(data.replaceAll("-", "+").replaceAll("_", "/"));
    let bytes = 0;
    const bounded = new TransformStream<Uint8Array, Uint8Array>({
      transform(chunk, stream) {
        bytes += chunk.length;
        if (bytes > MOST_BYTES) throw new RangeError();
        stream.enqueue(chunk);
      },
    });
    const plain = await new Response(
      packed.stream().pipeThrough(new DecompressionStream("gzip")).pipeThrough(bounded),
    ).text();
    const [name, ...lines] = plain.split("\n");
    return { name, text: lines.join("\n") };
  } catch {
    throw new Error("This link is damaged, perhaps cut short. Ask for it again. Your own files are as they were.");
  }
}
