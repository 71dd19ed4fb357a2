import type { PageViewport } from 'pdfjs-dist';
import type { Piece } from './pdf-file.ts';

/** The part of pdf.js's untyped annotation that a form field, or text typed over the page, has. */
interface Field {
  subtype: string;
  rect: number[];
  hidden?: boolean;
  password?: boolean;
  fieldName?: string;
  alternativeText?: string;
  fieldValue?: string | string[] | null;
  checkBox?: boolean;
  radioButton?: boolean;
  exportValue?: string;
  buttonValue?: string;
  options?: { exportValue: string; displayValue: string }[];
  contentsObj?: { str: string };
}

/** Puts each value beside the label on its line, or else right above it. One with neither goes last, under its field's name. */
export function withFormValues(text: Piece[], fields: Field[], viewport: PageViewport): Piece[] {
  const pieces = [...text];
  for (const field of fields) {
    const value = shownValue(field);
    if (!value) continue;
    const [x1, y1, x2, y2] = viewport.convertToViewportRectangle(field.rect);
    const left = Math.min(x1, x2);
    const isOnLine = ({ y, size }: Piece): boolean => (y - size / 3 - y1) * (y - size / 3 - y2) <= 0;
    const before = pieces.findLastIndex((piece) => isOnLine(piece) && piece.x < left);
    const after = field.checkBox || field.radioButton ? pieces.findIndex(isOnLine) : -1;
    const label = pieces[before] ?? pieces[after];
    const isOver = ({ x, y, size }: Piece): boolean =>
      Math.abs(x - left) < size && Math.abs(Math.min(y1, y2) - y - size / 2) < size;
    const over = pieces.findLastIndex(isOver);
    if (label) {
      const piece = { ...label, text: ` ${value} `, x: left, width: Math.abs(x2 - x1) };
      pieces.splice(before >= 0 ? before + 1 : after, 0, piece);
    } else if (pieces[over]) {
      pieces[over] = { ...pieces[over], text: `${pieces[over].text.replace(/[:：\s]*$/, '')}: ${value}` };
    } else {
      const named = [field.alternativeText || field.fieldName, value].filter(Boolean).join(': ');
      pieces.push({ text: named, x: 0, y: viewport.height + 30 * pieces.length, width: 0, size: 10 });
    }
  }
  return pieces;
}

function shownValue(field: Field): string | undefined {
  const { subtype, fieldValue, options } = field;
  if (subtype === 'FreeText') return field.contentsObj?.str;
  if (subtype !== 'Widget' || field.hidden || field.password) return undefined;
  if (field.checkBox || field.radioButton) {
    return fieldValue === (field.exportValue ?? field.buttonValue) ? '☑' : '☐';
  }
  const shown = (value: string): string => options?.find((one) => one.exportValue === value)?.displayValue ?? value;
  return [fieldValue ?? []].flat().map(shown).join(', ');
}
