import sharp from 'sharp';
import { type Call, type FileRef, SkillError } from 'skillhand/skill';
import { MAX_IMAGE_MB, MAX_MEGAPIXELS, READ_MEGAPIXELS } from '../../_shared/ocr/limits.ts';

/** Screen text is about half the height that the engine reads best. */
const MAX_ENLARGEMENT = 2;
const ENLARGED_MEGAPIXELS = 4;
/** The engine holds coordinates in 16 bits. */
const MAX_SIDE_PIXELS = 32_000;

sharp.cache(false);

export interface Prepared {
  png: Buffer;
  scale: number;
  pages: number;
}

/** Gives the engine what it reads best: upright dark text on a light ground, at a moderate size. */
export async function prepare(file: FileRef, call: Call): Promise<Prepared> {
  if (file.size > MAX_IMAGE_MB * 2 ** 20) throw tooLarge(file, `${MAX_IMAGE_MB} MB`);
  const bytes = await call.read(file);
  try {
    const { autoOrient, hasAlpha, pages = 1 } = await sharp(bytes, { limitInputPixels: false }).metadata();
    const { width, height } = autoOrient;
    if (width * height > MAX_MEGAPIXELS * 1e6) throw tooLarge(file, `${MAX_MEGAPIXELS} megapixels`);

    const scale = scaleFor(width, height);
    const { data, info } = await sharp(bytes, { autoOrient: true, failOn: 'error' })
      .flatten({ background: hasAlpha && (await isLightInk(bytes)) ? 'black' : 'white' })
      .resize({ width: Math.ceil(width * scale) })
      .greyscale()
      .raw()
      .toBuffer({ resolveWithObject: true });
    const grey = sharp(data, { raw: info });
    const isDark = data.reduce((sum, value) => sum + value, 0) / data.length < 110;
    return {
      png: await grey.negate(isDark).toColourspace('b-w').png({ compressionLevel: 1 }).toBuffer(),
      scale,
      pages,
    };
  } catch (error) {
    if (error instanceof SkillError) throw error;
    throw new SkillError(400, `${file.name} is damaged or is not an image. Send it as PNG or JPEG.`, { cause: error });
  }
}

function scaleFor(width: number, height: number): number {
  const scaleTo = (megapixels: number): number => Math.sqrt((megapixels * 1e6) / (width * height));
  const enlarged = Math.max(1, Math.min(MAX_ENLARGEMENT, scaleTo(ENLARGED_MEGAPIXELS)));
  return Math.min(enlarged, scaleTo(READ_MEGAPIXELS), MAX_SIDE_PIXELS / Math.max(width, height));
}

/** White text on a transparent ground would vanish on white. */
async function isLightInk(bytes: Buffer): Promise<boolean> {
  const onWhite = await sharp(bytes).flatten({ background: 'white' }).greyscale().raw().toBuffer();
  return onWhite.every((value) => value > 200);
}

function tooLarge({ name }: FileRef, limit: string): SkillError {
  return new SkillError(413, `${name} is over the limit of ${limit}. Crop it or send a smaller copy.`);
}
