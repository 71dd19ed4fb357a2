export const MAX_IMAGE_MB = 30;
export const MAX_MEGAPIXELS = 100;
/** The engine's time grows with the area, so larger images are scaled down to this. */
export const READ_MEGAPIXELS = 8;

/** What the code in this folder loads, for a skill's `packages`. */
export const OCR_PACKAGES = ['tesseract.js', '@tesseract.js-data/eng', '@tesseract.js-data/chi_sim'];
