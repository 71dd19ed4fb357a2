import { defineSkill, file, z } from 'skillhand/skill';
import { MAX_IMAGE_MB, MAX_MEGAPIXELS, OCR_PACKAGES, READ_MEGAPIXELS } from '../../_shared/ocr/limits.ts';

const percent = z.int().min(0).max(100);

export default defineSkill({
  version: '1.0.0',
  display_name: 'Read text in an image',
  description: 'Reads the English and Chinese text in a screenshot, scan or photo (OCR), and says how sure it is.',
  not_for: 'PDFs (docs.document_read), handwriting, or describing what a picture shows.',
  keywords: [
    'ocr',
    'screenshot',
    'read text',
    'transcribe',
    'scan',
    'image to text',
    '识别',
    '截图',
    '图片文字',
    '文字识别',
  ],
  patterns: [
    '^(?:ocr|transcribe) (?:this|the|these) (?:screenshot|image|photo|picture|scan)s?$',
    String.raw`^what does (?:this|the) (?:screenshot|image|photo|picture|scan) say\??$`,
    '^(?:识别|提取|读)(?:一下)?(?:这[张些个])?(?:截图|图片|照片)[里中上]?的?文字$',
    '^把(?:这[张些个])?(?:截图|图片|照片)[里中上]?的文字(?:提取|识别)出来$',

    '(?<![a-z])ocr(?![a-z])',
    String.raw`\b(?:read|extract|get|copy|transcribe)\b.*\b(?:text|words)\b.*\b(?:screenshot|image|photo|picture|scan)s?\b`,
    String.raw`\b(?:read|transcribe|what does) (?:this|the) (?:screenshot|image|photo|picture|scan)\b`,
    '(?:识别|提取|读).*(?:截图|图片|照片)|(?:截图|图片|照片).*(?:文字|写了什么)',
  ],
  examples: [
    'read the text in this screenshot',
    'OCR this scan',
    'what does this image say',
    '识别这张截图里的文字',
    '把图片里的文字提取出来',
  ],
  runbook: 'One image a call. Call it once for each screenshot.',
  limits: `${MAX_IMAGE_MB} MB and ${MAX_MEGAPIXELS} megapixels, read at up to ${READ_MEGAPIXELS}. Printed English and Simplified Chinese.`,
  input: z.object({
    image: file('The image to read.', ['png', 'jpg', 'jpeg', 'webp', 'gif', 'tif', 'tiff', 'avif']),
    min_confidence: percent.default(50).describe('Less certain lines are left out and listed. 0 keeps them all.'),
  }),
  output: z.object({
    text: z.string(),
    source: z.string().describe("The image's name."),
    confidence: percent.describe("The engine's confidence in the text, in percent."),
    left_out: z.array(z.object({ guess: z.string(), confidence: percent })),
  }),
  aliases: { image: ['file', 'screenshot', 'photo', 'picture'] },
  effect: 'none',
  timeout_ms: 120_000,
  memory_mb: 2048,
  max_files: 0,
  packages: ['sharp', ...OCR_PACKAGES],
  warm: async () =>
    Promise.all([import('./read-image.ts'), (await import('../../_shared/ocr/engine.ts')).readyEngine()]),
  async run({ image, min_confidence }, call) {
    const { readImage } = await import('./read-image.ts');
    return readImage(image, min_confidence, call);
  },
});
