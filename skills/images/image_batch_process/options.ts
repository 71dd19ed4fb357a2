import { z } from 'skillhand/skill';

export const MAX_FILES = 10;
export const MAX_IMAGES = 200;
export const MAX_MEGAPIXELS = 100;
export const MAX_TOTAL_MB = 200;

const pixels = z.int().min(1).max(10_000);

export const options = z.object({
  width: pixels.optional().describe('The greatest width in pixels.'),
  height: pixels.optional().describe('The greatest height in pixels.'),
  fit: z
    .enum(['inside', 'cover'])
    .default('inside')
    .describe('inside keeps the whole picture; cover crops it to fill the width and height.'),
  enlarge: z.boolean().default(false).describe('Whether to scale up images that are smaller than the size.'),
  format: z
    .enum(['jpg', 'jpeg', 'png', 'webp', 'avif', 'gif', 'tiff'])
    .optional()
    .describe("The format of the results. Default: each image's own."),
  quality: z
    .int()
    .min(1)
    .max(100)
    .optional()
    .describe('For JPEG, WebP and AVIF. Default: 82 (AVIF 60), or less if the file would grow.'),
  zip: z.boolean().optional().describe(`Whether to return one zip. Default: only for more than ${MAX_FILES} images.`),
  encoding: z.string().optional().describe('Of the names in a zip, such as gbk. Default: detected.'),
});

export type Options = z.output<typeof options>;
