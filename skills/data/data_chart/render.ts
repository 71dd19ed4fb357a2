import { createRequire } from 'node:module';
import { renderAsync } from '@resvg/resvg-js';
import * as vega from 'vega';
import { compile } from 'vega-lite';
import { displayWidth } from '../../_shared/wording.ts';
import { FONT_PACKAGE } from './shapes.ts';
import { chartSpec, type Picture } from './spec.ts';
import { FONT } from './theme.ts';

const FONT_FILES = ['400Regular', '700Bold'].map((weight) =>
  createRequire(import.meta.url).resolve(`${FONT_PACKAGE}/${weight}/NotoSansSC_${weight}.ttf`),
);
/** XML has no way to write these. */
const CONTROL_CHARACTERS = /[\p{Cc}\uFFFE\uFFFF]/gu;

// With no canvas, Vega takes every character to be equally wide, which clips Chinese labels. The hook is untyped.
Object.assign(Reflect.get(vega, 'textMetrics'), {
  width: (item: { fontSize?: number }, text: unknown) =>
    displayWidth(String(text ?? '')) * (item.fontSize ?? 11) * 0.54,
});

export async function renderPng(picture: Picture): Promise<Buffer> {
  const view = new vega.View(vega.parse(compile(chartSpec(picture)).spec), { renderer: 'none' });
  const svg = await view.toSVG().finally(() => view.finalize());
  const image = await renderAsync(svg.replace(CONTROL_CHARACTERS, ' '), {
    fitTo: { mode: 'width', value: 1920 },
    font: { loadSystemFonts: false, fontFiles: FONT_FILES, defaultFontFamily: FONT },
  });
  return image.asPng();
}
