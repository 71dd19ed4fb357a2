import { defineSkill, file, z } from 'skillhand/skill';
import { MAX_FILES, MAX_IMAGES, MAX_MEGAPIXELS, MAX_TOTAL_MB, options } from './options.ts';

const ACCEPTED = ['jpg', 'jpeg', 'png', 'webp', 'gif', 'avif', 'tif', 'tiff', 'svg', 'zip'];

// Each piece is an optional look-ahead, so that a request may name size, format and quality in any order.
const FORMAT = '(?:jpe?g|png|webp|avif|gif|tiff)';
const IMAGES = String.raw`(?: (?:(?:these|this|the|my|all)(?: (?:image|photo|picture|screenshot|file)s?)?(?: in (?:this|the) zip)?|it|them|\S+\.\w{3,4}))?`;
const PIXELS = '(?: ?(?:px|pixels?|像素))?';
const TARGET = String.raw`(?:,?(?: and(?: convert${IMAGES})?)? (?:to|as|into) (?:an? )?(?<format>${FORMAT})\b)`;
const QUALITY = String.raw`(?:,? (?:at |with )?quality (?<quality>\d+))?`;
const SIZES = [
  String.raw`(?<width>\d+) ?[x×] ?(?<height>\d+)${PIXELS}(?: thumbnails?(?: of${IMAGES})?)?`,
  String.raw`(?<width>\d+)(?:${PIXELS} wide| ?(?:px|pixels?)\b(?! (?:high|tall)))`,
  String.raw`(?<height>\d+)${PIXELS} (?:high|tall)`,
  String.raw`(?:a )?width (?:of )?(?<width>\d+)${PIXELS}`,
  String.raw`(?:a )?height (?:of )?(?<height>\d+)${PIXELS}`,
];
const IMAGES_CHINESE = '(?:批量)?(?:把?(?:这[些张个])?(?:图片|照片|截图))?';
const TARGET_CHINESE = String.raw`(?:[，,]?\s*并?转换?[成为]\s*(?<format>${FORMAT})(?:\s*格式)?)`;
const SIZES_CHINESE = [
  String.raw`(?<width>\d+) ?[x×] ?(?<height>\d+)`,
  String.raw`宽度?为?\s*(?<width>\d+)${PIXELS}`,
  String.raw`(?<width>\d+)${PIXELS}\s*宽`,
  String.raw`高度?为?\s*(?<height>\d+)${PIXELS}`,
];

export default defineSkill({
  version: '1.0.0',
  display_name: 'Compress, resize and convert images',
  description: 'Compresses, resizes and converts images: one, many, or a zip of them. Reports each one that fails.',
  not_for: 'Reading the text in an image (docs.image_ocr), or packing files unchanged (files.compress_folder).',
  keywords: [
    ...[
      'compress',
      'resize',
      'convert',
      'shrink',
      'thumbnail',
      'image',
      'photo',
      'picture',
      'webp',
      'jpeg',
      'png',
      'pixels',
    ],
    ...['图片', '照片', '缩放', '缩小', '转换格式', '缩略图', '批量处理', '压缩图片'],
  ],
  patterns: [
    ...SIZES.map(
      (size) =>
        String.raw`\b(?:resize|shrink|downscale|scale|make(?= \d)|make(?<enlarge>))${IMAGES}(?: to)? ${size}${TARGET}?${QUALITY}`,
    ),
    String.raw`\b(?:convert|shrink)${IMAGES}(?: ${FORMAT} files)?${TARGET}${QUALITY}`,
    String.raw`\b(?:shrink|compress) (?:these|this|the|my) (?:image|photo|picture)s?(?: in (?:this|the) zip)?${QUALITY}`,
    ...SIZES_CHINESE.map(
      (size) => String.raw`${IMAGES_CHINESE}(?:缩小|缩放|调整)[到为成至]\s*${size}${TARGET_CHINESE}?`,
    ),
    `${IMAGES_CHINESE}${TARGET_CHINESE}`,
    String.raw`\bmake (?:these|this|the|my) (?:image|photo|picture)s? smaller`,
    '^(?:压缩(?:一下)?(?:这[些张个])?(?:图片|照片)|把这[些张](?:图片|照片)压缩(?:一下)?)$',
  ],
  examples: [
    'resize these to 800 wide as webp',
    'convert the photos in this zip to jpg',
    'compress the photos in this zip',
    'make 200x200 thumbnails of these pictures',
    '把这些图片缩小到宽度 800 并转成 webp',
    '批量把照片转换为 png',
  ],
  runbook:
    'With no size or format it only compresses. Set zip to upload the results as one file. Use fit=cover only when the exact size matters, as it crops.',
  limits: `${MAX_IMAGES} images of ${MAX_MEGAPIXELS} megapixels each, and ${MAX_TOTAL_MB} MB in all once unzipped. No HEIC.`,
  input: z.object({ images: z.array(file('An image, or a zip of images.', ACCEPTED)).min(1), ...options.shape }),
  output: z.object({
    files: z.array(file(`A processed image, or one zip when there are more than ${MAX_FILES}.`)),
    processed: z.array(
      z.object({
        source: z.string(),
        result: z.string(),
        width: z.int(),
        height: z.int(),
        source_bytes: z.int(),
        bytes: z.int(),
      }),
    ),
    problems: z.array(z.object({ source: z.string(), problem: z.string() })),
  }),
  aliases: {
    images: ['files', 'image', 'photos'],
    width: ['w', 'max_width'],
    height: ['h', 'max_height'],
    format: ['to'],
  },
  effect: 'none',
  timeout_ms: 180_000,
  memory_mb: 2048,
  max_files: MAX_FILES,
  packages: ['sharp', 'yauzl', 'jschardet', 'iconv-lite', 'fflate'],
  warm: () => import('./batch.ts'),
  async run({ images, ...wanted }, call) {
    const { processBatch } = await import('./batch.ts');
    return processBatch(images, wanted, call);
  },
});
