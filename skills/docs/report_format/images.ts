import sharp from 'sharp';
import type { Call, FileRef } from 'skillhand/skill';
import type { Image } from './blocks.ts';

const BROWSER_TYPES = ['png', 'jpeg', 'gif', 'webp', 'svg'];
const MAX_SIDE_PIXELS = 2400;

sharp.cache(false);

/** Undefined for a file that does not decode whole. PDF and Word take only upright PNG and JPEG. */
export async function loadImage(file: FileRef, isForBrowser: boolean, call: Call): Promise<Image | undefined> {
  const { name } = file;
  const bytes = await call.read(file);
  try {
    const source = sharp(bytes, { autoOrient: true, failOn: 'error', limitInputPixels: 1e8 });
    const { format } = await source.metadata();
    const type = format === 'jpeg' ? 'jpeg' : 'png';
    const { data, info } = await source
      .resize(MAX_SIDE_PIXELS, MAX_SIDE_PIXELS, { fit: 'inside', withoutEnlargement: true })
      .toFormat(type)
      .toBuffer({ resolveWithObject: true });
    const size = { width: info.width, height: info.height };
    if (!isForBrowser || !BROWSER_TYPES.includes(format)) return { name, type, bytes: data, ...size };
    return { name, type: format === 'svg' ? 'svg+xml' : format, bytes, ...size };
  } catch {
    return undefined;
  }
}
