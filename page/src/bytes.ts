// Bytes on their way in and out.

export function toBase64(bytes: Uint8Array): string {
  return btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(""));
}

export const textToBase64 = (text: string): string => toBase64(new TextEncoder().encode(text));

export async function fromBase64(data: string): Promise<Blob> {
  return (await fetch(`data:application/octet-stream;base64,${data}`)).blob();
}

export function download(name: string, contents: Blob): void {
  const link = document.createElement("a");
  link.href = URL.createObjectURL(contents);
  link.download = name;
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}
