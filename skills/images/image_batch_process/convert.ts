import sharp, { type Metadata } from 'sharp';
import { MAX_MEGAPIXELS, type Options } from './options.ts';

type Format = 'jpeg' | 'png' | 'webp' | 'avif' | 'gif' | 'tiff';

const OWN_FORMAT: Record<string, Format> = { jpeg: 'jpeg', webp: 'webp', heif: 'avif', gif: 'gif', tiff: 'tiff' };

const FEW_COLOURS: Partial<Record<Format, object>> = {
  png: { palette: true, colours: 16, dither: 0, compressionLevel: 9 },
  gif: { dither: 0 },
  webp: { lossless: true },
};

/** When compressing is all that was asked, a smaller saving than this is worth one step down in quality. */
const WORTHWHILE_SHARE = 0.8;

// No image is read twice, so libvips' cache would only hold memory between calls.
sharp.cache(false);

export interface Converted {
  bytes: Buffer;
  extension: string;
  width: number;
  height: number;
  /** Frames or pages that the result's format could not hold. */
  droppedFrames: number;
}

/** Turns the picture upright first, because the result keeps no metadata: neither orientation nor GPS position. */
export async function convert(bytes: Buffer, options: Options): Promise<Converted> {
  const source = await sharp(bytes, { limitInputPixels: false }).metadata();
  if (source.compression === 'hevc') throw new Error('HEIC is not supported. Export it as JPEG');
  const format = targetFormat(source, options);
  const animated = source.delay !== undefined && (format === 'gif' || format === 'webp');
  const { width, height, fit } = options;

  const image = sharp(bytes, { animated, autoOrient: true, failOn: 'error', limitInputPixels: MAX_MEGAPIXELS * 1e6 });
  if (format === 'jpeg') image.flatten({ background: 'white' });

  const encode = async (settings: object, kernel?: 'nearest'): Promise<Converted> => {
    // Naming the colour space stops a WebP from being scaled smoothly as it is loaded.
    const sized = kernel ? image.clone().pipelineColourspace('srgb') : image.clone();
    if (width || height)
      sized.resize({ width, height, fit, withoutEnlargement: !options.enlarge, ...(kernel && { kernel }) });
    const { data, info } = await sized.toFormat(format, settings).toBuffer({ resolveWithObject: true });
    return {
      bytes: data,
      extension: format === 'jpeg' ? 'jpg' : format,
      width: info.width,
      height: info.pageHeight ?? info.height,
      droppedFrames: animated ? 0 : (source.pages ?? 1) - 1,
    };
  };
  const best = await smallEnough(encode, { source, sourceBytes: bytes.length, format, options });
  const isNoGain = best.bytes.length >= bytes.length && keepsFormat(source, format) && canStand(source, best);
  return isNoGain ? { ...best, bytes, droppedFrames: 0 } : best;
}

/** The best picture that takes fewer bytes than its source, or else the smallest. */
async function smallEnough(
  encode: (settings: object, kernel?: 'nearest') => Promise<Converted>,
  { source, sourceBytes, format, options }: { source: Metadata; sourceBytes: number; format: Format; options: Options },
): Promise<Converted> {
  const [finest = {}, ...coarser] = encodings(format, options);
  let best = await encode(finest);
  // Another format or more pixels may need more bytes, and are not worth a worse picture.
  if (!keepsFormat(source, format) || best.width > source.autoOrient.width) return best;

  let goalBytes = sourceBytes * (options.width || options.height ? 1 : WORTHWHILE_SHARE);
  // Past the first step down, the original serves better than a poor copy.
  for (const settings of canStand(source, best) ? coarser.slice(0, 1) : coarser) {
    if (best.bytes.length < goalBytes) break;
    const next = await encode(settings);
    if (next.bytes.length < best.bytes.length) best = next;
    goalBytes = sourceBytes;
  }
  // Smooth scaling adds shades to a drawing of a few colours, which can cost more bytes than its lost pixels save.
  if (best.bytes.length >= sourceBytes && !canStand(source, best) && FEW_COLOURS[format]) {
    const crisp = await encode(FEW_COLOURS[format], 'nearest');
    if (crisp.bytes.length < best.bytes.length) best = crisp;
  }
  return best;
}

function keepsFormat(source: Metadata, format: Format): boolean {
  return format === (OWN_FORMAT[source.format] ?? source.format);
}

/** Whether the original may be the result: it has the size, and nothing that results drop, such as a GPS position. */
function canStand({ autoOrient, exif, xmp }: Metadata, { width, height }: { width: number; height: number }): boolean {
  return width === autoOrient.width && height === autoOrient.height && !exif && !xmp;
}

function targetFormat(source: Metadata, { format }: Options): Format {
  return format === 'jpg' ? 'jpeg' : (format ?? OWN_FORMAT[source.format] ?? 'png');
}

/** The settings to try in turn, from the best picture to the smallest file. */
function encodings(format: Format, { quality }: Options): object[] {
  // Left alone, sharp would store a TIFF as JPEG.
  if (format === 'tiff') return ['lzw', 'deflate'].map((compression) => ({ compression }));
  const palettes = [256, 64, 16].map((colours) => ({
    palette: true,
    colours,
    dither: colours === 256 ? 0.5 : 0,
    effort: 5,
  }));
  if (format === 'gif')
    return [{}, ...palettes.map(({ colours }) => ({ colours, reuse: false, dither: 0, interFrameMaxError: 8 }))];
  if (format === 'png') return [{ compressionLevel: 9 }, ...palettes];
  const qualities = quality ? [quality] : format === 'avif' ? [60, 50, 40, 30] : [82, 70, 55, 40, 25, 10];
  return qualities.map((step) => ({ quality: step, ...(format === 'jpeg' && { mozjpeg: true }) }));
}

export function explain(error: unknown): string {
  const reason = error instanceof Error ? error.message : String(error);
  if (/unsupported image format/.test(reason)) return 'Not a JPEG, PNG, WebP, GIF, AVIF, TIFF or SVG image';
  if (/pixel limit/.test(reason)) return `Larger than ${MAX_MEGAPIXELS} megapixels`;
  if (/buffer is empty/i.test(reason)) return 'The file is empty';
  if (/premature end|corrupt|read error|bytes in the stream/i.test(reason)) return 'The file is damaged or cut short';
  return reason.split('\n', 1).join('');
}
