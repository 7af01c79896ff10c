/** How each format starts, with one character for each byte. */
const SIGNATURES = {
  // PDF readers accept a byte-order mark or blank lines first, and some servers send them.
  'application/pdf': /^(\xef\xbb\xbf)?\s*%PDF-\d/,
  'image/png': /^\x89PNG\r\n/,
  'image/jpeg': /^\xff\xd8\xff/,
  'image/gif': /^GIF8[79]a.{0,6}[^ -~\s]/s,
  'image/webp': /^RIFF.{4}WEBP/s,
  'image/heic': /^\0.{3}ftyphei[cx]/s,
  'image/avif': /^\0.{3}ftypavi[fs]/s,
  'image/tiff': /^(II\*\0|MM\0\*)/,
  'image/bmp': /^BM.{4}\0{4}/s,
};

/** The type of an image or a PDF. It is read from the content, since a pipe has no name and a name can be wrong. */
export function detectMediaType(bytes: Buffer): string | undefined {
  const start = bytes.toString('latin1', 0, 1024);
  return Object.entries(SIGNATURES).find(([, signature]) => signature.test(start))?.[0];
}
